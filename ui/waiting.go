package ui

import (
	"image"

	tea "charm.land/bubbletea/v2"

	"rein/ui/keys"
)

// waitingPane shows what the agent waits for, above the composer: a review or a question. There is one at a time.
type waitingPane interface {
	pane
	// view draws it in at most some rows.
	view(most int) drawnWaiting
	hasFocus() bool
	takeFocus() tea.Cmd
	// unsent returns the words that the user has written in it so far.
	unsent() string
}

// drawnWaiting is a waitingPane as it stands on the screen. Places count from its first row.
type drawnWaiting struct {
	lines    []string
	cursor   *tea.Cursor
	proposal image.Rectangle // the part that takes the mouse
	tooSmall bool            // the proposal is left out for want of room
}

// await shows a pane, and gives it the keyboard unless the user is in the middle of something else.
func (m *model) await(waiting waitingPane) tea.Cmd {
	m.dismiss()
	m.waiting = waiting
	m.focus.guard.appeared()
	if !m.composer.input.Empty() || m.focus.top() != nil || len(m.focus.guard.held) > 0 {
		return nil
	}
	return waiting.takeFocus()
}

// dismiss takes the waiting pane off the screen. Keys that were meant for it go with it, but half-written words are kept.
func (m *model) dismiss() {
	if m.waiting == nil {
		return
	}
	m.composer.input.Insert(m.waiting.unsent())
	if m.waiting.hasFocus() {
		m.focus.current, m.focus.guard.held = m.composer, nil
	}
	m.waiting = nil
}

// review returns the review that waits, or nil.
func (m *model) review() *reviewPane {
	review, _ := m.waiting.(*reviewPane)
	return review
}

// wayToWaiting is the hint of a waiting pane that lacks the keyboard. From the steps, the way leads through the composer.
func (e *env) wayToWaiting(does string) string {
	tab := keys.Anywhere.Key(keys.NextPane)
	if _, inSteps := e.focus.current.(*steps); inSteps {
		tab += " " + tab
	}
	return e.Hint(tab, does)
}
