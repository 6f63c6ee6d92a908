package ui

import (
	tea "charm.land/bubbletea/v2"

	"rein/ui/keys"
)

// pane is a part of the screen that can have the keyboard.
type pane int

const (
	composerPane pane = iota
	stepsPane
	reviewPane
	chatPane // only in a replay, which has no composer

	// Dialogs lie over the pane in focus, which gets the keyboard back when they close.
	fieldPane // a review's reason or rule
	pagerPane
	confirmPane // a pager that asks
	pickerPane
)

func (p pane) isDialog() bool { return p >= fieldPane }

// asks reports whether a single key in the pane can approve something.
func (p pane) asks() bool { return p == reviewPane || p == confirmPane }

// scopes says where each pane's keys are looked up, the narrowest first.
var scopes = [...][]keys.Scope{
	composerPane: {keys.Composer, keys.Anywhere},
	stepsPane:    {keys.Steps, keys.Anywhere},
	reviewPane:   {keys.Review, keys.Anywhere},
	chatPane:     {keys.Details, keys.Anywhere},
	fieldPane:    {keys.Field, keys.Anywhere},
	pagerPane:    {keys.Details, keys.Anywhere},
	confirmPane:  {keys.Confirm, keys.Details, keys.Anywhere},
	pickerPane:   {keys.Picker, keys.Anywhere},
}

func (p pane) binding(key tea.KeyPressMsg) keys.Binding { return keys.Find(key.String(), scopes[p]...) }

// active returns the pane that has the keyboard.
func (m *model) active() pane {
	switch {
	case m.picker != nil:
		return pickerPane
	case m.pager != nil && m.pager.accept != nil:
		return confirmPane
	case m.pager != nil:
		return pagerPane
	case m.focus == reviewPane && m.question.field != nil:
		return fieldPane
	}
	return m.focus
}

func (m *model) closeDialog() tea.Cmd {
	if m.active() == fieldPane {
		m.question.field = nil
	}
	m.picker, m.pager = nil, nil
	return m.arm(returnDelay) // a review may lie below
}

func (m *model) nextPane() tea.Cmd {
	switch {
	case m.picker != nil || m.pager != nil:
		return nil
	case m.focus == composerPane && m.completion.open():
		return m.complete()
	case m.focus == stepsPane && m.replay():
		return m.turnTo(chatPane)
	case m.focus == stepsPane:
		return m.turnTo(composerPane)
	case m.focus == composerPane && m.question != nil:
		return m.turnTo(reviewPane)
	}
	return m.turnTo(stepsPane)
}

func (m *model) turnTo(to pane) tea.Cmd {
	if m.focus == stepsPane && to != stepsPane {
		m.steps.follow()
	}
	if m.focus = to; to == reviewPane {
		return m.arm(max(returnDelay, newDelay-m.question.age()))
	}
	return nil
}
