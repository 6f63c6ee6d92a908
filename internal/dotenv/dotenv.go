// Package dotenv reads a .env that belongs to another program. It skips a line that means nothing here and
// expands no variable, where a dotenv library would refuse the whole file and expand before the user trusts it.
package dotenv

import (
	"strings"

	"rein/internal/safetext"
)

// Assignment is one NAME=value.
type Assignment struct {
	Name    string // in upper case
	Value   string
	Line    int
	Literal bool // it was in single quotes, so $ is plain text
}

// Parse returns the assignments in the order of their lines.
func Parse(text string) (found []Assignment) {
	lines := strings.Split(safetext.Newlines(text), "\n")
	for i := 0; i < len(lines); i++ {
		name, rest, ok := cutAssignment(lines[i])
		if !ok {
			continue
		}
		a := Assignment{Name: name, Line: i + 1}
		if quote := rest[:min(1, len(rest))]; strings.ContainsAny(quote, "\"'`") {
			value, more, closed := quoted(rest[1:], quote, lines[i+1:])
			a.Value, a.Literal = value, closed && quote == "'"
			i += more
		} else {
			a.Value = uncommented(rest)
		}
		a.Value = strings.TrimSpace(a.Value)
		found = append(found, a)
	}
	return found
}

// IsName reports whether text can name a variable.
func IsName(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return r != '_' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	})
}

// cutAssignment reads NAME=value, also as sh, cmd and PowerShell write it.
func cutAssignment(line string) (name, rest string, ok bool) {
	for _, sign := range []string{"=", ":"} {
		name, rest, found := strings.Cut(line, sign)
		words := strings.Fields(strings.ToUpper(name))
		if len(words) == 2 && (words[0] == "EXPORT" || words[0] == "SET") {
			words = words[1:]
		}
		if name = strings.TrimPrefix(strings.Join(words, " "), "$ENV:"); found && IsName(name) {
			return name, strings.TrimSpace(rest), true
		}
	}
	return "", "", false
}

func uncommented(text string) string {
	for i := range len(text) {
		if text[i] == '#' && (i == 0 || text[i-1] == ' ' || text[i-1] == '\t') {
			return text[:i]
		}
	}
	return text
}

// quoted reads what follows an opening quote, and counts the further lines that belong to it.
// A backslash escapes a quote, unless that would leave the value with no end, as in 'C:\keys\'.
func quoted(text, quote string, below []string) (value string, more int, closed bool) {
	end := closingQuote(text, quote)
	if end < 0 {
		more = continuation(below, quote)
	}
	if end < 0 && more == 0 {
		end = strings.LastIndex(text, quote)
	}
	if end < 0 {
		return text, more, false
	}
	return text[:end], 0, true
}

func closingQuote(text, quote string) int {
	return strings.Index(strings.ReplaceAll(text, `\`+quote, "  "), quote)
}

// continuation counts the further lines of a quoted value. They end in a line that closes the quote;
// if the next such quote opens another value, this one was never closed and has none.
func continuation(lines []string, quote string) int {
	for i, line := range lines {
		if at := closingQuote(line, quote); at >= 0 {
			if strings.TrimSpace(uncommented(line[at+1:])) != "" {
				return 0
			}
			return i + 1
		}
	}
	return 0
}
