package ui

import (
	"image"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"rein/ui/keys"
	"rein/ui/layout"
	"rein/ui/theme"
)

// frame is the screen as it was last laid out. Update needs it to know what the user sees and points at.
type frame struct {
	content  string
	cursor   *tea.Cursor
	areas    []area
	main     pane // the chat, or the steps where they have taken its place
	tooSmall bool // the question in sight had no room to be shown
}

// area is where a pane is on the screen.
type area struct {
	image.Rectangle
	pane pane
}

func (f *frame) at(point image.Point) (area, bool) {
	for _, a := range f.areas {
		if point.In(a.Rectangle) {
			return a, true
		}
	}
	return area{}, false
}

// View returns what Update has laid out.
func (m *model) View() tea.View {
	view := tea.View{Content: m.frame.content, Cursor: m.frame.cursor, AltScreen: true, ReportFocus: true}
	if !m.mouseOff {
		view.MouseMode = tea.MouseModeCellMotion
	}
	return view
}

// layOut makes the frame from the bottom up; the chat and the steps get what is left. It ends every Update,
// and gives each pane the size by which it scrolls.
func (m *model) layOut() {
	if m.frame = (frame{main: m.chat, areas: m.frame.areas[:0]}); m.Width == 0 || m.Height == 0 {
		m.frame.tooSmall = true
		return
	}
	room := max(m.Height-2, 0) // between the header and the footer
	var below []string
	var cursor *tea.Cursor
	switch top := m.focus.top(); {
	case top != nil:
		below, cursor = top.view(room)
		if m.frame.tooSmall = asks(top) && (len(below) > room || m.Width < leastWidth); m.frame.tooSmall {
			below, cursor = m.tooSmall(room, m.Hint(keys.Anywhere.Key(keys.Escape), "cancel")), nil
		}
	case m.replay():
		below = []string{m.activity.rule()}
	default:
		below, cursor = m.bottom(room)
	}
	top := 1 + room - len(below)
	for i := range m.frame.areas {
		m.frame.areas[i].Rectangle = m.frame.areas[i].Add(image.Pt(0, top))
	}
	lines := slices.Concat([]string{m.header.view()}, m.panes(max(top-1, 0)), below, []string{m.footer.view(m.active(), m.focus.current == m.steps)})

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

// bottom draws what waits, or else what the agent is doing, and the composer. Its areas and cursor count
// from its own first row.
func (m *model) bottom(room int) (lines []string, cursor *tea.Cursor) {
	input, inComposer := m.composer.view(max(min(room/3, 10), 1))
	between := append(m.activity.waiting(), m.composer.completionView(room/2)...)
	var drawn drawnWaiting
	if m.waiting == nil {
		drawn.lines = []string{m.activity.rule()}
	} else {
		drawn = m.waiting.view(room - rowsAboveReview(room, m.focus.current == m.steps) - len(between) - len(input))
		m.frame.areas = append(m.frame.areas, area{drawn.proposal, m.waiting})
	}
	lines, cursor, m.frame.tooSmall = slices.Concat(drawn.lines, between), drawn.cursor, drawn.tooSmall
	m.frame.areas = append(m.frame.areas, area{image.Rect(0, len(lines), m.Width, len(lines)+len(input)), m.composer})
	if inComposer != nil {
		cursor = inComposer
		cursor.Y += len(lines)
	}
	return append(lines, input...), cursor
}

// rowsAboveReview is how much of the panes stays in sight above a long diff.
func rowsAboveReview(room int, inSteps bool) int {
	switch {
	case inSteps:
		return room / 2
	case room < 24:
		return 0
	}
	return room / 4
}

// panes draws the chat and the steps: side by side, or on a narrow screen the one in use.
func (m *model) panes(height int) []string {
	steps := func(at image.Rectangle) []string {
		if at.Empty() {
			return nil
		}
		m.frame.areas = append(m.frame.areas, area{image.Rect(at.Min.X, at.Min.Y+1, at.Max.X, at.Max.Y), m.steps}) // below the title
		return m.steps.view(at.Dx(), at.Dy())
	}
	chat := func(width, height int) []string {
		m.frame.areas = append(m.frame.areas, area{image.Rect(0, 1, width+2, 1+height), m.chat})
		return m.chat.view(width, height)
	}
	if m.narrow() {
		m.chat.width = max(m.Width-2, 1) // a search needs it even while the chat is out of sight
		if m.focus.current == m.steps {
			m.frame.main = m.steps
			return steps(image.Rect(0, 1, m.Width, 1+height))
		}
		plan := m.checklist(m.Width, min(height/3, 6))
		return append(layout.HangAll(" ", chat(m.chat.width, height-len(plan))), plan...)
	}
	split := m.Width - min(m.Width*9/20, 90)
	plan := m.checklist(m.Width-split, height/3)
	right := slices.Concat(plan, steps(image.Rect(split, 1+len(plan), m.Width, 1+height)))
	lines := chat(split-3, height)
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
