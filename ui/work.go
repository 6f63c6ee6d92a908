package ui

import (
	"time"

	tea "charm.land/bubbletea/v2"
)

// then is the message of a command that has finished: it runs in Update, and may start the next.
type then func() tea.Cmd

// inOrder runs work outside Update, after all that was handed to it before: a prompt typed after /new
// must not overtake it.
func (m *model) inOrder(work func() then) tea.Cmd {
	previous, done := m.lastWork, make(chan struct{})
	m.lastWork = done
	return func() tea.Msg {
		defer close(done)
		if previous != nil {
			<-previous
		}
		if next := work(); next != nil {
			return next
		}
		return nil
	}
}

// after runs a function in Update once some time has passed.
func after(wait time.Duration, next then) tea.Cmd {
	return tea.Tick(wait, func(time.Time) tea.Msg { return next })
}

// told is tell as the end of a command.
func (m *model) told(text string) then {
	return func() tea.Cmd { m.tell(text, false); return nil }
}

// failed is cannot as the end of a command, and nil for no error.
func (m *model) failed(what string, err error) then {
	if err == nil {
		return nil
	}
	return func() tea.Cmd { m.cannot(what, err); return nil }
}
