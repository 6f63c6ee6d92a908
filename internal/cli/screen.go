package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"

	"rein/agent"
	"rein/internal/checkpoint"
	"rein/internal/demo"
	"rein/internal/llm"
	"rein/internal/prompts"
	"rein/internal/textfile"
	"rein/ui"
)

// runScreen shows the app until the user quits, and then says how to come back.
func (a *app) runScreen(ctx context.Context, opening opening) error {
	host := &host{app: a}
	options := ui.Options{
		Agent: a.agent, Host: host, Content: a.content(a.store),
		Folder: a.folder(), NoSandbox: a.sandbox() != nil, Prompt: strings.TrimSpace(opening.prompt),
		Instructions: a.knowledge.Files, Skills: a.knowledge.Skills,
		History: prompts.File{Path: filepath.Join(a.settings.StateDir, "prompts.jsonl"), Mask: a.settings.Mask},
	}
	if client, ok := a.model.(*llm.Client); ok {
		options.Model = client.Options().Model
		host.current.Store(&connection{client: client})
	} else {
		options.Folder, options.Label, options.Suggestion = filepath.Base(a.workspace.Root), "demo: recorded model", demo.Prompt
	}
	signal.Reset(os.Interrupt) // the screen takes it over, and lets Ctrl+C in an editor end only the editor
	err := ui.Run(ctx, options)
	if id, _ := a.agent.Conversation(); id != "" && !opening.demo {
		fmt.Println("Resume this conversation with: rein --resume", id)
	}
	return err
}

func (p *project) runReplay(ctx context.Context, id string, events []agent.Event) error {
	store := p.checkpoints()
	defer store.Close()
	return ui.Run(ctx, ui.Options{Past: events, Content: p.content(store), Folder: p.folder(), Label: "replay " + id})
}

// folder is the workspace as a shell's prompt would name it.
func (p *project) folder() string { return p.workspace.FromHome(p.workspace.Root) }

// content reads versions of files from the undo data, as text with the model keys masked.
func (p *project) content(store *checkpoint.Store) func(checkpoint.Version) (string, error) {
	return func(version checkpoint.Version) (string, error) {
		data, unread := store.Content(version)
		codec, err := textfile.NewCodec(p.settings.Tools.LegacyEncoding)
		if err := cmp.Or(unread, err); err != nil {
			return "", err
		}
		text, ok := codec.Text(data)
		if !ok {
			return "", errors.New("binary")
		}
		return p.settings.Mask(text), nil
	}
}
