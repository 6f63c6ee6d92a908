package ui

import (
	"errors"
	"strings"

	tea "charm.land/bubbletea/v2"

	"rein/agent"
	"rein/agent/knowledge"
	"rein/agent/slash"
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
	if call, slashed := slash.Read(text); slashed {
		if command, err := commands().Find(call); err != nil {
			return nil, err
		} else if command != nil {
			return func() tea.Cmd { return command.Run(e, call.Argument) }, nil
		}
		_, _, isCustom := e.customCommands().Find(text)
		switch way := insteadOf(call.Name); {
		case isCustom, knowledge.SkillCalls(e.Skills, text) != nil:
		case way != "":
			return nil, errors.New("there is no /" + call.Name + ": " + way)
		case call.Mistyped():
			return nil, errors.New("there is no command /" + call.Name + "; /help lists them")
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
		composed, err := e.Host.Compose(e.ctx, prompt, mentions)
		if err != nil {
			return e.failed("run "+strings.Fields(prompt.Text)[0], err)
		}
		e.Agent.Send(composed)
		return nil
	})
}
