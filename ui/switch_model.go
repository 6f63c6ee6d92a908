package ui

import (
	"cmp"
	"slices"

	tea "charm.land/bubbletea/v2"
)

func pickModel(e *env, name string) tea.Cmd {
	if name == "" || slices.Contains(e.Host.Providers(), name) {
		return listModels(e, name)
	}
	return useModel(e, "", name)
}

// listModels opens the picker at once and fills it when the provider has answered.
func listModels(e *env, provider string) tea.Cmd {
	var providers []choice
	for _, name := range e.Host.Providers() {
		providers = append(providers, choice{label: name, aside: "provider ›", pick: func() tea.Cmd { return listModels(e, name) }})
	}
	p := newPicker(e, "Models of "+cmp.Or(provider, "this provider"), nil)
	p.note, p.other = "Asking for the list…", func(name string) tea.Cmd { return useModel(e, provider, name) }
	return tea.Batch(p.open(), func() tea.Msg {
		names, err := e.Host.Models(e.ctx, provider)
		return then(func() tea.Cmd {
			if p.note = ""; err != nil {
				p.note = "Type a model's name, since the list could not be fetched: " + err.Error()
			}
			var choices []choice
			for _, name := range names {
				c := choice{label: name, pick: func() tea.Cmd { return useModel(e, provider, name) }}
				if name == e.Model && provider == "" {
					c.aside = "in use"
				}
				choices = append(choices, c)
			}
			if p.setChoices(append(choices, providers...)); p.query == "" && provider == "" {
				p.move(slices.Index(names, e.Model)) // so that Enter alone changes nothing
			}
			return nil
		})
	})
}

func useModel(e *env, provider, name string) tea.Cmd {
	return e.inOrder(func() then {
		if err := e.Host.UseModel(provider, name); err != nil {
			return e.failed("switch the model", err)
		}
		return func() tea.Cmd {
			e.Model = name
			e.chat.tell("The model is now " + name + ".")
			return nil
		}
	})
}
