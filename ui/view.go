package ui

import (
	"image"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"rein/ui/layout"
	"rein/ui/theme"
)

// frame is the screen as it was last laid out. Update needs it to know what the user points at.
type frame struct {
	content string
	cursor  *tea.Cursor

	chat, steps, review, composer image.Rectangle // empty for what is out of sight
}

// View returns what Update has laid out.
func (m *model) View() tea.View {
	view := tea.View{Content: m.frame.content, Cursor: m.frame.cursor, AltScreen: true, ReportFocus: true}
	if !m.mouseOff {
		view.MouseMode = tea.MouseModeCellMotion
	}
	return view
}

// layOut makes the frame from the bottom up; the panes get what is left. It ends every Update, and gives each
// pane the size by which it scrolls.
func (m *model) layOut() {
	if m.frame = (frame{}); m.Width == 0 || m.Height == 0 {
		return
	}
	room := max(m.Height-2, 0) // between the header and the footer
	var below []string
	var cursor *tea.Cursor
	switch {
	case m.pager != nil:
		below = m.pager.view(m.guard.armed, m.question != nil)
	case m.picker != nil:
		below, cursor = m.picker.view(room)
	case m.replay():
		below = []string{m.activity()}
	default:
		below, cursor = m.bottom(room)
	}
	top := image.Pt(0, 1+room-len(below))
	m.frame.review, m.frame.composer = m.frame.review.Add(top), m.frame.composer.Add(top)
	lines := slices.Concat([]string{m.header()}, m.panes(max(top.Y-1, 0)), below, []string{m.footer()})

	// Only a terminal too small for anything gets here with too much; its last rows matter most.
	lines = lines[max(len(lines)-m.Height, 0):]
	for i, line := range lines {
		lines[i] = theme.Cut(line, m.Width)
	}
	if cursor != nil {
		cursor.X = min(cursor.X, m.Width-1)
		cursor.Y = max(min(cursor.Y+m.Height-1-len(below), m.Height-1), 0)
	}
	m.frame.content, m.frame.cursor = strings.Join(lines, "\n"), cursor
}

// bottom draws the review, or else what the agent is doing, and the composer. Its areas and cursor count
// from its own first row.
func (m *model) bottom(room int) (lines []string, cursor *tea.Cursor) {
	input, inComposer := m.composerView(max(min(room/3, 10), 1))
	between := m.waiting()
	if m.focus == composerPane {
		between = append(between, m.completion.view(m.display, room/2)...)
	}
	if m.question == nil {
		lines = []string{m.activity()}
	} else {
		most := room - m.rowsAboveReview(room) - len(between) - len(input)
		lines, m.frame.review, cursor = m.question.view(most, m.focus, m.guard.armed)
	}
	lines = append(lines, between...)
	m.frame.composer = image.Rect(0, len(lines), m.Width, len(lines)+len(input))
	switch m.focus {
	case composerPane:
		cursor = inComposer
		cursor.Y += len(lines)
	case stepsPane:
		cursor = nil
	}
	return append(lines, input...), cursor
}

// rowsAboveReview is how much of the panes stays in sight above a long diff.
func (m *model) rowsAboveReview(room int) int {
	switch {
	case m.focus == stepsPane:
		return room / 2
	case room < 24:
		return 0
	}
	return room / 4
}

// panes draws the chat and the steps: side by side, or on a narrow screen the one in use.
func (m *model) panes(height int) []string {
	if m.narrow() {
		m.chat.width = max(m.Width-2, 1) // a search needs it even while the chat is out of sight
		if m.focus == stepsPane {
			return m.stepsAt(image.Rect(0, 1, m.Width, 1+height))
		}
		plan := m.checklist(m.Width, min(height/3, 6))
		m.frame.chat = image.Rect(0, 1, m.Width, 1+height)
		return append(layout.HangAll(" ", m.chat.view(m.chat.width, height-len(plan))), plan...)
	}
	split := m.Width - min(m.Width*9/20, 90)
	m.frame.chat = image.Rect(0, 1, split, 1+height)
	plan := m.checklist(m.Width-split, height/3)
	right := slices.Concat(plan, m.stepsAt(image.Rect(split, 1+len(plan), m.Width, 1+height)))
	lines := m.chat.view(split-3, height)
	for i := range lines {
		divider := "│"
		switch i {
		case 0:
			divider = "╭"
		case len(plan):
			divider = "├"
		}
		lines[i] = " " + theme.Fit(lines[i], split-2) + m.Theme.Border.Render(divider) + right[i]
	}
	return lines
}

func (m *model) stepsAt(area image.Rectangle) []string {
	if area.Empty() {
		return nil
	}
	m.frame.steps = area
	m.frame.steps.Min.Y++ // below the title
	return m.steps.view(area.Dx(), area.Dy(), m.focus == stepsPane)
}
