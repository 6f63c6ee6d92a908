package ui

import (
	"errors"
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

// send hands the agent a message, with the files that the part in mentions names.
func send(e *env, prompt agent.Prompt, mentions string) tea.Cmd {
	return e.inOrder(func() then {
		folders := map[string]bool{}
		exists := func(path string) (found bool) {
			found, folders[path] = e.Host.Stat(path)
			return found
		}
		for _, path := range composer.Mentions(mentions, exists) {
			prompt.Calls = append(prompt.Calls, tools.AttachCall(path, folders[path]))
		}
		e.Agent.Send(prompt)
		return nil
	})
}
