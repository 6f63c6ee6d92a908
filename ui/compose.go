package ui

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"rein/ui/keys"
	"rein/ui/layout"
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
		pasted := m.input.Typed() != m.input.Text()
		return m.edit("message.md", m.input.Text(), func(text string) tea.Cmd {
			m.write(text)
			if !pasted {
				m.input.CountAsTyped()
			}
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

func (m *model) composerView(most int) ([]string, *tea.Cursor) {
	th := m.Theme
	rows, cursor := m.input.View(m.Width-4, most)
	cursor.X += 3
	if m.input.Empty() {
		rows[0] = th.Muted.Render(m.placeholder())
	}
	mark := th.Accent + th.Bold
	if m.focus != composerPane {
		mark = th.Muted
	}
	return layout.Hang(mark.Render(" › "), rows), cursor
}

func (m *model) placeholder() string {
	switch {
	case m.focus != composerPane:
		return ""
	case m.timeline.Busy:
		return "Type to queue a message for the next step"
	case m.Suggestion != "" && !m.timeline.Begun:
		return oneLine(m.Suggestion)
	case m.timeline.Plan.Planning:
		return "Describe what to plan"
	}
	return "Ask for a change, or ask a question"
}
