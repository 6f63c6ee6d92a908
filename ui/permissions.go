package ui

import (
	"fmt"

	tea "charm.land/bubbletea/v2"

	"rein/approval"
	"rein/ui/review"
)

func pickRule(e *env, _ string) tea.Cmd {
	return e.inOrder(func() then {
		var choices []choice
		for _, rule := range e.Host.Rules() {
			choices = append(choices, choice{
				tag: fmt.Sprintf("%-7s", rule.Effect()), label: review.Name(rule.Text), aside: rule.Source,
				more: []string{string(rule.Effect()), rule.Source},
				pick: func() tea.Cmd { return offerRemoval(e, rule) },
			})
		}
		if len(choices) == 0 {
			return e.told("There are no rules. Make one in a review, or under [rules] in config.toml.")
		}
		return func() tea.Cmd {
			list := newPicker(e, "Rules", choices)
			list.note = "The mode is " + string(e.Host.Mode()) + "; /approve changes it. Choose a rule to remove it."
			return list.open()
		}
	})
}

// offerRemoval starts on the harmless choice, so that Enter pressed twice never lifts a deny rule.
func offerRemoval(e *env, rule approval.Rule) tea.Cmd {
	named := fmt.Sprintf("%s rule %s", rule.Effect(), review.Name(rule.Text))
	remove := func() then {
		return e.reported("remove the "+named, e.Host.RemoveRule(rule), "Removed the "+named+" from "+rule.Source+".")
	}
	list := newPicker(e, "Remove this rule?", []choice{
		{label: "Keep it", pick: func() tea.Cmd { return pickRule(e, "") }},
		{label: "Remove it", pick: func() tea.Cmd { return e.inOrder(remove) }},
	})
	list.note = "The " + named + " in " + rule.Source
	return list.open()
}
