package ui

import (
	"errors"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"rein/agent"
	"rein/agent/knowledge"
	"rein/internal/llm"
	"rein/tools"
	"rein/ui/composer"
)

// interpret decides what a message is: a command, a skill, a shell command or words for the model.
// Text is what the input holds, trimmed.
func interpret(e *env, text string, input *composer.Input) (run func() tea.Cmd, err error) {
	if len(text) > agent.MaxPrompt {
		return nil, errors.New("the message is over 8 MiB; save it to a file and name that")
	}
	if text == "exit" || text == "quit" {
		text = "/quit"
	}
	word := strings.Fields(text)[0]
	rest := strings.TrimSpace(text[len(word):])
	if name, slashed := strings.CutPrefix(word, "/"); slashed {
		if command, ok := findCommand(name); ok {
			if rest != "" && command.argument == "" {
				return nil, errors.New(word + " takes no argument")
			}
			return func() tea.Cmd { return command.run(e, rest) }, nil
		}
		if calls := knowledge.SkillCalls(e.Skills, text); calls != nil {
			return func() tea.Cmd {
				return send(e, agent.Prompt{Text: text, Label: text, Calls: calls}, rest)
			}, nil
		}
		if command, arguments, ok := e.customCommands().Find(text); ok {
			return func() tea.Cmd { return sendCommand(e, command, arguments, text) }, nil
		}
		if way := reinsWay(name); way != "" {
			return nil, errors.New("there is no " + word + ": " + way)
		}
		if rest == "" && !strings.ContainsAny(name, "/.") {
			return nil, errors.New("there is no command " + word + "; /help lists them")
		}
	}
	if command, ok := strings.CutPrefix(text, "!"); ok {
		return func() tea.Cmd {
			return send(e, agent.Prompt{Label: text, Calls: []llm.Call{tools.CommandCall(strings.TrimSpace(command))}}, "")
		}, nil
	}
	if strings.Contains(text, "\n") { // the first line of pasted code keeps its indent
		text = strings.TrimLeft(strings.TrimRight(input.Text(), " \t\n"), "\n")
	}
	written := input.Typed() // an @ inside a folded paste attaches nothing
	return func() tea.Cmd { return send(e, agent.Prompt{Text: text, Label: text}, written) }, nil
}

// send hands the agent a message, with the images dropped into it and the files that the part in mentions names.
func send(e *env, prompt agent.Prompt, mentions string) tea.Cmd {
	if prompt.Text != "" { // a path in a shell command is for that command
		prompt.Images = e.drops.in(prompt.Label)
	}
	return e.inOrder(func() then {
		e.Agent.Send(WithAttachments(e.Host, prompt, mentions))
		return nil
	})
}

// sendCommand sends the text of one of the user's commands, in the place of what they typed.
func sendCommand(e *env, command knowledge.Command, arguments, typed string) tea.Cmd {
	dropped := e.drops.in(typed)
	return e.inOrder(func() then {
		text, err := command.Expand(arguments)
		if err == nil {
			mentions := text
			if command.FromServer() {
				mentions = typed
			}
			e.Agent.Send(WithAttachments(e.Host, agent.Prompt{Text: text, Label: typed, Images: dropped}, mentions))
		}
		return e.failed("run /"+command.Name, err)
	})
}

// WithAttachments adds to a prompt the files, folders and resources that a text mentions with an @.
func WithAttachments(host Host, prompt agent.Prompt, mentions string) agent.Prompt {
	prompt.Images = slices.DeleteFunc(prompt.Images, func(path string) bool { return !host.IsImage(path) })
	folders := map[string]bool{}
	exists := func(path string) (found bool) {
		found, folders[path] = host.Stat(path)
		return found
	}
	for _, file := range composer.Mentions(mentions, exists) {
		switch {
		case folders[file.Path]:
			prompt.Calls = append(prompt.Calls, tools.ListCall(file.Path))
		case !slices.Contains(prompt.Images, file.Path):
			prompt.Calls = append(prompt.Calls, tools.AttachCall(file.Path, file.First, file.Count))
		}
	}
	prompt.Calls = append(prompt.Calls, resourceCalls(host, mentions, prompt.Label)...)
	return prompt
}

// yieldToBuiltIns renames the user's commands that have the name of one of rein's, and returns what to tell them.
func yieldToBuiltIns(e *env) (notices []string) {
	e.Commands, notices = e.Commands.Yield(func(name string) bool {
		_, builtIn := findCommand(name)
		return builtIn
	})
	return notices
}

// sendFirst sends the message of the command line.
func sendFirst(e *env, text string) tea.Cmd {
	if command, arguments, ok := e.Commands.Find(text); ok {
		return sendCommand(e, command, arguments, text)
	}
	prompt := agent.Prompt{Text: text, Label: text, Calls: knowledge.SkillCalls(e.Skills, text)}
	if !strings.HasPrefix(text, "/") || prompt.Calls != nil {
		return send(e, prompt, text)
	}
	return e.inOrder(func() then {
		if command, arguments, ok := e.Host.ServerCommand(e.ctx, text); ok {
			return func() tea.Cmd { return sendCommand(e, command, arguments, text) }
		}
		return func() tea.Cmd { return send(e, prompt, text) }
	})
}
