package transcript

import (
	"encoding/json"
	"fmt"
	"strings"

	"rein/agent"
	"rein/internal/safetext"
)

// call writes an action for a person: the tool and its target, then each other argument, with text as text and not as JSON.
func call(action *agent.Action) string {
	text := action.Tool
	arguments := json.NewDecoder(strings.NewReader(action.Args))
	if start, _ := arguments.Token(); start != json.Delim('{') || !json.Valid([]byte(action.Args)) {
		return safetext.Visible(text + " " + action.Args)
	}
	var rest strings.Builder
	for arguments.More() { // valid JSON gives no error
		name, _ := arguments.Token()
		var raw json.RawMessage
		_ = arguments.Decode(&raw)
		value := string(raw)
		_ = json.Unmarshal(raw, &value) // anything but a string stays JSON
		switch {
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
