package ui

import (
	"fmt"

	tea "charm.land/bubbletea/v2"

	"rein/internal/safetext"
	"rein/ui/layout"
	"rein/ui/markdown"
	"rein/ui/theme"
)

// checklist draws the plan in at most some rows, around the step that is next.
func (d *display) checklist(width, most int) []string {
	th, plan := d.Theme, d.timeline.Plan
	finished := !d.timeline.Busy && plan.Done() == len(plan.Steps)
	if len(plan.Steps) == 0 || most < 2 || finished && d.narrow() {
		return nil
	}
	title := th.Muted.Render(fmt.Sprintf("Plan %d/%d", plan.Done(), len(plan.Steps)))
	aside := ""
	if plan.Summary != "" {
		aside = d.Hint("/checklist", "design")
	}
	lines := []string{layout.Rule(th.Border, title, aside, width)}
	next := plan.Next()
	first, end := layout.Window(next, len(plan.Steps), most-1)
	for i, step := range plan.Steps[first:end] {
		mark, style := d.tick(step.Done, first+i == next)
		lines = append(lines, theme.Cut(" "+mark+d.markdownLine(step.Text, style), width))
	}
	return lines
}

func (d *display) tick(done, next bool) (mark string, style theme.Style) {
	switch th := d.Theme; {
	case done:
		return th.Good.Render("✓ "), th.Muted
	case next:
		return th.Accent.Render("▸ "), th.Bold
	default:
		return th.Muted.Render("○ "), th.Text
	}
}

// showChecklist opens a page with the plan's design, and its steps uncut.
func showChecklist(e *env, _ string) tea.Cmd {
	plan := e.timeline.Plan
	if len(plan.Steps) == 0 {
		return e.footer.flash("There is no plan yet")
	}
	return e.focus.open(newPager(e, fmt.Sprintf("Plan %d/%d", plan.Done(), len(plan.Steps)), func() (parts []part) {
		if plan.Summary != "" {
			parts = []part{drawn(markdown.Whole(e.Theme, plan.Summary).Lines), prose("")}
		}
		for _, step := range plan.Steps {
			mark, style := e.tick(step.Done, false)
			parts = append(parts, drawn(func(width int) []string {
				return layout.Hang(mark, theme.Wrap(style.Render(safetext.Clean(step.Text)), width-2))
			}))
		}
		return parts
	}))
}
