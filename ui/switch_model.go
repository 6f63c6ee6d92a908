package ui

import (
	"cmp"
	"slices"

	tea "charm.land/bubbletea/v2"
)

func (m *model) pickModel(name string) tea.Cmd {
	if name == "" || slices.Contains(m.Host.Providers(), name) {
		return m.listModels(name)
	}
	return m.useModel("", name)
}

// listModels opens the picker at once and fills it when the provider has answered.
func (m *model) listModels(provider string) tea.Cmd {
	var providers []choice
	for _, name := range m.Host.Providers() {
		providers = append(providers, choice{label: name, aside: "provider ›", pick: func() tea.Cmd { return m.listModels(name) }})
	}
	p := m.pick("Models of "+cmp.Or(provider, "this provider"), nil)
	p.note, p.other = "Asking for the list…", func(name string) tea.Cmd { return m.useModel(provider, name) }
	return func() tea.Msg {
		names, err := m.Host.Models(m.ctx, provider)
		return then(func() tea.Cmd {
			if p.note = ""; err != nil {
				p.note = "Type a model's name, since the list could not be fetched: " + err.Error()
			}
			var choices []choice
			for _, name := range names {
				c := choice{label: name, pick: func() tea.Cmd { return m.useModel(provider, name) }}
				if name == m.Model && provider == "" {
					c.aside = "in use"
				}
				choices = append(choices, c)
			}
			if p.offer(append(choices, providers...)); p.query == "" && provider == "" {
				p.move(slices.Index(names, m.Model)) // so that Enter alone changes nothing
			}
			return nil
		})
	}
}

func (m *model) useModel(provider, name string) tea.Cmd {
	return m.inOrder(func() then {
		if err := m.Host.UseModel(provider, name); err != nil {
			return m.failed("switch the model", err)
		}
		return func() tea.Cmd {
			m.Model = name
			m.tell("The model is now "+name+".", false)
			return nil
		}
	})
}
