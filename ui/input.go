package ui

import (
	tea "charm.land/bubbletea/v2"

	"rein/ui/keys"
)

// dispatch gives a key to the pane that has the keyboard.
func (m *model) dispatch(key tea.KeyPressMsg) tea.Cmd {
	active := m.active()
	binding := active.binding(key)
	action := binding.Action
	if action != keys.Cancel {
		m.flashed, m.quitArmed = "", false
	}
	switch {
	case binding.Scope == keys.Anywhere:
		return m.anywhere(action)
	case action == keys.Help && (active != composerPane || m.input.Empty()):
		return m.showHelp("")
	case action == keys.Close:
		return m.leave()
	}
	switch active {
	case composerPane:
		return m.composerKey(action, key)
	case stepsPane:
		return m.stepsKey(action)
	case reviewPane:
		return m.reviewKey(action)
	case chatPane:
		scrollKey(&m.chat.List, action)
	case fieldPane:
		return m.fieldKey(action, key)
	case pagerPane, confirmPane:
		return m.pagerKey(action)
	case pickerPane:
		return m.pickerKey(action, key)
	}
	return nil
}

func (m *model) anywhere(action keys.Action) tea.Cmd {
	switch action {
	case keys.TogglePlan:
		return m.togglePlan()
	case keys.NextPane:
		return m.nextPane()
	case keys.PageUp:
		m.page(-1)
	case keys.PageDown:
		m.page(1)
	case keys.Escape:
		return m.escape()
	case keys.Cancel:
		return m.cancel()
	case keys.Search:
		m.search()
	case keys.Copy:
		return m.pickCopy("")
	case keys.Suspend:
		return tea.Suspend
	}
	return nil
}

// leave closes a page, or goes back from the steps.
func (m *model) leave() tea.Cmd {
	switch {
	case m.active().isDialog():
		return m.closeDialog()
	case m.replay():
		return m.quit()
	}
	return m.turnTo(composerPane)
}

// escape closes the innermost thing that is open, or else interrupts the turn.
func (m *model) escape() tea.Cmd {
	switch active := m.active(); {
	case active.isDialog():
		return m.closeDialog()
	case active == composerPane && m.completion.open():
		m.completion.close()
	case active == stepsPane && !m.replay():
		return m.turnTo(composerPane)
	case m.chat.match != "":
		m.chat.match = ""
		m.chat.End()
	default:
		return m.interrupt()
	}
	return nil
}

func (m *model) cancel() tea.Cmd {
	var stop tea.Cmd
	switch {
	case m.quitArmed:
		return m.quit()
	case m.active().isDialog():
		return m.closeDialog()
	case !m.input.Empty():
		m.recall.Add(m.input.Text()) // so that it can be recalled
		m.write("")
	default:
		stop = m.interrupt()
	}
	m.quitArmed = true
	return tea.Batch(stop, m.flash("Press "+keys.Anywhere.Label(keys.Cancel)+" again to quit"))
}

// paste puts text in the field that has the keyboard, else in the composer. It never answers anything.
func (m *model) paste(text string) tea.Cmd {
	switch active := m.active(); {
	case active == pickerPane:
		m.picker.filter.Insert(oneLine(text))
		m.picker.sift()
	case active == fieldPane:
		m.question.field.Insert(text)
	case !active.isDialog() && !m.replay():
		m.guard.ignored = ""
		m.input.Insert(text)
		return tea.Batch(m.turnTo(composerPane), m.suggest())
	}
	return nil
}

func (m *model) page(n int) {
	switch m.active() {
	case composerPane, chatPane:
		m.chat.Page(n)
	case stepsPane:
		m.steps.page(n)
	case reviewPane, fieldPane:
		m.question.proposal.Scroll(n * max(m.frame.review.Dy()-1, 1))
	case pagerPane, confirmPane:
		m.pager.Page(n)
	case pickerPane:
		m.picker.move(n * pickerRows)
	}
}
