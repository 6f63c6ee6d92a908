package hooks

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"rein/internal/config"
	"rein/internal/secret"
	"rein/tools"
	"rein/tools/arguments"
)

// Session says which conversation a hook runs for.
type Session struct {
	ID         string `json:"session_id"`
	Transcript string `json:"transcript_path"`
	Mode       string `json:"permission_mode"`
}

// Input is the object that a hook reads on stdin. The runner fills in the first three fields.
type Input struct {
	Session
	Event config.HookEvent `json:"hook_event_name"`
	Cwd   string           `json:"cwd"`

	Source string `json:"source,omitempty"` // SessionStart
	Prompt string `json:"prompt,omitempty"` // UserPromptSubmit

	Tool      string    `json:"tool_name,omitempty"`
	CallID    string    `json:"tool_use_id,omitempty"`
	Arguments object    `json:"tool_input,omitzero"`
	Response  *Response `json:"tool_response,omitempty"` // PostToolUse

	SentBack *bool  `json:"stop_hook_active,omitempty"` // Stop
	Answer   string `json:"last_assistant_message,omitempty"`

	Message string `json:"message,omitempty"` // Notification
	Type    string `json:"notification_type,omitempty"`

	File string `json:"-"` // the real path that a call works on
}

// Response is what came of a call.
type Response struct {
	Success bool   `json:"success"`
	Output  string `json:"output"`
	Stdout  string `json:"stdout,omitempty"`   // a command's Output again, where scripts look for it
	File    string `json:"filePath,omitempty"` // likewise
}

// object is JSON of any shape, as a server's tool may take.
type object = map[string]any

func parseObject(text []byte) object {
	parsed := object{}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if decoder.Decode(&parsed) != nil || parsed == nil {
		return object{}
	}
	return parsed
}

// matches tries a matcher on the tool's names, the source or the type. It means nothing to the other events.
func (in Input) matches(matcher *regexp.Regexp) bool {
	subject := in.Tool + in.Source + in.Type // an event has at most one
	return matcher == nil || subject == "" || slices.ContainsFunc(append(otherNames(in.Tool), subject), func(name string) bool {
		return matcher.MatchString(name) || matcher.MatchString(strings.ToLower(name))
	})
}

// Unmatched warns of each hook on calls whose matcher fits no tool, since such a guard would silently guard nothing.
// The tools of servers are not known yet, so a matcher that says "mcp" is believed.
func Unmatched(hooks []config.Hook, known func() tools.Registry) (warnings []string) {
	for _, hook := range hooks {
		onCalls := hook.Event == config.PreToolUse || hook.Event == config.PostToolUse
		if !onCalls || hook.Matcher == nil || strings.Contains(hook.Matcher.String(), "mcp") {
			continue
		}
		if !slices.ContainsFunc(known(), func(tool tools.Tool) bool { return Input{Tool: tool.Name}.matches(hook.Matcher) }) {
			warnings = append(warnings, fmt.Sprintf("The matcher `%s` of a %s hook fits no built-in tool. "+
				"It sees only a name, such as run_cmd, edit_file or mcp__SERVER__TOOL.", hook.Matcher, hook.Event))
		}
	}
	return warnings
}

// encode returns the line that a hook reads, with its secrets masked. A script that greps it for && finds that.
func (in Input) encode(secrets *secret.Keeper) []byte {
	masked := secret.MaskJSON(parseObject(arguments.Encode(in)), secrets.Mask)
	return append(arguments.Encode(masked), '\n')
}
