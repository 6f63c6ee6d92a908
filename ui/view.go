package ui

import (
	"fmt"
	"image"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"rein/ui/theme"
)

const (
	wideFrom   = 100 // columns from which the chat and the steps stand side by side
	queuedRows = 3
)

// areas says where the last frame put what the mouse can reach.
type areas struct{ chat, steps, review, composer image.Rectangle }

// narrow reports whether there is room for only one pane. Each call then gets a line in the chat.
func (m *model) narrow() bool { return m.width < wideFrom }

// View draws the screen. All that it changes is layout, such as areas, widths, scroll positions and drawn
// lines, which the next frame reuses and by which Update finds what the user pointed at.
func (m *model) View() tea.View {
	view := tea.View{AltScreen: true, ReportFocus: true}
	if !m.mouseOff {
		view.MouseMode = tea.MouseModeCellMotion
	}
	if m.width > 0 && m.height > 0 {
		var lines []string
		lines, view.Cursor = m.frame()
		view.Content = strings.Join(lines, "\n")
	}
	return view
}

// frame lays the screen out from the bottom up; the panes get what is left.
func (m *model) frame() (lines []string, cursor *tea.Cursor) {
	m.areas = areas{}
	room := max(m.height-2, 0) // between the header and the footer
	var below []string
	switch {
	case m.pager != nil:
		below = m.pagerView(room)
	case m.picker != nil:
		below, cursor = m.pickerView(room)
	default:
		below, cursor = m.bottom(room)
	}
	top := 1 + room - len(below)
	m.areas.review, m.areas.composer = m.areas.review.Add(image.Pt(0, top)), m.areas.composer.Add(image.Pt(0, top))
	lines = slices.Concat([]string{m.header()}, m.panes(max(top-1, 0)), below, []string{m.footer()})

	// Only a terminal too small for anything gets here with too much; its last rows matter most.
	lines = lines[max(len(lines)-m.height, 0):]
	for i, line := range lines {
		lines[i] = theme.Cut(line, m.width)
	}
	if cursor != nil {
		cursor.X, cursor.Y = min(cursor.X, m.width-1), max(min(cursor.Y+m.height-1-len(below), m.height-1), 0)
	}
	return lines, cursor
}

// bottom draws the review and the composer. Its areas and cursor count from its own first row.
func (m *model) bottom(room int) (lines []string, cursor *tea.Cursor) {
	if m.replay() {
		return []string{m.activity()}, nil
	}
	input, cursor := m.composerView(max(min(room/3, 10), 1))
	lines = append(m.waiting(), m.completionView(room/2)...)
	if m.question == nil {
		lines = append([]string{m.activity()}, lines...)
	} else {
		panes := room / 4 // stay in sight beside a long diff
		if room < 24 {
			panes = 0
		}
		if m.focus == stepsPane {
			panes = room / 2
		}
		review, first, count, inField := m.reviewView(room - panes - len(lines) - len(input))
		m.areas.review = image.Rect(0, first, m.width, first+count)
		if lines = append(review, lines...); m.focus == reviewPane {
			m.areas.composer = image.Rect(0, len(lines), m.width, len(lines)+len(input))
			return append(lines, input...), inField
		}
	}
	m.areas.composer = image.Rect(0, len(lines), m.width, len(lines)+len(input))
	if cursor.Y += len(lines); m.focus != composerPane {
		cursor = nil
	}
	return append(lines, input...), cursor
}

func (m *model) composerView(most int) ([]string, *tea.Cursor) {
	th := m.theme
	rows, cursor := m.input.View(m.width-4, most)
	cursor.X += 3
	if m.input.Empty() {
		rows[0] = th.Muted.Render(m.placeholder())
	}
	mark := th.Accent + th.Bold
	if m.focus != composerPane {
		mark = th.Muted
	}
	return hang(mark.Render(" › "), rows), cursor
}

func (m *model) placeholder() string {
	switch {
	case m.focus != composerPane:
		return ""
	case m.timeline.Busy:
		return "Type to queue a message for the next step"
	case m.Suggestion != "" && !m.timeline.Begun:
		return oneLine(m.Suggestion)
	case m.timeline.Plan.Planning:
		return "Describe what to plan"
	}
	return "Ask for a change, or ask a question"
}

// waiting lists why a request is tried again, the queued messages and the jobs that run.
func (m *model) waiting() (lines []string) {
	th, queue := m.theme, m.timeline.Queue
	if m.retryIn() > 0 {
		lines = hangAll("   ", clamp(th.Warn.Render(oneLine(m.timeline.Retry.Why)), m.width-4, 2))
	}
	if hidden := len(queue) - queuedRows; hidden > 0 {
		lines, queue = append(lines, th.Muted.Render(fmt.Sprintf("   %d more queued", hidden))), queue[hidden:]
	}
	for i, text := range queue {
		hint := ""
		if i == len(queue)-1 {
			hint = m.hint("↑", "take back ")
		}
		lines = append(lines, spread(th.Muted.Render("   queued: ")+oneLine(text), hint, m.width))
	}
	var jobs []string
	for _, job := range m.jobs {
		if job.Running {
			jobs = append(jobs, th.Muted.Render(fmt.Sprintf("job %d: %s", job.ID, theme.Cut(oneLine(job.Command), 40))))
		}
	}
	if len(jobs) > 0 {
		lines = append(lines, th.Good.Render(" ● ")+m.dotted(jobs...))
	}
	return lines
}

// panes draws the chat and the steps: side by side, or on a narrow screen the one in use.
func (m *model) panes(height int) []string {
	if m.narrow() {
		m.chat.width = max(m.width-2, 1) // a search needs it even while the chat is out of sight
		if m.focus == stepsPane {
			return m.stepsColumn(0, m.width, height)
		}
		plan := m.checklist(m.width, min(height/3, 6))
		m.areas.chat = image.Rect(0, 1, m.width, 1+height)
		return append(hangAll(" ", m.chat.view(m.chat.width, height-len(plan))), plan...)
	}
	split := m.width - min(m.width*9/20, 90)
	m.areas.chat = image.Rect(0, 1, split, 1+height)
	lines, right := m.chat.view(split-3, height), m.stepsColumn(split, m.width-split, height)
	for i := range lines {
		divider := m.theme.Border.Render("│")
		if i == 0 {
			divider = m.theme.Border.Render("╭")
		} else if 1+i == m.areas.steps.Min.Y-1 {
			divider = m.theme.Border.Render("├")
		}
		lines[i] = " " + theme.Fit(lines[i], split-2) + divider + right[i]
	}
	return lines
}

func (m *model) stepsColumn(x, width, height int) []string {
	if height == 0 {
		return nil
	}
	th := m.theme
	var lines []string
	if !m.narrow() {
		lines = m.checklist(width, height/3)
	}
	top := 1 + len(lines) + 1
	m.areas.steps = image.Rect(x, top, x+width, 1+height)
	rows := m.steps.view(width, height-len(lines)-1)
	title, aside := th.Muted.Render("Steps"), ""
	if m.focus == stepsPane {
		title = th.Heading.Render("Steps")
		if step := m.steps.selected(); step != nil {
			title += th.Muted.Render(fmt.Sprintf(" %d of %d", step.Number, m.timeline.Highest))
		}
	}
	if m.steps.More() {
		aside = th.Warn.Render("↓ more below")
	}
	return slices.Concat(lines, []string{rule(th.Border, "─", title, aside, "─", width)}, rows)
}

// checklist draws the plan in at most some rows, around the step that is next.
func (m *model) checklist(width, most int) []string {
	th, plan := m.theme, m.timeline.Plan
	if len(plan.Steps) == 0 || most < 2 || m.narrow() && !m.timeline.Busy && plan.Done() == len(plan.Steps) {
		return nil
	}
	lines := []string{rule(th.Border, "─", th.Muted.Render(fmt.Sprintf("Plan %d/%d", plan.Done(), len(plan.Steps))), "", "─", width)}
	next := 0
	for next < len(plan.Steps) && plan.Steps[next].Done {
		next++
	}
	first, end := window(next, len(plan.Steps), most-1)
	for i, step := range plan.Steps[first:end] {
		mark, style := th.Muted.Render("○ "), th.Text
		if step.Done {
			mark, style = th.Good.Render("✓ "), th.Muted
		} else if first+i == next {
			mark, style = th.Accent.Render("▸ "), th.Bold
		}
		lines = append(lines, theme.Cut(" "+mark+m.phrase(step.Text, style), width))
	}
	return lines
}
