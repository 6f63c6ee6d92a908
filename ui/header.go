package ui

import (
	"fmt"

	"rein/approval"
	"rein/ui/layout"
	"rein/ui/theme"
)

// header says where rein works, with what, and under which guards. The guards are the last to give way.
func (m *model) header() string {
	th, plan := m.Theme, m.timeline.Plan
	var guards []string
	if !m.replay() {
		style := map[approval.Mode]theme.Style{approval.ModeEdits: th.Warn, approval.ModeAll: th.Bad}[m.Host.Mode()]
		guards = append(guards, style.Render(string(m.Host.Mode())))
	}
	if plan.Planning {
		guards = append(guards, (th.Thought + th.Bold).Render("plan mode"))
	} else if len(plan.Steps) > 0 {
		guards = append(guards, fmt.Sprintf("plan %d/%d", plan.Done(), len(plan.Steps)))
	}
	if m.NoSandbox {
		guards = append(guards, th.Warn.Render("no sandbox"))
	}
	left := th.Heading.Render(" rein") + "  "
	if m.Label != "" {
		left += th.Warn.Render(oneLine(m.Label)) + "  "
	}
	room := m.Width - theme.Width(left+m.Dotted(guards...)) - 5
	model := theme.Cut(oneLine(m.Model), max(room/2, room-theme.Width(m.Folder+m.branch)-3))
	room -= theme.Width(model) + 1
	branch := theme.Cut(oneLine(m.branch), room/3)
	if folder := layout.CutLeft(oneLine(m.Folder), room-theme.Width(branch)-2); room > 8 {
		left += folder + "  " + th.Muted.Render(branch)
	}
	return layout.Spread(left, m.Dotted(append([]string{th.Muted.Render(model)}, guards...)...)+" ", m.Width)
}
