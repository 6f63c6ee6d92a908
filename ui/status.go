package ui

import (
	"fmt"
	"strings"
	"time"

	"rein/approval"
	"rein/internal/words"
	"rein/tools"
	"rein/ui/theme"
	"rein/ui/timeline"
)

// header says where rein works, with what, and under which guards. The guards are the last to give way.
func (m *model) header() string {
	th, plan := m.theme, m.timeline.Plan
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
	room := m.width - theme.Width(left+m.dotted(guards...)) - 5
	model := theme.Cut(oneLine(m.Model), max(room/2, room-theme.Width(m.Folder+m.branch)-3))
	room -= theme.Width(model) + 1
	branch := theme.Cut(oneLine(m.branch), room/3)
	if folder := cutLeft(oneLine(m.Folder), room-theme.Width(branch)-2); room > 8 {
		left += folder + "  " + th.Muted.Render(branch)
	}
	return spread(left, m.dotted(append([]string{th.Muted.Render(model)}, guards...)...)+" ", m.width)
}

// activity is the line above the composer: what the agent is doing.
func (m *model) activity() string {
	th, line := m.theme, m.timeline
	style, left, right := th.Border, "", ""
	if line.Plan.Planning {
		style = th.Thought
	}
	if line.Busy {
		right = m.dotted(th.Muted.Render("turn "+clock(time.Since(line.Since))), m.hint("esc", "interrupt"))
		left = th.Accent.Render(spinner()) + " " + m.doing(m.width-theme.Width(right)-10)
	}
	if wait := m.retryIn(); wait > 0 {
		left = th.Warn.Render("↻ Retrying in " + clock(wait+time.Second))
	}
	return rule(style, "─", left, right, "─", m.width)
}

func (m *model) retryIn() time.Duration {
	if m.timeline.Retry == nil {
		return 0
	}
	return time.Until(m.timeline.Retry.At)
}

func (m *model) doing(room int) string {
	var agents int
	doing := "Waiting for the model"
	for _, step := range m.timeline.Open() {
		switch {
		case step.Parent != nil, step.Phase == timeline.Pending:
		case step.Action.Tool == tools.DelegateTool && step.Phase == timeline.Running:
			agents++
		case step.IsCall():
			doing = m.callTitle(step)
		case step.Said() != "":
			doing = "Answering"
		case m.narrow(): // no steps pane shows the reasoning
			doing = "Thinking " + m.theme.Muted.Render(cutLeft(oneLine(tail(step.Reasoning())), room-len("Thinking ")))
		default:
			doing = "Thinking"
		}
	}
	if agents > 0 {
		return words.Count(agents, "sub-agent") + " at work"
	}
	return doing
}

// footer holds the counter and the keys, or in their place a passing message.
func (m *model) footer() string {
	if m.flashed != "" {
		return " " + m.theme.Warn.Render(m.flashed)
	}
	hints := m.footerHints()
	room := m.width - 4
	if m.focus == stepsPane { // its keys matter more than the totals
		room -= theme.Width(m.fitting(room, hints...))
	} else if len(hints) > 0 {
		room -= theme.Width(hints[0])
	}
	counter := m.fitting(room, m.counter()...)
	if theme.Width(counter) > room {
		counter = ""
	}
	return spread(" "+counter, m.fitting(m.width-4-theme.Width(counter), hints...)+" ", m.width)
}

func (m *model) counter() []string {
	const cells = 5
	th, usage := m.theme, m.timeline.Usage
	if usage.Context+usage.Input == 0 {
		return nil
	}
	context := th.Muted.Render("context " + counted(usage.Context, usage))
	if usage.Window > 0 {
		share := min(max(float64(usage.Context)/float64(usage.Window), 0), 1)
		style, full := th.Accent, int(share*cells+0.5)
		if share >= 0.8 {
			style = th.Warn
		}
		context += th.Muted.Render(" / "+short(usage.Window)+" ") +
			style.Render(strings.Repeat("▰", full)) + th.Border.Render(strings.Repeat("▱", cells-full))
	}
	input := "in " + counted(usage.Input, usage)
	if usage.Cached > 0 && usage.Input > 0 {
		input += fmt.Sprintf(" (%d%% cached)", 100*usage.Cached/usage.Input)
	}
	return []string{context, th.Muted.Render(input), th.Muted.Render("out " + counted(usage.Output, usage)), th.Muted.Render(cost(usage))}
}
