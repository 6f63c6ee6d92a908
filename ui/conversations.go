package ui

import tea "charm.land/bubbletea/v2"

// openConversation goes on with a saved conversation, or with no id starts a new one.
func openConversation(e *env, id string) tea.Cmd {
	return openWith(e, e.Agent.Open, id)
}

func openWith(e *env, open func(id string) error, id string) tea.Cmd {
	return e.inOrder(func() then { return e.failed("open the conversation", open(id)) })
}

func resume(e *env, id string) tea.Cmd {
	if id != "" {
		return openConversation(e, id)
	}
	return pickConversation(e, e.Agent.Open)
}

func pickConversation(e *env, open func(id string) error) tea.Cmd {
	current := e.timeline.ID
	return e.inOrder(func() then {
		saved, err := e.Host.Conversations()
		if err != nil {
			return e.failed("list the conversations", err)
		}
		var choices []choice
		for _, c := range saved {
			if c.ID != current {
				choices = append(choices, choice{
					label: c.Title, aside: c.Updated.Local().Format("2006-01-02 15:04"), more: []string{c.ID},
					pick: func() tea.Cmd { return openWith(e, open, c.ID) },
				})
			}
		}
		return e.showList("Resume a conversation", choices, "This folder has no other conversation.")
	})
}

func rename(e *env, title string) tea.Cmd {
	if title == "" {
		return e.footer.flash("Give the title too, as in /rename Parser bug")
	}
	return e.inOrder(func() then {
		err := e.Agent.Rename(title)
		return e.reported("rename the conversation", err, "The conversation is now called: "+e.Agent.Title())
	})
}

func export(e *env, path string) tea.Cmd {
	return e.inOrder(func() then {
		written, err := e.Host.Export(path)
		return e.reported("export", err, "Exported to "+written)
	})
}
