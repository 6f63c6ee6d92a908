package llm

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rein/internal/lazy"
)

// draftCall is a call in progress.
type draftCall struct {
	id, name string
	index    int // its number in a Chat Completions stream
	args     strings.Builder
	fault    string
	extra    json.RawMessage // Gemini's signature
	sorted   string          // caches canonical
}

// withoutRepeats drops each call that only announces an earlier one again, so that none runs twice.
// Some servers give all their calls one id, so the tool and the arguments must agree too, as far as both have them.
// Without an id, only the very same call straight after itself is a repeat.
func withoutRepeats(calls []*draftCall) []*draftCall {
	var kept []*draftCall
	for _, call := range calls {
		at := slices.IndexFunc(kept, func(earlier *draftCall) bool {
			switch {
			case call.name != earlier.name:
				return false
			case call.id == "" || earlier.id == "":
				return earlier == kept[len(kept)-1] && call.canonical() == earlier.canonical()
			}
			return call.id == earlier.id && (call.isStartOf(earlier) || earlier.isStartOf(call))
		})
		if at < 0 {
			kept = append(kept, call)
		} else if !call.isStartOf(kept[at]) {
			kept[at] = call
		}
	}
	return kept
}

// isStartOf reports whether the call's arguments are those of another, or their start.
func (c *draftCall) isStartOf(other *draftCall) bool {
	return strings.HasPrefix(other.args.String(), c.args.String()) || c.canonical() == other.canonical()
}

// canonical is the arguments without the spaces and the order that a relay changes when it encodes them anew.
func (c *draftCall) canonical() string {
	if c.sorted == "" {
		c.sorted = c.args.String()
		decoder := json.NewDecoder(strings.NewReader(c.sorted))
		decoder.UseNumber()
		var value any
		if decoder.Decode(&value) == nil {
			c.sorted = string(encoded(value))
		}
	}
	return c.sorted
}

// finish returns the call in a form that can be stored and sent back, with a fault if it must not run.
func (c *draftCall) finish(tools []Tool, cut bool) Call {
	call := Call{ID: c.id, Name: meantTool(strings.TrimSpace(c.name), tools), Args: "{}", Fault: c.fault}
	args := c.args.String()
	if call.Name == PatchTool {
		args = patchArgs(args)
	}
	args, err := parseArgs(args)
	switch {
	case cut:
		call.Fault = "The output limit cut this reply off, so the call did not run. " +
			"Send less at a time, such as a large file in several edits."
	case call.Fault != "":
	case call.Name == "":
		call.Fault = "The call names no tool. Call again with the name of one."
	case err != nil:
		call.Fault = fmt.Sprintf("The arguments are not one JSON object (%v), so the call did not run. "+
			"Call again with valid JSON. They began: %.200s", err, c.args.String())
	default:
		call.Args = args
	}
	call.Name = cmp.Or(call.Name, malformedStep)
	return call
}

// RunTool is the tool that runs a command.
const RunTool = "run_cmd"

// meantTool returns the tool that a model means by a name from its training, such as functions.grep or shell, or else the name.
func meantTool(name string, tools []Tool) string {
	meant, _, _ := strings.Cut(strings.TrimPrefix(name, "functions."), "<|") // gpt-oss runs on into its next token
	if slices.Contains(shellTools, meant) {
		meant = RunTool
	}
	if toolNamed(tools, name).Name != "" || toolNamed(tools, meant).Name == "" && !slices.Contains(editingTools, meant) {
		return name
	}
	return meant
}

// parseArgs returns the JSON object in a call's arguments, which may be empty, in a code fence or quoted once more.
func parseArgs(text string) (string, error) {
	text = strings.TrimSpace(strings.ToValidUTF8(text, "\uFFFD"))
	if inner, fenced := strings.CutPrefix(text, "```"); fenced {
		text = strings.TrimSpace(strings.TrimLeft(strings.TrimSuffix(inner, "```"), "jsonJSON"))
	}
	if strings.HasPrefix(text, `"{`) {
		_ = json.Unmarshal([]byte(text), &text) // if it fails, so does the check below
	}
	if text == "" || text == "null" {
		return "{}", nil
	}
	if text[0] != '{' {
		return "", errors.New("no opening brace")
	}
	if err := json.Unmarshal([]byte(text), &struct{}{}); err != nil {
		return "", err
	}
	return withPlainCharacters(text), nil
}

// escapes matches a run of JSON's escapes for what is not ASCII, or an escaped backslash, which starts none.
var escapes = lazy.Regexp(`\\\\|(?i:\\u(?:00[89a-f].|0[^0]..|[^0]...))+`)

// withPlainCharacters writes escaped characters as themselves, so that a review shows Chinese and not \u4e2d.
// Half a surrogate pair, which Anthropic would refuse in every later request, becomes U+FFFD.
func withPlainCharacters(text string) string {
	if !strings.Contains(text, `\u`) {
		return text
	}
	return escapes().ReplaceAllStringFunc(text, func(run string) string {
		if run == `\\` {
			return run
		}
		return unescape(run)
	})
}

// unescape decodes a run of valid JSON escapes.
func unescape(run string) string {
	_ = json.Unmarshal([]byte(`"`+run+`"`), &run)
	return run
}
