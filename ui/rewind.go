package ui

import (
	"cmp"
	"fmt"

	tea "charm.land/bubbletea/v2"

	"rein/agent"
	"rein/ui/keys"
	"rein/ui/theme"
)

// rewindAtSecondEscape counts only presses while the agent is idle, so the Esc that ends a turn is not the first of two.
func (m *model) rewindAtSecondEscape(second bool) tea.Cmd {
	switch {
	case m.timeline.Busy || !m.timeline.Begun || !m.composer.input.Empty():
		return nil
	case second:
		return pickMessage(m.env, "")
	}
	return m.footer.askAgain(keys.Escape, "rewind")
}

func pickMessage(e *env, _ string) tea.Cmd {
	return e.inOrder(func() then {
		messages, err := e.Agent.Messages()
		if err != nil {
			return e.failed("rewind", err)
		}
		if len(messages) == 0 {
			return e.told("There is no message to rewind to.")
		}
		choices := make([]choice, len(messages))
		for i, message := range messages {
			text := cmp.Or(message.Typed, message.Text)
			choices[i] = choice{label: text, aside: timeOfDay(message.Time), pick: func() tea.Cmd { return rewindMessage(e, i+1, text) }}
		}
		return func() tea.Cmd {
			list := newPicker(e, "Rewind to before which message?", choices)
			list.move(len(choices))
			return list.open()
		}
	})
}

// rewindMessage asks about the files, if any have changed since the message.
func rewindMessage(e *env, number int, text string) tea.Cmd {
	return e.inOrder(func() then {
		restore, err := e.Agent.RewindMessage(number)
		if err != nil {
			return e.failed("rewind", err)
		}
		apply := func() then {
			if err := restore.Apply(); err != nil {
				return e.failed("rewind", err)
			}
			return func() tea.Cmd { e.handBack([]agent.Prompt{{Label: text}}); return nil }
		}
		if len(restore.Changes)+len(restore.Conflicts)+len(restore.Notes) == 0 {
			return apply()
		}
		lead := fmt.Sprintf("“%s” and all that follows leave the conversation.", theme.Cut(oneLine(text), 60))
		page := readRestore(e, "Rewind: take back the files too?", lead, restore.Preview, apply)
		return func() tea.Cmd { return e.focus.open(&rewindPage{page(), restore.KeepFiles}) }
	})
}

// rewindPage is the dialog that offers to take back the files along with the conversation.
type rewindPage struct {
	*restorePage
	keepFiles func()
}

func (p *rewindPage) scopes() []keys.Scope { return []keys.Scope{keys.RewindFiles, keys.Details} }

func (p *rewindPage) key(action keys.Action, key tea.KeyPressMsg) tea.Cmd {
	if action == keys.Reject {
		p.keepFiles()
		action = keys.Accept
	}
	return p.restorePage.key(action, key)
}

func (p *rewindPage) view(rows int) ([]string, *tea.Cursor) {
	return p.asking(rows, append(p.Hints(keys.RewindFiles), p.Hint(keys.Anywhere.Key(keys.Escape), "cancel"))), nil
}
