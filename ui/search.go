package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"rein/ui/markdown"
	"rein/ui/theme"
	"rein/ui/timeline"
)

const tagWidth = 11

// search finds text in the chat and in every step, newest first.
func (m *model) search() {
	var found *picker
	choices := make([]choice, 0, len(m.line.Entries)+len(m.line.Steps))
	for at, entry := range slices.Backward(m.line.Entries) {
		tag, text := "rein", entry.Text
		switch entry.Kind {
		case timeline.Prompt:
			tag = "you"
		case timeline.Answer:
			tag, text = "answer", entry.Step.Said()
		}
		if text != "" {
			choices = append(choices, choice{tag: theme.Fit(tag, tagWidth), label: text, pick: func() tea.Cmd {
				m.chat.show(at, found.query)
				if m.replay() {
					return m.turnTo(chatPane)
				}
				return m.turnTo(composerPane)
			}})
		}
	}
	for _, step := range slices.Backward(m.line.Steps) {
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
		choices = append(choices, choice{tag: theme.Fit("step "+strconv.Itoa(step.Number), tagWidth), label: label, more: more, pick: func() tea.Cmd {
			m.steps.choose(step.Index)
			return tea.Batch(m.turnTo(stepsPane), m.openStep(step, found.query))
		}})
	}
	found = m.pick("Search the chat and the steps", choices)
}

// pickCopy offers the latest answers, each followed by its code blocks.
func (m *model) pickCopy(string) tea.Cmd {
	const most = 100
	var choices []choice
	offer := func(tag, text string) {
		size := plural(strings.Count(strings.TrimSuffix(text, "\n"), "\n")+1, "line")
		choices = append(choices, choice{tag: theme.Fit(tag, 8), label: text, aside: size, pick: func() tea.Cmd {
			return m.copy(fmt.Sprintf("the %s (%s)", strings.TrimSpace(tag), size), text)
		}})
	}
	for _, entry := range slices.Backward(m.line.Entries) {
		if entry.Kind == timeline.Answer && len(choices) < most {
			offer("answer", entry.Step.Said())
			for _, code := range markdown.CodeBlocks(entry.Step.Said()) {
				offer("  code", code)
			}
		}
	}
	if len(choices) == 0 {
		return m.flash("There is no answer to copy yet")
	}
	m.pick("Copy", choices)
	return nil
}

func (m *model) copyStep(step *timeline.Step) tea.Cmd {
	return m.copy(fmt.Sprintf("step %d", step.Number), step.Source())
}
