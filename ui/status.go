package ui

import (
	"cmp"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"rein/agent"
	"rein/approval"
	"rein/internal/words"
	"rein/tools/mcp"
	"rein/ui/layout"
	"rein/ui/theme"
)

// fact is a row of /status. Each of its texts starts a line.
type fact struct {
	label string
	texts []string
}

func showStatus(e *env, _ string) tea.Cmd {
	return e.inOrder(func() then {
		id, _ := e.Agent.Conversation()
		title, protection, spending := e.Agent.Title(), e.Protection(), e.Agent.Spending()
		address, branch, servers := e.Host.Address(), e.Host.Branch(), e.Host.MCP().Status()
		return func() tea.Cmd {
			facts := []fact{
				{"Conversation", []string{dotted(title, cmp.Or(id, "nothing said yet"))}},
				{"Folder", []string{dotted(e.Folder, branch)}},
				{"Model", []string{dotted(e.Model, e.effort())}},
				{"URL", []string{address}},
				{"Mode", []string{e.modeInWords()}},
				{"Seal", []string{onOrWhyNot(protection.Seal)}},
				{"Sandbox", []string{onOrWhyNot(protection.Sandbox)}},
				{"Instructions", e.Instructions},
				{"MCP servers", serverLines(servers)},
				{"Cost", costLines(spending)},
			}
			return e.showSheet("Status", func() []part { return factRows(e.Theme, facts) })()
		}
	})
}

func factRows(th *theme.Theme, facts []fact) (parts []part) {
	const labelWidth = 14
	for _, f := range facts {
		parts = append(parts, drawn(func(width int) []string {
			var lines []string
			for _, text := range f.texts {
				lines = append(lines, theme.Wrap(oneLine(text), width-labelWidth)...)
			}
			if strings.Join(lines, "") == "" {
				lines = []string{th.Muted.Render("none")}
			}
			return layout.Hang(theme.Fit(th.Muted.Render(f.label), labelWidth), lines)
		}))
	}
	return parts
}

// dotted joins the texts that are not empty, with no style.
func dotted(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), layout.Dot)
}

func (e *env) effort() string {
	if effort := e.Host.Reasoning(); effort != "" {
		return "reasoning " + effort
	}
	return ""
}

func (e *env) modeInWords() string {
	mode := e.Host.Mode()
	facts := []string{string(mode) + ": " + mode.About()}
	if mode == approval.ModeAsk && e.Agent.AcceptsEdits() {
		facts = append(facts, "this turn's edits are accepted")
	}
	if e.timeline.Plan.Planning {
		facts = append(facts, "plan mode")
	}
	return dotted(facts...)
}

func onOrWhyNot(err error) string {
	if err != nil {
		return "off: " + err.Error()
	}
	return "on"
}

func serverLines(servers []mcp.Status) (lines []string) {
	for _, server := range servers {
		lines = append(lines, server.Name+": "+serverState(server))
	}
	return lines
}

func serverState(server mcp.Status) string {
	if server.NeedsSignIn {
		return "needs a sign-in"
	}
	return dotted(string(server.State), words.Count(len(server.Tools), "tool"))
}

// costLines has a line for each model and, if there are several, one for their sum.
func costLines(spending []agent.Spending) (lines []string) {
	line := func(name string, used agent.Usage) string {
		return name + ": " + dotted(cmp.Or(cost(used), noCost(used)), tokensIn(used), "out "+counted(used.Output, used))
	}
	var sum agent.Usage
	for _, s := range spending {
		lines = append(lines, line(cmp.Or(s.Model, "model not recorded"), s.Usage))
		sum.Input, sum.Cached, sum.Output, sum.Cost = sum.Input+s.Input, sum.Cached+s.Cached, sum.Output+s.Output, sum.Cost+s.Cost
		sum.Unpriced, sum.Estimated = sum.Unpriced || s.Unpriced, sum.Estimated || s.Estimated
	}
	if len(lines) > 1 {
		lines = append(lines, line("in all", sum))
	}
	return lines
}

func noCost(used agent.Usage) string {
	if used.Unpriced {
		return "price unknown"
	}
	return "$0"
}
