package transcript

import (
	"fmt"
	"strings"

	"rein/agent"
	"rein/approval"
	"rein/internal/safetext"
)

// toolOf names an action's tool, and says if it runs in the seal.
func toolOf(action *agent.Action) string {
	if action.Sealed {
		return action.Tool + " (sealed)"
	}
	return action.Tool
}

// rejudged reports whether an action only repeats a sealed command, with the verdict on what it changed.
func rejudged(event agent.Event) bool {
	return event.Kind == agent.Acted && event.Action.Sealed && event.Action.Verdict != approval.Allow
}

// call writes an action for a person: the tool and its target, then each other argument, with text as text and not as JSON.
func call(action *agent.Action) string {
	text, tool := toolOf(action), toolOf(action)
	arguments, ok := action.Arguments()
	if !ok {
		return safetext.Visible(text + " " + action.Args)
	}
	var rest strings.Builder
	for _, argument := range arguments {
		switch name, value := argument.Name, argument.Text; {
		case strings.Contains(value, "\n"):
			fmt.Fprintf(&rest, "\n%s:\n  %s", name, strings.ReplaceAll(strings.TrimSuffix(value, "\n"), "\n", "\n  "))
		case value != "" && value == action.Title && text == tool:
			text += " " + value
		default:
			fmt.Fprintf(&rest, "\n%s: %s", name, value)
		}
	}
	return safetext.Visible(text + rest.String())
}
