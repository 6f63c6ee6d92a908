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

// search finds text in the chat and in every step, newest first. A place in the chat gives the keyboard to home.
func search(e *env, steps *steps, home pane) tea.Cmd {
	var found *picker
	choices := make([]choice, 0, len(e.timeline.Entries)+len(e.timeline.Steps))
	for at, entry := range slices.Backward(e.timeline.Entries) {
		tag, text := "rein", entry.Text
		switch entry.Kind {
		case timeline.Prompt:
			tag = "you"
		case timeline.Answer:
			tag, text = "answer", entry.Step.Said()
		}
		if text != "" && !e.chat.hides(entry) {
			choices = append(choices, choice{tag: theme.Fit(tag, tagWidth), label: text, pick: func() tea.Cmd {
				e.chat.jumpTo(at, found.query)
				e.focus.closeAll()
				return e.focus.turnTo(home)
			}})
		}
	}
	for _, step := range slices.Backward(e.timeline.Steps) {
		tool, target := step.Title()
		label, more := tool+" "+target, []string{step.Output, step.Action.Args, step.Reasoning()}
		if step.Parent != nil || step.Remarks && !e.narrow() { // the chat does not have it
			more = append(more, step.Said())
		} else if !step.IsCall() && step.Reasoning() == "" {
			continue
		}
		if !step.IsCall() {
			label = cmp.Or(step.Reasoning(), step.Said())
		}
		tag := theme.Fit("step "+strconv.Itoa(step.Number), tagWidth)
		choices = append(choices, choice{tag: tag, label: label, more: more, pick: func() tea.Cmd {
			steps.choose(step.Index)
			e.focus.closeAll()
			return tea.Batch(e.focus.turnTo(steps), openStep(e, step, found.query))
		}})
	}
	found = newPicker(e, "Search the chat and the steps", choices)
	return found.open()
}
