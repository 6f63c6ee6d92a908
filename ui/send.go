package ui

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"rein/agent"
	"rein/agent/knowledge"
	"rein/internal/llm"
	"rein/tools"
	"rein/ui/composer"
)

// interpret decides what a message is: a command, a skill, a shell command or words for the model.
func (m *model) interpret(text string) (run func() tea.Cmd, problem string) {
	if len(text) > agent.MaxPrompt {
		return nil, "The message is over 8 MiB; save it to a file and name that"
	}
	if text == "exit" || text == "quit" {
		text = "/quit"
	}
	word := strings.Fields(text)[0]
	rest := strings.TrimSpace(text[len(word):])
	if name, slashed := strings.CutPrefix(word, "/"); slashed {
		if command, ok := findCommand(name); ok {
			if rest != "" && command.argument == "" {
				return nil, word + " takes no argument"
			}
			return func() tea.Cmd { return command.run(m, rest) }, ""
		}
		if calls := knowledge.SkillCalls(m.Skills, text); calls != nil {
			return func() tea.Cmd {
				return m.send(agent.Prompt{Text: text, Label: text, Calls: calls}, rest)
			}, ""
		}
		if rest == "" && !strings.ContainsAny(name, "/.") {
			return nil, "There is no command " + word + "; /help lists them"
		}
	}
	if command, ok := strings.CutPrefix(text, "!"); ok {
		return func() tea.Cmd {
			return m.send(agent.Prompt{Label: text, Calls: []llm.Call{tools.CommandCall(strings.TrimSpace(command))}}, "")
		}, ""
	}
	if strings.Contains(text, "\n") { // the first line of pasted code keeps its indent
		text = strings.TrimLeft(strings.TrimRight(m.input.Text(), " \t\n"), "\n")
	}
	written := m.input.Typed() // an @ inside a folded paste attaches nothing
	return func() tea.Cmd { return m.send(agent.Prompt{Text: text, Label: text}, written) }, ""
}

// send hands the agent a message, with the files that the part in mentions names.
func (m *model) send(prompt agent.Prompt, mentions string) tea.Cmd {
	return m.inOrder(func() then {
		folders := map[string]bool{}
		exists := func(path string) (found bool) {
			found, folders[path] = m.Host.Stat(path)
			return found
		}
		for _, path := range composer.Mentions(mentions, exists) {
			prompt.Calls = append(prompt.Calls, tools.AttachCall(path, folders[path]))
		}
		m.Agent.Send(prompt)
		return nil
	})
}

func (m *model) retract() bool {
	prompt, ok := m.Agent.Retract()
	if ok {
		m.write(prompt.Label)
	}
	return ok
}

// interrupt stops the turn at once, and again after the work in hand, which may hold a message not yet sent.
func (m *model) interrupt() tea.Cmd {
	if m.replay() {
		return nil
	}
	m.takeBack(m.Agent.Interrupt())
	return m.inOrder(func() then {
		queued := m.Agent.Interrupt()
		return func() tea.Cmd { m.takeBack(queued); return nil }
	})
}

// takeBack puts messages that were queued in the composer, before what is written there.
func (m *model) takeBack(queued []agent.Prompt) {
	var texts []string
	for _, prompt := range queued {
		texts = append(texts, prompt.Label)
	}
	if len(texts) > 0 {
		m.write(strings.TrimSpace(strings.Join(append(texts, m.input.Text()), "\n")))
	}
}

func (m *model) togglePlan() tea.Cmd {
	if m.replay() {
		return nil
	}
	on := !m.timeline.Plan.Planning
	m.timeline.Plan.Planning = on
	return m.inOrder(func() then { m.Agent.SetPlanning(on); return nil })
}
