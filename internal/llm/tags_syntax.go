package llm

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Qwen and Hermes models write a call as
//
//	<tool_call>{"name": "read_file", "arguments": {"path": "a"}}</tool_call>
//
// and Qwen3-Coder as follows, often without the first tag:
//
//	<tool_call><function=read_file><parameter=path>a</parameter></function></tool_call>
const (
	callTag, callEnd           = "<tool_call>", "</tool_call>"
	functionTag, functionEnd   = "<function=", "</function>"
	parameterTag, parameterEnd = "<parameter=", "</parameter>"
	responseTag                = "<tool_response>"

	// maxHead is how far into a call its name is looked for.
	maxHead = 200
)

// writtenCall is a call that was written between tags.
type writtenCall struct {
	source            string // as written, tags included
	name, args, fault string
}

func skipSpace(text string) string { return strings.TrimLeft(text, " \t\r\n") }

// opensCall reports whether text starts with a call. With maybe, more text could change that.
func opensCall(text string) (opens, maybe bool) {
	if !strings.HasPrefix(text, "<") {
		return false, false
	}
	text = text[:min(len(text), maxHeld)]
	body := skipSpace(strings.TrimPrefix(text, callTag))
	opens = strings.HasPrefix(body, "{") || strings.HasPrefix(body, functionTag)
	return opens, len(text) < maxHeld && (strings.HasPrefix(callTag, text) || strings.HasPrefix(functionTag, body))
}

var namePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:"name"\s*:\s*"|<function=)([\w.-]+)[">]`)
})

// writtenName finds the tool's name in a call that is broken or not yet complete.
func writtenName(text string) string {
	if match := namePattern().FindStringSubmatch(text[:min(len(text), maxHead)]); match != nil {
		return match[1]
	}
	return ""
}

// cutWrittenCalls reads the calls that text starts with. A model that is stopped at a closing tag may never write it.
func cutWrittenCalls(text string, tools []Tool) (calls []writtenCall, rest string) {
	for {
		if opens, _ := opensCall(text); !opens {
			return calls, text
		}
		var call writtenCall
		var ok bool
		if body := skipSpace(strings.TrimPrefix(text, callTag)); body[0] == '{' {
			call, rest, ok = cutJSONCall(body)
		} else {
			call, rest, ok = cutFunctionCall(body, tools)
		}
		if !ok {
			return calls, text
		}
		call.source = text[:len(text)-len(rest)]
		calls = append(calls, call)
		text = skipSpace(strings.TrimPrefix(skipSpace(rest), callEnd))
	}
}

func cutJSONCall(text string) (call writtenCall, rest string, ok bool) {
	var object struct {
		Name                  string
		Arguments, Parameters looseString
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	err := decoder.Decode(&object)
	if rest = text[decoder.InputOffset():]; err == nil && !strings.HasPrefix(skipSpace(rest), "}") {
		return writtenCall{name: object.Name, args: string(cmp.Or(object.Arguments, object.Parameters))}, rest, true
	}
	body, rest, closed := strings.Cut(text, callEnd)
	call = writtenCall{name: writtenName(body), fault: "The call is not valid JSON, so it did not run. Call again with valid JSON."}
	return call, rest, closed || errors.Is(err, io.ErrUnexpectedEOF) || strings.HasSuffix(strings.TrimSpace(body), "}")
}

func cutFunctionCall(text string, tools []Tool) (call writtenCall, rest string, ok bool) {
	call.name, rest, _ = strings.Cut(strings.TrimPrefix(text, functionTag), ">")
	if !isPlain(call.name, MaxName) {
		return call, "", false
	}
	types := argumentTypes(tools, call.name)
	args := map[string]json.RawMessage{}
	for {
		rest = skipSpace(rest)
		if after, ended := strings.CutPrefix(rest, functionEnd); ended {
			call.args = string(encoded(args))
			return call, after, true
		}
		parameter, isParameter := strings.CutPrefix(rest, parameterTag)
		parameter, after, closed := strings.Cut(parameter, parameterEnd)
		if !isParameter || !closed {
			call.fault = "A tag of the call is not closed, so the call did not run. Call again."
			_, after, _ = strings.Cut(rest, functionEnd)
			return call, after, isParameter || len(args) > 0
		}
		name, value, _ := strings.Cut(parameter, ">")
		// The tags stand on lines of their own, and any further white space is part of the value.
		args[name] = parameterJSON(strings.TrimSuffix(strings.TrimPrefix(value, "\n"), "\n"), types[name].Type)
		rest = after
	}
}

type argumentType struct{ Type looseString } // a name, or the JSON of a list of names

func argumentTypes(tools []Tool, name string) map[string]argumentType {
	var schema struct{ Properties map[string]argumentType }
	if at := slices.IndexFunc(tools, func(tool Tool) bool { return tool.Name == name }); at >= 0 {
		_ = json.Unmarshal(tools[at].Schema, &schema) // a value of unknown type is read as it looks
	}
	return schema.Properties
}

// parameterJSON gives a value the type that the schema asks for, since a string is written without quotes.
func parameterJSON(value string, kind looseString) json.RawMessage {
	switch {
	case strings.Contains(string(kind), "string"):
	case value == "True" || value == "False": // as Python writes them
		return json.RawMessage(strings.ToLower(value))
	case json.Valid([]byte(value)):
		return json.RawMessage(value)
	}
	return encoded(value)
}
