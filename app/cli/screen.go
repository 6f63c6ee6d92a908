package cli

import (
	"context"
	"os"
	"os/signal"
	"path/filepath"

	"rein/agent"
	"rein/app"
	"rein/ui"
	"rein/ui/keys"
	"rein/ui/prompts"
)

// screenOptions returns what the screen needs to show and drive an app.
func screenOptions(a *app.App) ui.Options {
	history := prompts.File{Path: filepath.Join(a.Settings.StateDir, "prompts.jsonl"), Mask: a.Secrets().MaskTyped}
	earlier, err := history.Load() // now, since the very first key may recall one
	if err != nil {
		history.Path = ""
		a.Warn("Cannot keep the prompt history: " + err.Error())
	}
	return ui.Options{
		Agent: a.Agent, Host: host{a}, Content: a.Content(a.Store),
		Folder: folder(a.Project), Model: a.Model(),
		Protection:   func() ui.Protection { return ui.Protection{Seal: a.Seal(), Sandbox: a.Sandbox()} },
		Instructions: a.Knowledge.Files, Skills: a.Knowledge.Skills, Commands: a.Knowledge.Commands,
		History: history, EarlierPrompts: earlier,
	}
}

// runScreen returns when the user quits.
func runScreen(ctx context.Context, options ui.Options) error {
	signal.Reset(os.Interrupt) // the screen takes it over, and lets Ctrl+C in an editor end only the editor
	return ui.Run(ctx, options)
}

func runReplay(ctx context.Context, p *app.Project, id string, events []agent.Event) error {
	keys.Table, _ = keyTable(p) // no broken setting prevents looking back
	store := p.Checkpoints()
	defer store.Close()
	return ui.Run(ctx, ui.Options{Past: events, Content: p.Content(store), Folder: folder(p), Label: "replay " + id})
}

// folder is the workspace as a shell's prompt would name it.
func folder(p *app.Project) string { return p.Workspace.FromHome(p.Workspace.Root) }
