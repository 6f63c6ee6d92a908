package transcript

import (
	"fmt"
	"strings"

	"rein/agent"
	"rein/internal/safetext"
)

// call writes an action for a person: the tool and its target, then each other argument, with text as text and not as JSON.
func call(action *agent.Action) string {
	text := action.Tool
	arguments, ok := action.Arguments()
	if !ok {
		return safetext.Visible(text + " " + action.Args)
	}
	var rest strings.Builder
	for _, argument := range arguments {
		switch name, value := argument.Name, argument.Text; {
		case strings.Contains(value, "\n"):
			fmt.Fprintf(&rest, "\n%s:\n  %s", name, strings.ReplaceAll(strings.TrimSuffix(value, "\n"), "\n", "\n  "))
		case value != "" && value == action.Title && text == action.Tool:
			text += " " + value
		default:
			fmt.Fprintf(&rest, "\n%s: %s", name, value)
		}
	}
	return safetext.Visible(text + rest.String())
}
