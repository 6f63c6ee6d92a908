package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"path/filepath"

	"rein/agent"
	"rein/app/demo"
	"rein/internal/change"
	"rein/internal/checkpoint"
	"rein/internal/llm"
	"rein/ui"
	"rein/ui/prompts"
)

// runScreen shows the app until the user quits. A prompt is sent at once. The demo has no client.
func (a *app) runScreen(ctx context.Context, client *llm.Client, prompt string) error {
	host := &host{app: a}
	options := ui.Options{
		Agent: a.agent, Host: host, Content: a.content(a.store),
		Folder: a.folder(), NoSandbox: a.sandbox() != nil, Prompt: prompt,
		Instructions: a.knowledge.Files, Skills: a.knowledge.Skills,
		History: prompts.File{Path: filepath.Join(a.settings.StateDir, "prompts.jsonl"), Mask: a.settings.Mask},
	}
	if client != nil {
		options.Model = client.Options().Model
		host.current.Store(&connection{client: client})
	} else {
		options.Folder, options.Label, options.Suggestion = filepath.Base(a.workspace.Root), "demo: recorded model", demo.Prompt
	}
	signal.Reset(os.Interrupt) // the screen takes it over, and lets Ctrl+C in an editor end only the editor
	return ui.Run(ctx, options)
}

func (p *project) runReplay(ctx context.Context, id string, events []agent.Event) error {
	store := p.checkpoints()
	defer store.Close()
	return ui.Run(ctx, ui.Options{Past: events, Content: p.content(store), Folder: p.folder(), Label: "replay " + id})
}

// folder is the workspace as a shell's prompt would name it.
func (p *project) folder() string { return p.workspace.FromHome(p.workspace.Root) }

// content reads versions of files from the undo data, as text with the model keys masked.
func (p *project) content(store *checkpoint.Store) func(change.Version) (string, error) {
	return func(version change.Version) (string, error) {
		data, err := store.Content(version)
		if err != nil {
			return "", err
		}
		text, ok := p.settings.Tools.Codec.Text(data)
		if !ok {
			return "", errors.New("binary")
		}
		return p.settings.Mask(text), nil
	}
}
