package ui

import (
	"image"

	tea "charm.land/bubbletea/v2"

	"rein/ui/keys"
)

const wheelRows = 3

// scopes returns where keys are looked up now, the narrowest first.
func (m *model) scopes() []keys.Scope {
	switch {
	case m.picker != nil:
		return []keys.Scope{keys.Picker, keys.Anywhere}
	case m.pager != nil && m.pager.accept != nil:
		return []keys.Scope{keys.Confirm, keys.Details, keys.Anywhere}
	case m.pager != nil:
		return []keys.Scope{keys.Details, keys.Anywhere}
	case m.focus == reviewPane && m.question.field != nil:
		return []keys.Scope{keys.Anywhere, keys.Composer}
	case m.focus == reviewPane:
		return []keys.Scope{keys.Review, keys.Anywhere}
	case m.focus == stepsPane:
		return []keys.Scope{keys.Steps, keys.Anywhere}
	case m.focus == chatPane:
		return []keys.Scope{keys.Details, keys.Anywhere}
	}
	return []keys.Scope{keys.Composer, keys.Anywhere}
}

// dispatch gives a key to whatever has the keyboard.
func (m *model) dispatch(key tea.KeyPressMsg) tea.Cmd {
	action := keys.Find(key.String(), m.scopes()...)
	if action != keys.Cancel {
		m.flashed, m.quitArmed = "", false
	}
	if m.focus == composerPane && action == keys.Help && !m.input.Empty() {
		action = keys.Typed
	}
	anywhere := keys.Find(key.String(), keys.Anywhere) == action
	switch {
	case action != keys.None && anywhere:
		return m.anywhere(action)
	case m.picker != nil:
		return m.pickerKey(action, key)
	case m.pager != nil:
		return m.pagerKey(action)
	case m.focus == reviewPane && m.question.field != nil:
		return m.fieldKey(action, key)
	case action == keys.Help:
		return m.showHelp("")
	case m.focus == reviewPane:
		return m.reviewKey(action)
	case action == keys.Close && m.replay():
		return tea.Quit
	case action == keys.Close:
		return m.turnTo(composerPane)
	case m.focus == stepsPane:
		return m.stepsKey(action)
	case m.focus == chatPane:
		scrollKey(&m.chat.List, action)
		return nil
	}
	return m.composerKey(action, key)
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
		if closed, cmd := m.closeTop(); closed {
			return cmd
		}
		return m.interrupt()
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

// closeTop closes the innermost thing that is open, and reports whether there was one.
func (m *model) closeTop() (bool, tea.Cmd) {
	switch {
	case m.picker != nil:
		m.picker = nil
	case m.pager != nil:
		m.pager = nil
	case m.focus == reviewPane && m.question.field != nil:
		m.question.field = nil
	case m.focus == composerPane && m.completion.open():
		m.completion.close()
	case m.focus == stepsPane && !m.replay():
		return true, m.turnTo(composerPane)
	case m.chat.match != "":
		m.chat.match = ""
		m.chat.End()
	default:
		return false, nil
	}
	return true, m.arm(returnDelay)
}

func (m *model) cancel() tea.Cmd {
	if m.quitArmed {
		return tea.Quit
	}
	var cmd tea.Cmd
	switch {
	case m.picker != nil || m.pager != nil || m.focus == reviewPane && m.question.field != nil:
		_, cmd = m.closeTop()
		return cmd
	case !m.input.Empty():
		m.recall.Add(m.input.Text()) // ↑ brings it back
		m.write("")
	default:
		cmd = m.interrupt()
	}
	m.quitArmed = true
	return tea.Batch(cmd, m.flash("Press Ctrl+C again to quit"))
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

// paste puts text in the field that has the keyboard, else in the composer. It never answers anything.
func (m *model) paste(text string) tea.Cmd {
	switch {
	case m.picker != nil:
		m.picker.filter.Insert(oneLine(text))
		m.picker.narrow()
	case m.pager != nil || m.replay():
	case m.focus == reviewPane && m.question.field != nil:
		m.question.field.Insert(text)
	default:
		m.guard.ignored = ""
		m.input.Insert(text)
		return tea.Batch(m.turnTo(composerPane), m.suggest())
	}
	return nil
}

func (m *model) page(n int) {
	switch {
	case m.picker != nil:
		m.picker.move(n * pickerRows)
	case m.pager != nil:
		m.pager.Page(n)
	case m.focus == reviewPane:
		m.question.view.Scroll(n * max(m.areas.review.Dy()-1, 1))
	case m.focus == stepsPane:
		m.steps.page(n)
	default:
		m.chat.Page(n)
	}
}

func (m *model) wheel(mouse tea.Mouse) {
	direction := map[tea.MouseButton]int{tea.MouseWheelUp: -1, tea.MouseWheelDown: 1}[mouse.Button]
	switch at, rows := image.Pt(mouse.X, mouse.Y), direction*wheelRows; {
	case m.picker != nil:
		m.picker.move(direction)
	case m.pager != nil:
		m.pager.Scroll(rows)
	case at.In(m.areas.review) && m.question != nil:
		m.question.view.Scroll(rows)
	case at.In(m.areas.steps) || m.areas.chat.Empty():
		m.steps.Scroll(rows)
	default:
		m.chat.Scroll(rows)
	}
}

func (m *model) click(mouse tea.Mouse) tea.Cmd {
	switch at := image.Pt(mouse.X, mouse.Y); {
	case mouse.Button != tea.MouseLeft || m.picker != nil || m.pager != nil:
	case at.In(m.areas.review) && m.question != nil:
		m.question.view.Click(at.Y - m.areas.review.Min.Y)
		if m.focus != reviewPane {
			return m.turnTo(reviewPane)
		}
	case at.In(m.areas.steps):
		return m.clickStep(at.Y - m.areas.steps.Min.Y)
	case at.In(m.areas.composer):
		return m.turnTo(composerPane)
	}
	return nil
}
