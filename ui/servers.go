package ui

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"rein/tools/mcp"
	"rein/ui/theme"
)

func pickServer(e *env, _ string) tea.Cmd {
	return e.inOrder(func() then {
		servers := e.Host.Servers()
		if len(servers) == 0 {
			return e.told("No MCP server is set up. Add one under [mcp.NAME] in config.toml, or in .mcp.json.")
		}
		var choices []choice
		for _, server := range servers {
			choices = append(choices,
				choice{label: server.Name, aside: serverState(server), more: server.Tools, pick: func() tea.Cmd { return showServer(e, server) }},
				choice{label: "↻ reconnect " + server.Name, pick: func() tea.Cmd { return reconnect(e, server.Name) }})
		}
		return func() tea.Cmd { return newPicker(e, "MCP servers", choices).open() }
	})
}

func showServer(e *env, server mcp.Status) tea.Cmd {
	text := strings.TrimSpace(server.Problem + "\n\n" + strings.Join(server.Tools, "\n"))
	return e.focus.open(newPager(e, server.Name+": "+string(server.State), func() []part { return paragraphs(text, theme.Wrap) }))
}

func reconnect(e *env, server string) tea.Cmd {
	return tea.Batch(e.footer.flash("Connecting to "+server+"…"), func() tea.Msg {
		if err := e.Host.Reconnect(e.ctx, server); err != nil {
			return e.failed("connect to "+server, err)
		}
		return e.told("Connected to " + server + ".")
	})
}
