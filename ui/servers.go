package ui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"rein/agent/knowledge"
	"rein/tools/mcp"
	"rein/ui/theme"
)

func pickServer(e *env, _ string) tea.Cmd {
	return e.inOrder(func() then {
		var choices []choice
		for _, server := range e.Host.MCP().Status() {
			choices = append(choices,
				choice{label: server.Name, aside: serverState(server), more: server.Tools, pick: func() tea.Cmd { return showServer(e, server) }},
				choice{label: "↻ reconnect " + server.Name, pick: func() tea.Cmd { return reconnect(e, server.Name) }})
			if server.CanSignIn {
				choices = append(choices, choice{label: "→ sign in to " + server.Name, pick: func() tea.Cmd { return signIn(e, server.Name) }})
			}
			if server.SignedIn {
				choices = append(choices, choice{label: "← sign out of " + server.Name, pick: func() tea.Cmd { return signOut(e, server.Name) }})
			}
		}
		return e.showList("MCP servers", choices, "No MCP server is in use. Add one with `rein mcp add`, or in .mcp.json.")
	})
}

func showServer(e *env, server mcp.Status) tea.Cmd {
	text := strings.TrimSpace(server.Problem + "\n\n" + strings.Join(server.Tools, "\n"))
	return e.focus.open(newPager(e, server.Name+": "+string(server.State), func() []part { return paragraphs(text, theme.Wrap) }))
}

func reconnect(e *env, server string) tea.Cmd {
	return tea.Batch(e.footer.flash("Connecting to "+server+"…"), func() tea.Msg {
		return e.reported("connect to "+server, e.Host.MCP().Reconnect(e.ctx, server), "Connected to "+server+".")
	})
}

// signIn goes on in the background, so the user can work while the browser is open.
func signIn(e *env, server string) tea.Cmd {
	pages := make(chan string, 1)
	show := func() tea.Msg {
		page, ok := <-pages
		if !ok {
			return nil
		}
		return then(func() tea.Cmd {
			e.chat.tell("Sign in to " + server + " in the browser. If none opens, open this address, which is also on the clipboard:\n" + page)
			return tea.SetClipboard(page)
		})
	}
	return tea.Batch(e.footer.flash("Signing in to "+server+"…"), show, func() tea.Msg {
		defer close(pages)
		if err := e.Host.SignIn(e.ctx, server, func(page string) { pages <- page }); err != nil {
			return e.failed("sign in to "+server, err)
		}
		return then(func() tea.Cmd { return reconnect(e, server) })
	})
}

func signOut(e *env, server string) tea.Cmd {
	return func() tea.Msg {
		return e.reported("sign out of "+server, e.Host.SignOut(server), "Signed out of "+server+".")
	}
}

// customCommands are the user's and the project's, and then the servers' prompts.
func (e *env) customCommands() knowledge.Commands {
	if e.replay() {
		return nil
	}
	return slices.Concat(e.Commands, e.Host.ServerCommands())
}
