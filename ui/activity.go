package ui

import (
	"fmt"
	"time"

	"rein/internal/words"
	"rein/tools"
	"rein/ui/keys"
	"rein/ui/layout"
	"rein/ui/theme"
	"rein/ui/timeline"
)

const queuedRows = 3

// activity is the line above the composer: what the agent is doing.
func (d *display) activity() string {
	th := d.Theme
	style, left, right := th.Border, "", ""
	if d.timeline.Plan.Planning {
		style = th.Thought
	}
	if d.timeline.Busy {
		elapsed := th.Muted.Render("turn " + clock(time.Since(d.timeline.Since)))
		right = d.Dotted(elapsed, d.Hint(keys.Anywhere.Key(keys.Escape), "interrupt"))
		left = th.Accent.Render(spinner()) + " " + d.doing(d.Width-theme.Width(right)-10)
	}
	if wait := d.retryIn(); wait > 0 {
		left = th.Warn.Render("↻ Retrying in " + clock(wait+time.Second))
	}
	return layout.Rule(style, left, right, d.Width)
}

func (d *display) retryIn() time.Duration {
	if d.timeline.Retry == nil {
		return 0
	}
	return time.Until(d.timeline.Retry.At)
}

func (d *display) doing(room int) string {
	var agents int
	doing := "Waiting for the model"
	for _, step := range d.timeline.Open() {
		switch {
		case step.Parent != nil, step.Phase == timeline.Pending:
		case step.Action.Tool == tools.DelegateTool && step.Phase == timeline.Running:
			agents++
		case step.IsCall():
			doing = d.callTitle(step)
		case step.Said() != "":
			doing = "Answering"
		case d.narrow(): // no steps pane shows the reasoning
			doing = "Thinking " + d.Theme.Muted.Render(layout.CutLeft(oneLine(tail(step.Reasoning())), room-len("Thinking ")))
		default:
			doing = "Thinking"
		}
	}
	if agents > 0 {
		return words.Count(agents, "sub-agent") + " at work"
	}
	return doing
}

// waiting lists why a request is tried again, the queued messages and the jobs that run.
func (m *model) waiting() (lines []string) {
	th, queue := m.Theme, m.timeline.Queue
	if m.retryIn() > 0 {
		lines = layout.HangAll("   ", layout.Clamp(th.Warn.Render(oneLine(m.timeline.Retry.Why)), m.Width-4, 2))
	}
	if hidden := len(queue) - queuedRows; hidden > 0 {
		lines, queue = append(lines, th.Muted.Render(fmt.Sprintf("   %d more queued", hidden))), queue[hidden:]
	}
	for i, text := range queue {
		hint := ""
		if i == len(queue)-1 {
			hint = m.Hint(keys.Composer.Key(keys.Up), "take back ")
		}
		lines = append(lines, layout.Spread(th.Muted.Render("   queued: ")+oneLine(text), hint, m.Width))
	}
	var jobs []string
	for _, job := range m.jobs {
		if job.Running {
			jobs = append(jobs, th.Muted.Render(fmt.Sprintf("job %d: %s", job.ID, theme.Cut(oneLine(job.Command), 40))))
		}
	}
	if len(jobs) > 0 {
		lines = append(lines, th.Good.Render(" ● ")+m.Dotted(jobs...))
	}
	return lines
}
