package ui

import (
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"rein/agent"
	"rein/internal/safetext"
	"rein/tools"
	"rein/ui/keys"
	"rein/ui/layout"
	"rein/ui/markdown"
	"rein/ui/review"
	"rein/ui/theme"
	"rein/ui/timeline"
)

// openStep shows all of a step on a page, from the first match of a query if there is one.
func openStep(e *env, step *timeline.Step, query string) tea.Cmd {
	title := fmt.Sprintf("Step %d", step.Number)
	if step.Parent != nil {
		title += fmt.Sprintf(", by the sub-agent of step %d", step.Parent.Number)
	}
	page := &stepPage{pager: newPager(e, title, func() []part { return e.details(step) }), step: step, live: step.Phase != timeline.Ended}
	if page.Tail = page.live; query != "" {
		page.seek(query)
	}
	return tea.Batch(e.focus.open(page), page.load(step.Changes))
}

// stepPage is the dialog with all of a step.
type stepPage struct {
	*pager
	step  *timeline.Step
	later []*timeline.Step // the edits whose changes the page shows too
	live  bool             // the step was still going on when the page was last filled
}

func (p *stepPage) key(action keys.Action, key tea.KeyPressMsg) tea.Cmd {
	switch action {
	case keys.Copy:
		return copyStep(p.env, p.step)
	case keys.TakeBack:
		return takeBack(p.env, p.step, p.later...)
	}
	return p.pager.key(action, key)
}

func (p *stepPage) view(rows int) ([]string, *tea.Cursor) {
	var without []keys.Action
	if p.replay() || !mayTakeBack(p.step) {
		without = append(without, keys.TakeBack)
	}
	return p.box(rows, p.Theme.Accent, p.keyHints(without...)), nil
}

func (p *stepPage) follow([]agent.Event) tea.Cmd {
	if !p.live {
		return nil
	}
	p.live = p.step.Phase != timeline.Ended
	p.refill()
	return p.load(p.step.Changes)
}

func (d *display) details(step *timeline.Step) (parts []part) {
	th := d.Theme
	section := func(style theme.Style, label, aside string, body []part) {
		parts = append(parts, prose((style+th.Bold).Render(label)+"  "+aside))
		parts = append(append(parts, body...), prose(""))
	}
	written := func(text string) []part {
		if step.Phase != timeline.Ended { // the page is filled again with every batch of events
			return paragraphs(text, theme.Wrap)
		}
		return []part{drawn(markdown.Whole(th, text).Lines)}
	}
	if thought := step.Thought(); thought != "" {
		section(th.Thought, "Thought", "", written(thought))
	}
	if !step.IsCall() {
		section(th.Good, "Answer", "", written(step.Said()))
		return parts
	}
	why := ""
	if step.Action.Verdict != "" {
		why = th.Muted.Render(oneLine(string(step.Action.Verdict) + ": " + step.Action.Why))
	}
	section(th.Action, "Action", d.Dotted(d.callTitle(step), why), d.arguments(step))
	mark, result := d.standing(step)
	output, notes := tools.CutAtSummary(step.Output, step.Outcome.Summary) // the heading has the summary
	output = strings.Join(printed(output+notes), "\n")
	section(th.Observation, "Observation", d.Dotted(mark+" "+result, th.Warn.Render(oneLine(step.Outcome.Note))), paragraphs(output, theme.Break))
	return parts
}

// arguments lists a call's arguments in their order, with strings as the text that they are.
func (d *display) arguments(step *timeline.Step) (parts []part) {
	all, ok := step.Action.Arguments()
	if !ok {
		return paragraphs(step.Action.Args, theme.Break)
	}
	for _, argument := range all {
		label := d.Theme.Muted.Render(review.Name(argument.Name) + ":")
		if text := safetext.Visible(argument.Text); strings.Contains(text, "\n") {
			parts = append(append(parts, prose(label)), paragraphs(text, func(line string, width int) []string {
				return layout.HangAll("  ", theme.Break(line, width-2))
			})...)
		} else {
			parts = append(parts, drawn(func(width int) []string { return theme.Break(label+" "+text, width) }))
		}
	}
	return parts
}
