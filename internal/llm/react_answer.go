package llm

import (
	"encoding/json"
	"regexp"
	"strings"
	"sync"
)

// answerIn is the answer in the whole input of the action finish, or "".
func answerIn(args string) string {
	if !strings.HasPrefix(args, "{") {
		return args
	}
	var input struct{ Answer looseString }
	_ = json.Unmarshal([]byte(args), &input) // a broken one holds none
	return string(input.Answer)
}

var answerOpening = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("^\\s*(```\\w*\\s*)?" + `\{\s*"answer"\s*:\s*"`)
})

// answerReader reads the text in {"answer": "…"} as it grows. Since nothing runs on it, it also takes
// what JSON does not: real line breaks, bare quotes, unknown escapes and a missing end.
type answerReader struct {
	at             int // how far the input has been read
	opened, quoted bool
}

func (r *answerReader) inText() bool { return r.opened && !r.quoted }

// read returns what is new in the input, up to the first quote, which may be the end.
func (r *answerReader) read(input string) string {
	if !r.opened {
		r.at = len(answerOpening().FindString(input[:min(len(input), maxHeld)]))
		r.opened = r.at > 0
	}
	if !r.inText() {
		return ""
	}
	text, used := unescape(input[r.at:])
	r.at += used
	r.quoted = strings.HasPrefix(input[r.at:], `"`)
	return text
}

// rest returns what read has held back of the complete input.
func (r *answerReader) rest(input string) string {
	held := input[r.at:]
	if json.NewDecoder(strings.NewReader(`{"":"`+held)).Decode(new(json.RawMessage)) == nil {
		return ""
	}
	if end := strings.LastIndexByte(held, '"'); end >= 0 && strings.Trim(held[end+1:], ",}` \r\n") == "" {
		held = held[:end]
	}
	var all strings.Builder
	for held != "" {
		text, used := unescape(held)
		if used == 0 {
			text, used = held[:1], 1
		}
		all.WriteString(text)
		held = held[used:]
	}
	return all.String()
}

// unescape decodes the inside of a JSON string, up to a quote or an escape that is not yet complete.
func unescape(text string) (plain string, used int) {
	var out strings.Builder
	for used < len(text) && text[used] != '"' {
		piece, size := text[used:used+1], 1
		if rest := text[used:]; piece == `\` {
			if size = escapeSize(rest); size > len(rest) {
				break
			}
			if json.Unmarshal([]byte(`"`+rest[:size]+`"`), &piece) != nil {
				size = 1
			}
		}
		out.WriteString(piece)
		used += size
	}
	return out.String(), used
}

// escapeSize is the length of the escape that text starts with, as far as text shows. A surrogate pair counts as one.
func escapeSize(text string) int {
	const unit = len(`\u0000`)
	next := text[min(len(text), unit):]
	switch {
	case !strings.HasPrefix(text, `\u`):
		return 2
	case len(text) >= unit && strings.EqualFold(text[2:3], "d") && strings.ContainsAny(text[3:4], "89abAB") &&
		(next == "" || next == `\` || strings.HasPrefix(next, `\u`)):
		return 2 * unit
	}
	return unit
}
