package ui

import (
	"cmp"
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"rein/agent"
	"rein/ui/theme"
)

// share is one part of the context's bar.
type share struct {
	name   string
	tokens int
	cell   string
}

func showContext(e *env, _ string) tea.Cmd {
	return e.inOrder(func() then {
		use := e.Agent.ContextUse(e.ctx)
		return e.showSheet("Context", func() []part { return contextPage(e.Theme, use) })
	})
}

func contextPage(th *theme.Theme, f agent.ContextUse) []part {
	cell := func(style theme.Style, sign string) string {
		if th.Colorless {
			return sign
		}
		return style.Render("█")
	}
	all := []share{
		{"System prompt", f.System, cell(th.Thought, "S")},
		{"Instructions", f.Instructions, cell(th.Good, "I")},
		{"Tools", f.Tools, cell(th.Accent, "T")},
		{"MCP tools", f.ServerTools, cell(th.Bad, "P")},
		{"Messages", f.Messages, cell(th.Warn, "M")},
		{"Tool output", f.Output, cell(th.Observation, "O")},
	}
	whole, heading := max(f.Window, f.Total(), 1), "About "+short(f.Total())+" tokens; the model's window is not known"
	if f.Window > 0 {
		all = append(all, share{"Free", whole - f.Total(), th.Border.Render("░")})
		heading = fmt.Sprintf("About %s of %s tokens (%s)", short(f.Total()), short(f.Window), percent(f.Total(), f.Window))
	}
	parts := []part{prose(heading), drawn(func(width int) []string { return []string{bar(all, whole, width), ""} })}
	for _, s := range all {
		parts = append(parts, prose(fmt.Sprintf("%s %-14s%6s%s", s.cell, s.name, short(s.tokens), th.Muted.Render(fmt.Sprintf("%6s", percent(s.tokens, whole))))))
	}
	return append(parts, prose(""), prose(th.Muted.Render("rein shortens the history at about "+short(f.Full)+". /compact does it now.")))
}

// bar gives each share that holds anything at least a cell. The largest makes up the width.
func bar(all []share, whole, width int) string {
	cells, largest, spare := make([]int, len(all)), 0, width
	for i, s := range all {
		cells[i] = cmp.Or(s.tokens*width/whole, min(s.tokens, 1))
		if spare -= cells[i]; s.tokens > all[largest].tokens {
			largest = i
		}
	}
	cells[largest] = max(cells[largest]+spare, 0)
	var drawn strings.Builder
	for i, s := range all {
		drawn.WriteString(strings.Repeat(s.cell, cells[i]))
	}
	return theme.Cut(drawn.String(), width)
}

func percent(part, whole int) string {
	if part > 0 && 100*part < whole {
		return "<1%"
	}
	return fmt.Sprintf("%d%%", (100*part+whole/2)/whole)
}
