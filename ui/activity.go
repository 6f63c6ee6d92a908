package ui

import (
	"fmt"
	"time"

	tea "charm.land/bubbletea/v2"

	"rein/internal/shell"
	"rein/internal/words"
	"rein/tools"
	"rein/ui/keys"
	"rein/ui/layout"
	"rein/ui/theme"
	"rein/ui/timeline"
)

const queuedRows = 3

// activity is the rows above the composer: what the agent is doing, and what else goes on or waits.
type activity struct {
	*env
	jobs []shell.JobInfo
}

func (a *activity) watchJobs() tea.Cmd {
	return func() tea.Msg {
		select {
		case <-a.ctx.Done():
			return nil
		case <-a.Host.JobsChanged():
		}
		jobs := a.Host.Jobs()
		return then(func() tea.Cmd { a.jobs = jobs; return a.watchJobs() })
	}
}

// rule draws the line that says what the agent is doing.
func (a *activity) rule() string {
	th := a.Theme
	style, left, right := th.Border, "", ""
	if a.timeline.Plan.Planning {
		style = th.Thought
	}
	if a.timeline.Busy {
		elapsed := th.Muted.Render("turn " + clock(time.Since(a.timeline.Since)))
		right = a.Dotted(elapsed, a.Hint(keys.Anywhere.Key(keys.Escape), "interrupt"))
		left = th.Accent.Render(spinner()) + " " + a.doing(a.Width-theme.Width(right)-10)
	}
	if wait := a.retryIn(); wait > time.Minute {
		left = th.Warn.Render("↻ Retrying in " + clock(wait+time.Second) + ", at " + timeOfDay(a.timeline.Retry.At))
		right = a.Hint(keys.Anywhere.Key(keys.Escape), "stop waiting")
	} else if wait > 0 {
		left = th.Warn.Render("↻ Retrying in " + clock(wait+time.Second))
	}
	return layout.Rule(style, left, right, a.Width)
}

func (a *activity) retryIn() time.Duration {
	if a.timeline.Retry == nil {
		return 0
	}
	return time.Until(a.timeline.Retry.At)
}

func (a *activity) doing(room int) string {
	var agents int
	doing := "Waiting for the model"
	for _, step := range a.timeline.Open() {
		switch {
		case step.Parent != nil, step.Phase == timeline.Pending:
		case step.Action.Tool == tools.DelegateTool && step.Phase == timeline.Running:
			agents++
		case step.IsCall():
			doing = a.callTitle(step)
		case step.Said() != "":
			doing = "Answering"
		case a.narrow(): // no steps pane shows the reasoning
			doing = "Thinking " + a.Theme.Muted.Render(layout.CutLeft(oneLine(tail(step.Reasoning())), room-len("Thinking ")))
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
func (a *activity) waiting() (lines []string) {
	th, queue := a.Theme, a.timeline.Queue
	if a.retryIn() > 0 {
		lines = layout.HangAll("   ", layout.Clamp(th.Warn.Render(oneLine(a.timeline.Retry.Why)), a.Width-4, 2))
	}
	if hidden := len(queue) - queuedRows; hidden > 0 {
		lines, queue = append(lines, th.Muted.Render(fmt.Sprintf("   %d more queued", hidden))), queue[hidden:]
	}
	for i, text := range queue {
		hint := ""
		if i == len(queue)-1 {
			hint = a.Hint(keys.Composer.Key(keys.Up), "take back ")
		}
		lines = append(lines, layout.Spread(th.Muted.Render("   queued: ")+oneLine(text), hint, a.Width))
	}
	var jobs []string
	for _, job := range a.jobs {
		if job.Running {
			jobs = append(jobs, th.Muted.Render(fmt.Sprintf("job %d: %s", job.ID, theme.Cut(oneLine(job.Command), 40))))
		}
	}
	if len(jobs) > 0 {
		lines = append(lines, th.Good.Render(" ● ")+a.Dotted(jobs...))
	}
	return lines
}
