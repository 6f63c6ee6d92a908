package llm

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// draftCall is a call in progress.
type draftCall struct {
	id, name string
	args     strings.Builder
	fault    string
}

// finish returns the call in a form that can be stored and sent back, with a fault if it must not run.
func (c *draftCall) finish(cut bool) Call {
	call := Call{ID: c.id, Name: strings.TrimSpace(c.name), Args: "{}", Fault: c.fault}
	args, err := parseArgs(c.args.String())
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
var escapes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\\\\|(?i:\\u(?:00[89a-f].|0[^0]..|[^0]...))+`)
})

// withPlainCharacters writes escaped characters as themselves, so that a review shows Chinese and not \u4e2d.
// Half a surrogate pair, which Anthropic would refuse in every later request, becomes U+FFFD.
func withPlainCharacters(text string) string {
	if !strings.Contains(text, `\u`) {
		return text
	}
	return escapes().ReplaceAllStringFunc(text, func(run string) string {
		if run != `\\` {
			_ = json.Unmarshal([]byte(`"`+run+`"`), &run) // it comes from valid JSON
		}
		return run
	})
}
