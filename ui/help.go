package ui

import (
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"rein/agent/knowledge"
	"rein/ui/keys"
	"rein/ui/layout"
	"rein/ui/theme"
)

// showHelp lists the keys, those of the pane in use first, and the commands.
func showHelp(e *env, _ string) tea.Cmd {
	current := e.focus.active().scopes()[0]
	return e.focus.open(newPager(e, "Help", func() []part { return help(e.Theme, current, e.customCommands()) }))
}

func help(th *theme.Theme, current keys.Scope, custom knowledge.Commands) (parts []part) {
	const keyWidth = 22
	heading := func(title string) {
		if len(parts) > 0 {
			parts = append(parts, prose(""))
		}
		parts = append(parts, prose(th.Bold.Render(title)))
	}
	row := func(key, does string) {
		if theme.Width(key) >= keyWidth { // it gets a line of its own
			parts, key = append(parts, prose(th.Accent.Render(key))), ""
		}
		parts = append(parts, drawn(func(width int) []string {
			return layout.Hang(theme.Fit(th.Accent.Render(key), keyWidth), theme.Wrap(does, width-keyWidth))
		}))
	}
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
		row(fmt.Sprintf("/%s %s", command.Name, command.Argument), command.Does)
	}
	if len(custom) > 0 {
		heading("Your commands")
	}
	for _, command := range custom {
		row(oneLine("/"+command.Name+" "+command.Hint), oneLine(command.Description))
	}
	return parts
}
