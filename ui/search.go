package ui

import (
	"cmp"
	"slices"
	"strconv"

	tea "charm.land/bubbletea/v2"

	"rein/ui/theme"
	"rein/ui/timeline"
)

const tagWidth = 11

// search finds text in the chat and in every step, newest first.
func (m *model) search() {
	var found *picker
	choices := make([]choice, 0, len(m.timeline.Entries)+len(m.timeline.Steps))
	for at, entry := range slices.Backward(m.timeline.Entries) {
		tag, text := "rein", entry.Text
		switch entry.Kind {
		case timeline.Prompt:
			tag = "you"
		case timeline.Answer:
			tag, text = "answer", entry.Step.Said()
		}
		if text != "" {
			choices = append(choices, choice{tag: theme.Fit(tag, tagWidth), label: text, pick: func() tea.Cmd {
				m.chat.jumpTo(at, found.query)
				if m.replay() {
					return m.turnTo(chatPane)
				}
				return m.turnTo(composerPane)
			}})
		}
	}
	for _, step := range slices.Backward(m.timeline.Steps) {
		tool, target := step.Title()
		label, more := tool+" "+target, []string{step.Output, step.Action.Args, step.Reasoning()}
		if step.Parent != nil { // the chat has only what the main agent said
			more = append(more, step.Said())
		} else if !step.IsCall() && step.Reasoning() == "" {
			continue
		}
		if !step.IsCall() {
			label = cmp.Or(step.Reasoning(), step.Said())
		}
		tag := theme.Fit("step "+strconv.Itoa(step.Number), tagWidth)
		choices = append(choices, choice{tag: tag, label: label, more: more, pick: func() tea.Cmd {
			m.steps.choose(step.Index)
			return tea.Batch(m.turnTo(stepsPane), m.openStep(step, found.query))
		}})
	}
	found = m.pick("Search the chat and the steps", choices)
}
