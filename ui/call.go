package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"rein/agent"
	"rein/approval"
	"rein/internal/safetext"
	"rein/tools"
	"rein/ui/layout"
	"rein/ui/theme"
	"rein/ui/timeline"
)

// callTitle names a call's tool and target.
func (d *display) callTitle(step *timeline.Step) string {
	tool, target := step.Title()
	return strings.TrimSpace(d.Theme.Bold.Render(oneLine(tool)) + " " + oneLine(target))
}

// lastOutput draws the newest lines of a call that runs, or the last of a command that has run, and what its rehearsal
// came to. A pipe can hide that a command failed, so its status alone does not tell.
func (d *display) lastOutput(step *timeline.Step, width int) []string {
	outcome := step.Outcome
	ran := step.Action.Kind == tools.Run && outcome.Summary != "" && (outcome.Status == agent.Succeeded || outcome.Status == agent.Failed)
	var rows []string
	if ran || step.Phase == timeline.Running {
		rows = d.lastLines(step.Printed(), width, liveRows)
	}
	return append(rows, d.note(step, width)...)
}

// note draws what came of a step's rehearsal.
func (d *display) note(step *timeline.Step, width int) []string {
	if step.Outcome.Note == "" {
		return nil
	}
	return layout.Clamp(d.Theme.Warn.Render(oneLine(step.Outcome.Note)), width, 3)
}

// lastLines draws the end of some output, without its blank lines.
func (d *display) lastLines(output string, width, most int) (rows []string) {
	lines := slices.DeleteFunc(printed(tail(output)), func(line string) bool { return strings.TrimSpace(line) == "" })
	for _, line := range lines[max(len(lines)-most, 0):] {
		rows = append(rows, theme.Cut(d.Theme.Muted.Render(line), width))
	}
	return rows
}

// standing says how a step stands or ended: as a sign, which needs no colour, and in words.
func (d *display) standing(step *timeline.Step) (mark, text string) {
	if mark, text = d.signAndWords(step); step.Action.Sealed {
		text = d.Dotted(text, d.Theme.Accent.Render("sealed"))
	}
	return mark, text
}

func (d *display) signAndWords(step *timeline.Step) (mark, text string) {
	th, outcome := d.Theme, step.Outcome
	switch step.Phase {
	case timeline.Streaming:
		return th.Accent.Render(spinner()), th.Muted.Render(fmt.Sprintf("writing the call, %s bytes", short(step.Received)))
	case timeline.Pending:
		return th.Muted.Render("○"), th.Muted.Render("waits for its turn")
	case timeline.Asking:
		return th.Warn.Render("?"), th.Warn.Render("waits for you")
	case timeline.Running:
		return th.Accent.Render(spinner()), th.Muted.Render("running " + clock(time.Since(step.Began)))
	}
	summary, elapsed := oneLine(outcome.Summary), th.Muted.Render(took(outcome.Elapsed))
	switch outcome.Status {
	case agent.Succeeded:
		return th.Good.Render("✓"), d.Dotted(cmp.Or(summary, "done"), elapsed)
	case agent.Failed:
		first, _, _ := strings.Cut(safetext.Clean(head(step.Output)), "\n")
		return th.Bad.Render("✗"), d.Dotted(th.Bad.Render(cmp.Or(summary, oneLine(first), "failed")), elapsed)
	case agent.Denied:
		return th.Bad.Render("✗"), th.Bad.Render(oneLine(strings.TrimSuffix("denied: "+step.Action.Why, ": ")))
	case agent.Unasked:
		return th.Warn.Render("✗"), th.Warn.Render("needed approval")
	case agent.Skipped:
		return th.Muted.Render("–"), th.Muted.Render("not run: an earlier call did not go through")
	case agent.Rejected:
		return th.Warn.Render("✗"), th.Warn.Render(strings.TrimSuffix("rejected: "+summary, ": "))
	}
	return th.Warn.Render("■"), th.Warn.Render("interrupted")
}

// verdict says who let a step run.
func verdict(step *timeline.Step) string {
	status := step.Outcome.Status
	switch {
	case step.Phase != timeline.Running && status != agent.Succeeded && status != agent.Failed:
		return ""
	case step.Action.ByUser:
		return "by you"
	case step.Action.Kind == tools.Proposal, step.Action.Tool == tools.AskTool: // its summary says so
		return ""
	case step.Outcome.Choice == agent.Approved:
		return "approved"
	case step.Action.Verdict == approval.Allow && !step.Action.Sealed:
		return "allowed"
	}
	return ""
}
