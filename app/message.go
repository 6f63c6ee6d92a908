package app

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"rein/agent"
	"rein/agent/knowledge"
	"rein/internal/llm"
	"rein/internal/mention"
	"rein/internal/textfile"
	"rein/tools"
)

// Compose makes what the user wrote into what is sent, for every front. A leading /NAME loads that skill or becomes
// that command's text, and each @ in mentions attaches what it names. Mentions is the part that the user typed themselves.
func (a *App) Compose(ctx context.Context, prompt agent.Prompt, mentions string) (_ agent.Prompt, err error) {
	prompt.Images = slices.DeleteFunc(prompt.Images, func(path string) bool { return !a.IsImage(path) })
	message, files := strings.TrimSpace(prompt.Text), mention.All(mentions, a.exists)
	if calls := knowledge.SkillCalls(a.Knowledge.Skills, message); calls != nil {
		prompt.Calls = append(calls, prompt.Calls...)
	} else if command, arguments, ok := a.Command(ctx, message); ok {
		if prompt.Text, err = command.Expand(arguments); err != nil {
			return prompt, err
		}
		if !command.FromServer() { // whose text may not make rein read anything
			given := mention.All(arguments, a.exists)
			own := slices.DeleteFunc(mention.All(prompt.Text, a.exists), func(file mention.Mention) bool { return slices.Contains(given, file) })
			files = append(own, files...)
		}
	}
	for _, file := range files {
		switch {
		case a.IsFolder(file.Path):
			prompt.Calls = append(prompt.Calls, tools.ListCall(file.Path))
		case !slices.Contains(prompt.Images, file.Path):
			prompt.Calls = append(prompt.Calls, tools.AttachCall(file.Path, file.First, file.Count))
		}
	}
	isResource := func(name string) bool {
		_, ok := a.servers.AttachCall(name)
		return ok
	}
	for _, resource := range mention.All(mentions, isResource) {
		call, _ := a.servers.AttachCall(resource.Path)
		prompt.Calls = append(prompt.Calls, call)
	}
	return prompt, nil
}

// Command finds the command that a message starts with: the user's own, or else a prompt of an MCP server.
// For those it waits until the servers have started.
func (a *App) Command(ctx context.Context, message string) (command knowledge.Command, arguments string, ok bool) {
	if command, arguments, ok = a.Knowledge.Commands.Find(message); ok || !strings.HasPrefix(message, "/") {
		return command, arguments, ok
	}
	a.servers.AwaitPrompts(ctx)
	return a.ServerCommands().Find(message)
}

func (p *Project) exists(path string) bool {
	_, err := os.Stat(p.Workspace.Resolve(path).Real)
	return err == nil
}

// IsFolder reports whether a path leads to a folder.
func (p *Project) IsFolder(path string) bool {
	info, err := os.Stat(p.Workspace.Resolve(path).Real)
	return err == nil && info.IsDir()
}

// IsImage reports whether a path leads to a file that starts as an image does.
func (p *Project) IsImage(path string) bool {
	file, _, err := textfile.Open(p.Workspace.Resolve(path).Real)
	if err != nil {
		return false
	}
	defer file.Close()
	head, err := io.ReadAll(io.LimitReader(file, 512))
	_, noImage := llm.NewImage(head)
	return errors.Join(err, noImage) == nil
}
