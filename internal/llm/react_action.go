package llm

import (
	"cmp"
	"encoding/json"
	"strings"
)

const finishAction = "finish"

// textAction is one action of a text step.
type textAction struct {
	text         strings.Builder // as written, labels included
	start, input int             // where the text starts after the first label, and after the last
	name         string          // known once the input starts
	hasInput     bool
}

func (a *textAction) body() string      { return a.text.String()[a.start:] }
func (a *textAction) inputText() string { return a.text.String()[a.input:] }

// toolName is the first word of an action, without any marks around it.
func toolName(body string) string {
	name := strings.TrimLeft(body, " \t\r\n*`\"'[")
	if end := strings.IndexFunc(name, isNotForNames); end >= 0 {
		name = name[:end]
	}
	if strings.EqualFold(name, finishAction) || strings.EqualFold(strings.Trim(body, " \t\r\n*`"), "final answer") {
		return finishAction
	}
	return name
}

// parse returns the action's tool and its JSON object, or else whatever stands in the object's place.
func (a *textAction) parse() (name, args string) {
	body := a.body()
	if name = a.name; !a.hasInput {
		name = toolName(body)
	}
	input := strings.TrimSpace(a.inputText())
	brace := strings.IndexByte(body, '{')
	switch {
	case brace < 0 && !a.hasInput:
		return name, ""
	case input == "" || strings.EqualFold(input, "none"):
		if brace < 0 {
			return name, "{}"
		}
	case brace < 0, name == finishAction && a.hasInput && !strings.HasPrefix(strings.TrimLeft(input, "`json \r\n"), "{"):
		return name, input
	}
	// What follows the object is a closing fence or chatter.
	var object json.RawMessage
	err := json.NewDecoder(strings.NewReader(body[brace:])).Decode(&object)
	if !a.hasInput && strings.Trim(body[:brace], "`json \r\n") == "" { // the object holds the name too
		var whole struct {
			Name, Action string
			Arguments    looseString
			Input        looseString `json:"action_input"`
		}
		_ = json.Unmarshal(object, &whole) // a broken one names no tool
		return toolName(cmp.Or(whole.Name, whole.Action)), string(cmp.Or(whole.Arguments, whole.Input, "{}"))
	}
	if err != nil {
		return name, body[brace:]
	}
	return name, string(object)
}
