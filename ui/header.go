package ui

import (
	"fmt"

	tea "charm.land/bubbletea/v2"

	"rein/approval"
	"rein/ui/layout"
	"rein/ui/theme"
)

// header is the top row. It says where rein works, with what, and under which guards.
type header struct {
	*env
	branch string
}

func (h *header) readBranch() tea.Cmd {
	if h.replay() {
		return nil
	}
	return func() tea.Msg {
		branch := h.Host.Branch()
		return then(func() tea.Cmd { h.branch = branch; return nil })
	}
}

// view shortens the folder first, and the guards last.
func (h *header) view() string {
	th, plan := h.Theme, h.timeline.Plan
	var guards []string
	if !h.replay() {
		style := map[approval.Mode]theme.Style{approval.ModeEdits: th.Warn, approval.ModeAll: th.Bad}[h.Host.Mode()]
		guards = append(guards, style.Render(string(h.Host.Mode())))
	}
	if plan.Planning {
		guards = append(guards, (th.Thought + th.Bold).Render("plan mode"))
	} else if len(plan.Steps) > 0 {
		guards = append(guards, fmt.Sprintf("plan %d/%d", plan.Done(), len(plan.Steps)))
	}
	if h.NoSandbox {
		guards = append(guards, th.Warn.Render("no sandbox"))
	}
	left := th.Heading.Render(" rein") + "  "
	if h.Label != "" {
		left += th.Warn.Render(oneLine(h.Label)) + "  "
	}
	room := h.Width - theme.Width(left+h.Dotted(guards...)) - 5
	model := theme.Cut(oneLine(h.Model), max(room/2, room-theme.Width(h.Folder+h.branch)-3))
	room -= theme.Width(model) + 1
	branch := theme.Cut(oneLine(h.branch), room/3)
	if folder := layout.CutLeft(oneLine(h.Folder), room-theme.Width(branch)-2); room > 8 {
		left += folder + "  " + th.Muted.Render(branch)
	}
	return layout.Spread(left, h.Dotted(append([]string{th.Muted.Render(model)}, guards...)...)+" ", h.Width)
}
