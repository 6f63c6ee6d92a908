package ui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"rein/agent"
	"rein/internal/knowledge"
	"rein/internal/llm"
	"rein/tools"
	"rein/ui/composer"
	"rein/ui/keys"
)

func (m *model) composerKey(action keys.Action, key tea.KeyPressMsg) tea.Cmd {
	first, last := m.input.AtEdge()
	switch {
	case m.completion.open() && (action == keys.Up || action == keys.Down):
		m.completion.move(action)
		return nil
	case action == keys.Enter:
		return m.enter()
	case action == keys.Up && first:
		if !m.input.Empty() || !m.retract() {
			m.recall.Move(m.input, 1)
		}
		return nil
	case action == keys.Down && last:
		m.recall.Move(m.input, -1)
		return nil
	case action == keys.History:
		m.pickPrompt()
		return nil
	case action == keys.Edit:
		return m.edit("message.md", m.input.Text(), func(text string) tea.Cmd {
			m.write(text)
			return nil
		})
	case action == keys.NewLine:
		m.input.Insert("\n")
	default:
		m.input.Key(key)
	}
	return m.suggest()
}

// write replaces the composer's text. A completion of the old text goes with it.
func (m *model) write(text string) {
	m.input.Set(text)
	m.completion.close()
}

func (m *model) enter() tea.Cmd {
	// A file is taken only once the user has picked it: "@decorator" may be just a word.
	if c := &m.completion; c.open() && c.files && c.moved {
		return m.complete()
	} else if c.open() && !c.files {
		m.write(c.choices[c.selected].text)
	}
	text := strings.TrimSpace(m.input.Text())
	if text == "" && !m.timeline.Begun {
		text = strings.TrimSpace(m.Suggestion)
	}
	if text == "" || text == "!" {
		return nil
	}
	run, problem := m.interpret(text)
	if problem != "" {
		return m.flash(problem)
	}
	m.write("")
	m.chat.match = ""
	m.chat.End()
	return tea.Batch(run(), m.remember(text))
}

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
		for _, path := range composer.Mentions(mentions, func(path string) (exists bool) {
			exists, folders[path] = m.Host.Stat(path)
			return exists
		}) {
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

func (m *model) loadHistory() tea.Cmd {
	file := m.History
	return m.inOrder(func() then {
		prompts, err := file.Load()
		return func() tea.Cmd {
			m.recall.Prompts = append(prompts, m.recall.Prompts...)
			return m.historyFailed(err)
		}
	})
}

func (m *model) remember(text string) tea.Cmd {
	if !m.recall.Add(text) {
		return nil
	}
	file := m.History
	return m.inOrder(func() then {
		err := file.Append(text)
		return func() tea.Cmd { return m.historyFailed(err) }
	})
}

// historyFailed says so once, and leaves the file alone from then on.
func (m *model) historyFailed(err error) tea.Cmd {
	if err != nil {
		m.History.Path = ""
		m.cannot("keep the prompt history", err)
	}
	return nil
}

func (m *model) pickPrompt() {
	var choices []choice
	seen := map[string]bool{}
	for _, prompt := range slices.Backward(m.recall.Prompts) {
		if !seen[prompt] {
			seen[prompt] = true
			choices = append(choices, choice{label: prompt, pick: func() tea.Cmd { m.write(prompt); return nil }})
		}
	}
	m.pick("Earlier prompts", choices)
}
