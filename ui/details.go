package ui

import (
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"rein/internal/safetext"
	"rein/ui/markdown"
	"rein/ui/theme"
	"rein/ui/timeline"
)

func (m *model) openStep(step *timeline.Step, match string) tea.Cmd {
	page := m.openPage("", nil)
	page.step, page.match = step, match
	return m.fillStep(page)
}

// fillStep puts all of a step on its page. The diff of the files that it changed follows once they are read.
func (m *model) fillStep(page *pager) tea.Cmd {
	th, step := m.theme, page.step
	var parts []part
	section := func(style theme.Style, label, aside string, body []part) {
		parts = append(append(append(parts, prose((style+th.Bold).Render(label)+"  "+aside)), body...), prose(""))
	}
	written := func(text string) []part {
		if step.Phase != timeline.Ended { // the page is filled again with every batch of events
			return paragraphs(text, theme.Wrap)
		}
		doc := markdown.New(th)
		doc.Append(text)
		doc.End()
		return []part{doc.Lines}
	}
	if thought := step.Thought(); thought != "" {
		section(th.Thought, "Thought", "", written(thought))
	}
	title := fmt.Sprintf("Step %d", step.Number)
	if step.Parent != nil {
		title += fmt.Sprintf(", by the sub-agent of step %d", step.Parent.Number)
	}
	if step.IsCall() {
		why := ""
		if step.Action.Verdict != "" {
			why = th.Muted.Render(oneLine(string(step.Action.Verdict) + ": " + step.Action.Why))
		}
		section(th.Action, "Action", m.dotted(m.callTitle(step), why), m.arguments(step))
		mark, result := m.standing(step)
		section(th.Observation, "Observation", mark+" "+result, paragraphs(strings.Join(printed(step.Printed()), "\n"), theme.Break))
	} else {
		section(th.Good, "Answer", "", written(step.Said()))
	}
	page.title, page.parts, page.live = title, parts, step.Phase != timeline.Ended
	page.Tail = page.Tail || page.live
	clear(page.drawn)
	if len(step.Changes) == 0 {
		return nil
	}
	changes := step.Changes
	return func() tea.Msg {
		diffs := m.diffs(th, changes)
		return then(func() tea.Cmd { page.parts = append(page.parts, diffs...); return nil })
	}
}

// arguments lists a call's arguments in their order, with strings as the text that they are.
func (m *model) arguments(step *timeline.Step) (parts []part) {
	all, ok := step.Arguments()
	if !ok {
		return paragraphs(step.Action.Args, theme.Break)
	}
	for _, argument := range all {
		label := m.theme.Muted.Render(visibleName(argument.Name) + ":")
		if text := safetext.Visible(argument.Text); strings.Contains(text, "\n") {
			parts = append(append(parts, prose(label)), paragraphs(text, func(line string, width int) []string {
				return hangAll("  ", theme.Break(line, width-2))
			})...)
		} else {
			parts = append(parts, func(width int) []string { return theme.Break(label+" "+text, width) })
		}
	}
	return parts
}
