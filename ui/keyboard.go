package ui

import (
	tea "charm.land/bubbletea/v2"

	"rein/ui/keys"
)

func (m *model) active() pane { return m.focus.active() }

// dispatch gives a key that has passed the guard to the pane that has the keyboard, unless it means the same in all.
func (m *model) dispatch(key tea.KeyPressMsg) tea.Cmd {
	active := m.active()
	binding := bindingIn(active, key)
	action := binding.Action
	if action != keys.Cancel && action != keys.Escape { // these two mean more the second time
		m.footer.clear()
	}
	if first, ok := active.(overrider); ok && binding.Scope == keys.Anywhere {
		if cmd, used := first.override(action); used {
			return cmd
		}
	}
	switch {
	case action.Accepts() && m.frame.tooSmall:
		return m.footer.flash("Window too small: enlarge it to see what you would accept")
	case action == keys.Search:
		return search(m.env, m.steps, m.home)
	case action == keys.Close:
		return m.leave()
	case binding.Scope == keys.Anywhere && action != keys.PageUp && action != keys.PageDown:
		return m.anywhere(action)
	}
	return active.key(action, key)
}

func (m *model) anywhere(action keys.Action) tea.Cmd {
	switch action {
	case keys.TogglePlan:
		return togglePlan(m.env)
	case keys.NextPane:
		return m.nextPane()
	case keys.Escape:
		return m.escape()
	case keys.Cancel:
		return m.cancel()
	case keys.Copy:
		return pickCopy(m.env, "")
	case keys.OpenChange:
		if review := m.review(); review != nil && review.addsToGit() {
			return review.openGitFiles()
		}
		return openChange(m.env, m.timeline.LastChanged)
	case keys.Suspend:
		return tea.Suspend
	}
	return nil
}

// nextPane goes round: the composer, a review or a question if one waits, the steps.
func (m *model) nextPane() tea.Cmd {
	switch current := m.focus.current; {
	case m.focus.top() != nil:
		return nil
	case current == m.steps:
		return m.focus.turnTo(m.home)
	case current == m.home && m.waiting != nil:
		return m.waiting.takeFocus()
	}
	return m.focus.turnTo(m.steps)
}

// leave closes a dialog, or goes back from the steps.
func (m *model) leave() tea.Cmd {
	switch top := m.focus.top(); {
	case top != nil:
		return m.focus.close(top)
	case m.replay():
		return m.quit()
	}
	return m.focus.turnTo(m.home)
}

// escape closes the innermost thing that is open, or else interrupts the turn.
func (m *model) escape() tea.Cmd {
	second := m.footer.expects == keys.Escape
	m.footer.clear()
	switch {
	case m.focus.top() != nil, m.focus.current == m.steps && !m.replay():
		return m.leave()
	case m.chat.match != "":
		m.chat.toEnd()
	case !m.replay():
		return tea.Batch(m.composer.interrupt(), m.rewindAtSecondEscape(second))
	}
	return nil
}

// cancel is Ctrl+C.
func (m *model) cancel() tea.Cmd {
	switch {
	case m.footer.expects == keys.Cancel:
		return m.quit()
	case m.focus.top() != nil:
		return m.leave()
	case m.replay():
		return m.footer.askAgain(keys.Cancel, "quit")
	}
	return tea.Batch(m.composer.clearOrInterrupt(), m.footer.askAgain(keys.Cancel, "quit"))
}

// paste puts text in the field that has the keyboard, else in the composer. It never answers anything.
func (m *model) paste(text string) tea.Cmd {
	m.footer.clear() // as after a key, the next Ctrl+C is a first one again
	if field, ok := m.active().(paster); ok {
		return field.paste(text)
	}
	if m.focus.top() != nil || m.replay() {
		return nil
	}
	return tea.Batch(m.focus.turnTo(m.composer), m.composer.paste(text))
}
