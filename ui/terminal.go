package ui

import (
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"rein/ui/editor"
)

// notify calls the user back to a terminal that has lost the focus: by OSC 9, and the bell where that is unknown.
func (m *model) notify(text string) tea.Cmd {
	if !m.blurred {
		return nil
	}
	return tea.Raw(ansi.Notify(text) + "\a")
}

// edit hands the terminal to the user's editor.
func (m *model) edit(name, text string, done func(edited string) tea.Cmd) tea.Cmd {
	draft := &editor.Draft{Name: name, Text: text}
	return tea.Exec(draft, func(err error) tea.Msg {
		if err != nil {
			return then(func() tea.Cmd { return tea.Batch(m.flash("Cannot edit: "+err.Error()), m.arm(newDelay)) })
		}
		return then(func() tea.Cmd { return done(draft.Text) })
	})
}
