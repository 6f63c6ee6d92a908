package ui

import (
	"image"

	tea "charm.land/bubbletea/v2"
)

const wheelRows = 3

func (m *model) wheel(mouse tea.Mouse) {
	direction := map[tea.MouseButton]int{tea.MouseWheelUp: -1, tea.MouseWheelDown: 1}[mouse.Button]
	switch at, rows := image.Pt(mouse.X, mouse.Y), direction*wheelRows; {
	case m.picker != nil:
		m.picker.move(direction)
	case m.pager != nil:
		m.pager.Scroll(rows)
	case at.In(m.frame.review) && m.question != nil:
		m.question.proposal.Scroll(rows)
	case at.In(m.frame.steps) || m.frame.chat.Empty():
		m.steps.Scroll(rows)
	default:
		m.chat.Scroll(rows)
	}
}

func (m *model) click(mouse tea.Mouse) tea.Cmd {
	switch at := image.Pt(mouse.X, mouse.Y); {
	case mouse.Button != tea.MouseLeft || m.picker != nil || m.pager != nil:
	case at.In(m.frame.review) && m.question != nil:
		m.question.proposal.Click(at.Y - m.frame.review.Min.Y)
		if m.focus != reviewPane {
			return m.turnTo(reviewPane)
		}
	case at.In(m.frame.steps):
		return m.clickStep(at.Y - m.frame.steps.Min.Y)
	case at.In(m.frame.composer):
		return m.turnTo(composerPane)
	}
	return nil
}

// clickStep selects the step on a row, and opens the one that is already selected.
func (m *model) clickStep(row int) tea.Cmd {
	s := m.steps
	if row >= len(s.rows) {
		return m.turnTo(stepsPane)
	}
	index := s.rows[row].Item
	if m.focus == stepsPane && s.selected().Index == index {
		return m.openStep(s.selected(), "")
	}
	s.choose(index)
	return m.turnTo(stepsPane)
}
