package ui

import (
	"fmt"
	"time"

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

// readProtection waits until the screen is up, so that launch has the machine to itself.
func (h *header) readProtection() tea.Cmd {
	const afterLaunch = 200 * time.Millisecond
	return tea.Tick(afterLaunch, func(time.Time) tea.Msg {
		found := h.Protection()
		return then(func() tea.Cmd { h.protection = &found; return nil })
	})
}

// confinement names what this machine can do with a command, and where it falls short, what tells the fix.
func (h *header) confinement() (facts []string) {
	p, th := h.protection, h.Theme
	switch {
	case p == nil:
		return nil
	case p.Seal == nil:
		facts = append(facts, th.Muted.Render("seal"))
	case p.Sandbox == nil:
		facts = append(facts, th.Warn.Render("sandbox only"))
	}
	if p.Sandbox != nil {
		facts = append(facts, th.Warn.Render("no sandbox"))
	}
	if (p.Seal != nil || p.Sandbox != nil) && !h.narrow() {
		facts[len(facts)-1] += th.Muted.Render(" (see rein doctor)")
	}
	return facts
}

// view shortens the folder first, and the guards last.
func (h *header) view() string {
	th, plan := h.Theme, h.timeline.Plan
	var guards []string
	if !h.replay() {
		style := map[approval.Mode]theme.Style{approval.ModeEdits: th.Warn, approval.ModeAll: th.Bad}[h.Host.Mode()]
		mode := style.Render(string(h.Host.Mode()))
		if h.Host.Mode() == approval.ModeAsk && h.Agent.AcceptsEdits() {
			mode = th.Warn.Render("edits this turn")
		}
		guards = append(guards, mode)
	}
	if plan.Planning {
		guards = append(guards, (th.Thought + th.Bold).Render("plan mode"))
	} else if len(plan.Steps) > 0 {
		guards = append(guards, fmt.Sprintf("plan %d/%d", plan.Done(), len(plan.Steps)))
	}
	guards = append(guards, h.confinement()...)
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
