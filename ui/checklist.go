package ui

import (
	"fmt"

	"rein/ui/layout"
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
	lines := []string{layout.Rule(th.Border, title, "", width)}
	next := 0
	for next < len(plan.Steps) && plan.Steps[next].Done {
		next++
	}
	first, end := layout.Window(next, len(plan.Steps), most-1)
	for i, step := range plan.Steps[first:end] {
		mark, style := th.Muted.Render("○ "), th.Text
		if step.Done {
			mark, style = th.Good.Render("✓ "), th.Muted
		} else if first+i == next {
			mark, style = th.Accent.Render("▸ "), th.Bold
		}
		lines = append(lines, theme.Cut(" "+mark+d.phrase(step.Text, style), width))
	}
	return lines
}
