package ui

import (
	"slices"
	"strings"
)

// insteadOf says what to do in place of a command that people know from other assistants, or "" if there is nothing.
func insteadOf(name string) string {
	for _, habit := range []struct{ names, way string }{
		{"exit", "use /quit"},
		{"reset", "use /new"},
		{"continue sessions history", "use /resume"},
		{"checkpoint", "use /rewind"},
		{"usage stats", "/status shows the tokens and the cost"},
		{"sandbox debug-config", "use /status, or run `rein doctor`"},
		{"doctor", "run `rein doctor` in a shell"},
		{"login logout", "run `rein setup` in a shell to change the key"},
		{"config settings", "edit config.toml; `rein doctor` says where it is"},
		{"approvals", "use /approve for the mode, /permissions for rules"},
		{"allowed-tools", "use /permissions"},
		{"effort", "use /reasoning"},
		{"side", "use /btw"},
		{"code-review security-review", "use /review"},
		{"todos", "use /checklist"},
		{"tasks bashes ps", "use /jobs"},
		{"memory memories", "edit AGENTS.md, which /init drafts"},
		{"mention", "type @ and a path"},
		{"add-dir", "a read(…) rule opens another folder for reading"},
		{"agents agent", "ask the model to delegate; see [subagent] in config.toml"},
		{"skills", "type / to list the skills with the commands"},
		{"keybindings keymap terminal-setup vim", "/help lists the keys"},
		{"theme", "rein follows the terminal's colours"},
	} {
		if slices.Contains(strings.Fields(habit.names), strings.ToLower(name)) {
			return habit.way
		}
	}
	return ""
}
