package ui

import (
	tea "charm.land/bubbletea/v2"

	"rein/ui/layout"
)

// pickLanguageServer starts the one that is named, or else lists all, to turn one on or off.
func pickLanguageServer(e *env, name string) tea.Cmd {
	if name != "" {
		return turnLanguageServer(e, name, true)
	}
	return e.inOrder(func() then {
		var choices []choice
		for _, server := range e.Host.LanguageServers() {
			label := "Turn on "
			if server.On {
				label = "Turn off "
			}
			pick := func() tea.Cmd { return turnLanguageServer(e, server.Name, !server.On) }
			choices = append(choices, choice{label: label + server.Name, aside: server.State + layout.Dot + server.Command, pick: pick})
		}
		const none = "No language server was found on PATH. Install one, such as gopls, or add one under [lsp.NAME] in config.toml."
		return e.showList("Language servers, which may run this project's code", choices, none)
	})
}

func turnLanguageServer(e *env, name string, on bool) tea.Cmd {
	done := name + " is off in this workspace."
	if on {
		done = name + " is on in this workspace."
	}
	return e.inOrder(func() then {
		return e.reported("switch the language server", e.Host.TurnLanguageServer(name, on), done)
	})
}
