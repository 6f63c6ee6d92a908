package ui

import (
	"slices"

	tea "charm.land/bubbletea/v2"
)

func (m *model) loadHistory() tea.Cmd {
	file := m.History
	return m.inOrder(func() then {
		prompts, err := file.Load()
		return func() tea.Cmd {
			m.recall.Prompts = slices.Compact(append(prompts, m.recall.Prompts...))
			return m.historyFailed(err)
		}
	})
}

func (m *model) remember(text string) tea.Cmd {
	m.recall.Add(text)
	if text == m.lastSaved {
		return nil
	}
	m.lastSaved = text
	file := m.History
	return m.inOrder(func() then {
		err := file.Append(text)
		return func() tea.Cmd { return m.historyFailed(err) }
	})
}

// historyFailed says so once, and leaves the file alone from then on.
func (m *model) historyFailed(err error) tea.Cmd {
	if err != nil {
		m.History.Path = ""
		m.cannot("keep the prompt history", err)
	}
	return nil
}

func (m *model) pickPrompt() {
	var choices []choice
	seen := map[string]bool{}
	for _, prompt := range slices.Backward(m.recall.Prompts) {
		if !seen[prompt] {
			seen[prompt] = true
			choices = append(choices, choice{label: prompt, pick: func() tea.Cmd { m.write(prompt); return nil }})
		}
	}
	m.pick("Earlier prompts", choices)
}
