package llm

import (
	"cmp"
	"encoding/json"
	"strings"

	"rein/internal/lazy"
)

// finishAction ends the turn with the answer in its input. It is no tool.
const finishAction = "finish"

// textAction is one action of a text step: what follows "Action:", and what follows "Action Input:".
type textAction struct {
	body, input string
	hasInput    bool
}

// toolName is the first word of an action, without any marks around it: "**read_file** (a.go)" gives read_file.
func toolName(body string) string {
	body = body[:min(len(body), maxOpening)]
	name := strings.TrimLeft(body, " \t\r\n*`\"'[")
	if end := strings.IndexFunc(name, isNotForNames); end >= 0 {
		name = name[:end]
	}
	if strings.EqualFold(name, finishAction) || strings.EqualFold(strings.Trim(body, " \t\r\n*`"), "final answer") {
		return finishAction
	}
	return name
}

// startsWithObject looks past a code fence.
func startsWithObject(text string) bool {
	return strings.HasPrefix(strings.TrimLeft(text, "`json \r\n"), "{")
}

// parse returns the action's tool and its JSON object, or else whatever stands in the object's place.
func (a *textAction) parse() (name, args string) {
	name, args = toolName(a.body), strings.TrimSpace(a.input)
	if strings.EqualFold(args, "none") {
		args = ""
	}
	switch {
	case args == "" && (strings.Contains(a.body, "{") || strings.Contains(a.body, patchBegin)): // Action: read_file({"path": "a"})
		args = a.body
	case args == "" && a.hasInput:
		return name, "{}"
	case name == finishAction && !startsWithObject(args): // the answer as bare text
		return name, args
	}
	before, _, braced := strings.Cut(args, "{")
	if !braced || strings.Contains(before, patchBegin) { // a brace in a patch opens no object
		return name, args
	}
	args = args[len(before):]
	object, _ := leadingJSON(args)               // what follows it is a closing fence or chatter
	if !a.hasInput && startsWithObject(a.body) { // Action: {"action": "read_file", "action_input": {…}}
		name, args = callInJSON(object)
		return toolName(name), cmp.Or(args, "{}")
	}
	return name, cmp.Or(object, args)
}

// answerIn is the answer in the whole input of the action finish, or "".
func answerIn(args string) string {
	if !strings.HasPrefix(args, "{") {
		return args
	}
	var input struct{ Answer looseString }
	_ = json.Unmarshal([]byte(args), &input) // a broken one holds none
	return string(input.Answer)
}

var (
	answerOpening = lazy.Regexp("^\\s*(```\\w*\\s*)?" + `\{\s*"answer"\s*:\s*"`)
	// settledText matches the inside of a JSON string, up to a quote or an escape that is not yet complete.
	settledText = lazy.Regexp(`^(?i:[^"\\]|(?-i:\\[^u])|\\ud[89ab]\w\w\\ud[c-f]\w\w|\\u(?:[0-9a-cef]\w|d[0-7])\w\w)*`)
	anyEscape   = lazy.Regexp(`(?:\\u[[:xdigit:]]{4})+|\\["\\/bfnrt]`)
)

// answerReader reads the text in {"answer": "…"} as it grows. Since nothing runs on it, it also takes
// what JSON does not: real line breaks, bare quotes, unknown escapes and a missing end.
type answerReader struct {
	at     int  // how far the input has been read; zero until the text has opened
	inText bool // no quote has come since
}

// read returns what is new in the input, up to the first quote, which may be the end.
func (r *answerReader) read(input string) string {
	if r.at == 0 {
		if r.at = len(answerOpening().FindString(input[:min(len(input), maxHeld)])); r.at == 0 {
			return ""
		}
	}
	text := settledText().FindString(input[r.at:])
	r.at += len(text)
	r.inText = !strings.HasPrefix(input[r.at:], `"`)
	return anyEscape().ReplaceAllStringFunc(text, unescape)
}

// rest returns what read has held back of the complete input.
func (r *answerReader) rest(input string) string {
	held := input[r.at:]
	if object, _ := leadingJSON(`{"":"` + held); object != "" && !r.inText { // the quote did end the text
		return ""
	}
	if end := strings.LastIndexByte(held, '"'); end >= 0 && strings.Trim(held[end+1:], ",}` \r\n") == "" {
		held = held[:end]
	}
	return anyEscape().ReplaceAllStringFunc(held, unescape)
}
