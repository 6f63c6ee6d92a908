package ui

import (
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"rein/internal/safetext"
	"rein/ui/layout"
	"rein/ui/markdown"
	"rein/ui/review"
	"rein/ui/theme"
	"rein/ui/timeline"
)

// openStep shows all of a step on a page, from the first match of a query if there is one.
func (m *model) openStep(step *timeline.Step, query string) tea.Cmd {
	title := fmt.Sprintf("Step %d", step.Number)
	if step.Parent != nil {
		title += fmt.Sprintf(", by the sub-agent of step %d", step.Parent.Number)
	}
	page := m.openPage(title, func() []part { return m.details(step) })
	page.step, page.live = step, step.Phase != timeline.Ended
	if page.Tail = page.live; query != "" {
		page.seek(query)
	}
	return m.addDiffs(page)
}

// followStep brings the page of a step that was still going on up to date.
func (m *model) followStep(page *pager) tea.Cmd {
	page.live = page.step.Phase != timeline.Ended
	page.refill()
	return m.addDiffs(page)
}

// addDiffs reads the files that a page's step changed, and puts their diffs below it.
func (m *model) addDiffs(page *pager) tea.Cmd {
	th, changes := m.Theme, page.step.Changes
	if len(changes) == 0 {
		return nil
	}
	return func() tea.Msg {
		diffs := review.Files(th, review.Load(changes, m.Content))
		return then(func() tea.Cmd { page.show(diffs); return nil })
	}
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
		doc := markdown.New(th)
		doc.Append(text)
		doc.End()
		return []part{lines(doc.Lines)}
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
	output := strings.Join(printed(step.Printed()), "\n")
	section(th.Observation, "Observation", mark+" "+result, paragraphs(output, theme.Break))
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
			parts = append(parts, lines(func(width int) []string { return theme.Break(label+" "+text, width) }))
		}
	}
	return parts
}
