package ui

import tea "charm.land/bubbletea/v2"

// open goes on with a saved conversation, or with no id starts a new one.
func (m *model) open(id string) tea.Cmd {
	return m.inOrder(func() then { return m.failed("open the conversation", m.Agent.Open(id)) })
}

func (m *model) resume(id string) tea.Cmd {
	if id != "" {
		return m.open(id)
	}
	current := m.timeline.ID
	return m.inOrder(func() then {
		saved, err := m.Host.Conversations()
		if err != nil {
			return m.failed("list the conversations", err)
		}
		var choices []choice
		for _, c := range saved {
			if c.ID != current {
				choices = append(choices, choice{
					label: c.Title, aside: c.Updated.Local().Format("2006-01-02 15:04"), more: []string{c.ID},
					pick: func() tea.Cmd { return m.open(c.ID) },
				})
			}
		}
		if len(choices) == 0 {
			return m.told("This folder has no other conversation.")
		}
		return func() tea.Cmd { m.pick("Resume a conversation", choices); return nil }
	})
}

func (m *model) export(path string) tea.Cmd {
	return m.inOrder(func() then {
		written, err := m.Host.Export(path)
		if err != nil {
			return m.failed("export", err)
		}
		return m.told("Exported to " + written)
	})
}
