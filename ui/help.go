package ui

import (
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"rein/ui/keys"
	"rein/ui/theme"
)

// welcome is the empty screen, which teaches the first things to try.
func (m *model) welcome(width int) []string {
	if m.timeline.Begun || m.replay() {
		return nil
	}
	th := m.theme
	lines := []string{""}
	if m.height >= 22 {
		lines = append(lines, th.Accent.Render("┏━┓┏━╸╻┏┓╻"), th.Accent.Render("┣┳┛┣╸ ┃┃┗┫"), th.Accent.Render("╹┗╸┗━╸╹╹ ╹"))
	}
	lines = append(lines, theme.Wrap(th.Bold.Render("See every step. Approve every change. Undo anything."), width)...)
	lines = append(lines, "")
	tips := [][2]string{
		{"Enter", "Ask in your own words; @ attaches a file"},
		{"Shift+Tab", "Plan first: nothing changes until you approve"},
		{"/undo", "Take back a turn, even what a command did"},
	}
	if m.Suggestion != "" {
		tips[0][1] = "Send the suggested prompt below"
	}
	for _, tip := range tips {
		lines = append(lines, hang(theme.Fit(th.Accent.Render(tip[0]), 11), theme.Wrap(th.Muted.Render(tip[1]), width-11))...)
	}
	return lines
}

// showHelp lists the keys, those of the pane in use first, and the commands.
func (m *model) showHelp(string) tea.Cmd {
	const keyWidth = 22
	var parts []part
	heading := func(title string) {
		if len(parts) > 0 {
			parts = append(parts, prose(""))
		}
		parts = append(parts, prose(m.theme.Bold.Render(title)))
	}
	row := func(key, does string) {
		parts = append(parts, func(width int) []string {
			return hang(theme.Fit(m.theme.Accent.Render(key), keyWidth), theme.Wrap(does, width-keyWidth))
		})
	}
	current := m.scopes()[0]
	for _, first := range []bool{true, false} {
		var scope keys.Scope
		for _, binding := range keys.Table {
			if (binding.Scope == current) != first {
				continue
			}
			if binding.Scope != scope {
				scope = binding.Scope
				heading(string(scope))
			}
			row(strings.Join(binding.Labels(), ", "), binding.Does)
		}
	}
	heading("Commands")
	for _, command := range commands() {
		row(fmt.Sprintf("/%s %s", command.name, command.argument), command.does)
	}
	m.openPage("Help", parts)
	return nil
}
