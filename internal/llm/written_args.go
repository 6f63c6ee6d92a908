package llm

import (
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"rein/internal/lazy"
)

// afterName matches what stands between a tool's name and its arguments in any of the [callForms].
var afterName = lazy.Regexp(`^(?:["'][^<>{]*>|>|:\d+|\s|\(|\[ARGS\]|Action Input:|<` + bars + `[^<>]*(?:begin|sep|constrain|message)` + bars + ">|```|json)*")

// An argumentForm is one way to write an argument in tags. The opening's group is its name, and NAME in the closing is too.
type argumentForm struct {
	opening *regexp.Regexp
	closing string
	padded  bool // the value stands on lines of its own
}

var argumentForms = sync.OnceValue(func() []argumentForm {
	return []argumentForm{
		{regexp.MustCompile(`^\s*<` + tagPrefix + `parameter\s+name=["']([^"']+)["'][^<>]*>`), `</` + tagPrefix + `parameter>`, false},
		{regexp.MustCompile(`^\s*<parameter=([^<>]+)>`), `</parameter>`, true},
		{regexp.MustCompile(`^\s*<arg_key>([^<>]+)</arg_key>\s*<arg_value>`), `</arg_value>`, false},
		{regexp.MustCompile(`^\s*<(\w+)>`), `</NAME>`, true},
	}
})

// writtenArgs reads the arguments that follow a tool's name as a JSON object, and says how much of text they take.
// Unless it can read them all, it returns none and takes all of text.
func writtenArgs(text string, tool Tool) (args string, size int) {
	rest := text[len(afterName().FindString(text)):]
	if strings.HasPrefix(rest, "{") {
		if object, size := leadingJSON(rest); object != "" {
			return object, len(text) - len(rest) + size
		}
		return "", len(text)
	}
	values := map[string]json.RawMessage{}
	for len(values) < maxParts {
		name, value, after, ok := cutArgument(rest)
		if _, repeated := values[name]; !ok || repeated {
			break
		}
		values[name], rest = tool.typed(name, value), after
	}
	if !strings.HasPrefix(strings.TrimSpace(rest), "</") {
		return "", len(text)
	}
	return string(encodedPlainly(values)), len(text) - len(rest)
}

func cutArgument(text string) (name, value, rest string, ok bool) {
	for _, form := range argumentForms() {
		opening := form.opening.FindStringSubmatch(text)
		if opening == nil {
			continue
		}
		name, rest = opening[1], text[len(opening[0]):]
		closing := regexp.MustCompile(strings.Replace(form.closing, "NAME", regexp.QuoteMeta(name), 1)).FindStringIndex(rest)
		if closing == nil {
			break
		}
		if value = rest[:closing[0]]; form.padded {
			value = strings.TrimSuffix(strings.TrimPrefix(value, "\n"), "\n")
		}
		return name, value, rest[closing[1]:], true
	}
	return "", "", "", false
}

// typed is the JSON of a value from between tags. Only the schema says whether 42 is a number or the content of a file.
func (t Tool) typed(name, value string) json.RawMessage {
	var schema struct {
		Properties map[string]struct{ Type looseString }
	}
	_ = json.Unmarshal(t.Schema, &schema) // without one, every value is text
	if kind := string(schema.Properties[name].Type); kind != "" && !strings.Contains(kind, "string") && json.Valid([]byte(value)) {
		return json.RawMessage(value)
	}
	return encodedPlainly(value)
}

// leadingJSON returns the JSON value that text starts with, or "" if that is broken, and how far it has read.
func leadingJSON(text string) (value string, size int) {
	var raw json.RawMessage
	err := json.NewDecoder(strings.NewReader(text)).Decode(&raw)
	if broken, ok := errors.AsType[*json.SyntaxError](err); ok {
		return "", int(broken.Offset) - 1
	} else if err != nil {
		return "", len(text)
	}
	return string(raw), len(raw)
}

// jsonCall is the many ways in which models write a call as one object.
type jsonCall struct {
	Name, Tool, Action looseString
	ToolName           looseString `json:"tool_name"`
	Recipient          looseString `json:"recipient_name"`

	Arguments, Parameters, Args, Input looseString
	ActionInput                        looseString `json:"action_input"`

	Function  json.RawMessage   // the name, or the call once more
	ToolCalls []json.RawMessage `json:"tool_calls"`
	ToolUses  []json.RawMessage `json:"tool_uses"` // GPT's multi_tool_use.parallel

	Description string // makes it a tool's definition
}

// callInJSON returns the call that an object holds. The name is empty if there is none.
func callInJSON(object string) (name, args string) {
	var call jsonCall
	// Two objects may stand around it, as in {"tool_calls": [{"function": {"name": …}}]}.
	for range 3 {
		call = jsonCall{}
		_ = json.Unmarshal([]byte(object), &call) // a field of another type is none of these
		inner := call.Function
		if list := slices.Concat(call.ToolCalls, call.ToolUses); len(list) > 0 {
			inner = list[0]
		}
		if !isSet(inner) || json.Unmarshal(inner, &name) == nil {
			break
		}
		object = string(inner)
	}
	if call.Description != "" && call.Parameters != "" {
		return "", ""
	}
	name = strings.TrimPrefix(cmp.Or(string(cmp.Or(call.Name, call.Tool, call.ToolName, call.Recipient, call.Action)), name), "functions.")
	args = string(cmp.Or(call.Arguments, call.Parameters, call.Args, call.Input, call.ActionInput))
	var beside map[string]json.RawMessage
	if args == "" && call.Tool != "" && json.Unmarshal([]byte(object), &beside) == nil && len(beside) > 1 { // {"tool": "glob", "pattern": "*"}
		delete(beside, "tool")
		args = string(encodedPlainly(beside))
	}
	return name, args
}
