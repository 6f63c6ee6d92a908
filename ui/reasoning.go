package ui

import (
	"cmp"
	"slices"

	tea "charm.land/bubbletea/v2"

	"rein/internal/llm"
)

const settingsEffort = "default"

func pickEffort(e *env, effort string) tea.Cmd {
	if effort != "" {
		return useEffort(e, effort)
	}
	efforts := append([]string{settingsEffort}, llm.Efforts...)
	choices := make([]choice, len(efforts))
	for i, effort := range efforts {
		choices[i] = choice{label: effort, pick: func() tea.Cmd { return useEffort(e, effort) }}
	}
	choices[0].aside = "as the settings say"
	current := slices.Index(efforts, cmp.Or(e.Host.Reasoning(), settingsEffort))
	if current >= 0 {
		choices[current].aside = "in use"
	}
	list := newPicker(e, "How hard should the model think?", choices)
	list.other = func(budget string) tea.Cmd { return useEffort(e, budget) }
	list.move(current)
	return list.open()
}

func useEffort(e *env, effort string) tea.Cmd {
	return e.inOrder(func() then {
		err := e.Host.UseReasoning(effort)
		return e.reported("set the reasoning effort", err, "The reasoning effort is now "+cmp.Or(e.Host.Reasoning(), "the model's own")+".")
	})
}
