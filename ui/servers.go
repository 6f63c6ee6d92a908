package ui

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"rein/internal/words"
	"rein/tools/mcp"
	"rein/ui/layout"
	"rein/ui/theme"
)

func (m *model) pickServer(string) tea.Cmd {
	return m.inOrder(func() then {
		servers := m.Host.Servers()
		if len(servers) == 0 {
			return m.told("No MCP server is set up. Add one under [mcp.NAME] in config.toml, or in .mcp.json.")
		}
		var choices []choice
		for _, server := range servers {
			state := string(server.State) + layout.Dot + words.Count(len(server.Tools), "tool")
			choices = append(choices,
				choice{label: server.Name, aside: state, more: server.Tools, pick: func() tea.Cmd { return m.showServer(server) }},
				choice{label: "↻ reconnect " + server.Name, pick: func() tea.Cmd { return m.reconnect(server.Name) }})
		}
		return func() tea.Cmd { m.pick("MCP servers", choices); return nil }
	})
}

func (m *model) showServer(server mcp.Status) tea.Cmd {
	text := strings.TrimSpace(server.Problem + "\n\n" + strings.Join(server.Tools, "\n"))
	m.openPage(server.Name+": "+string(server.State), func() []part { return paragraphs(text, theme.Wrap) })
	return nil
}

func (m *model) reconnect(server string) tea.Cmd {
	return tea.Batch(m.flash("Connecting to "+server+"…"), func() tea.Msg {
		if err := m.Host.Reconnect(m.ctx, server); err != nil {
			return m.failed("connect to "+server, err)
		}
		return m.told("Connected to " + server + ".")
	})
}
