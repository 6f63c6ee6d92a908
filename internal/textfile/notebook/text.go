package notebook

import (
	"errors"
	"fmt"
	"strings"

	"rein/internal/lazy"
)

const outputHeading = "# %% [output]"

// heading matches the line that starts a cell or its outputs. In a source, such a line gets one more backslash before it.
var heading = lazy.Regexp(`^(\\*)# %% \[(?:output|(code|markdown|raw) cell ?([^\] ]*))\]\s*$`)

// A section is a cell as the text has it.
type section struct{ kind, label, source, output string }

func (s section) writeTo(text *strings.Builder) {
	fmt.Fprintf(text, "# %%%% [%s cell %s]\n", s.kind, s.label)
	for line := range strings.Lines(s.source) {
		if heading().MatchString(line) {
			text.WriteByte('\\')
		}
		text.WriteString(line)
	}
	if s.source != "" {
		text.WriteByte('\n')
	}
	if s.output != "" {
		text.WriteString(outputHeading + "\n" + s.output)
	}
}

// A piece is a heading and the lines below it. What stands before the first heading is a piece with none.
type piece struct{ heading, kind, label, body string }

func pieces(text string) []piece {
	all, start, at := []piece{{}}, 0, 0
	for line := range strings.Lines(text) {
		at += len(line)
		if match := heading().FindStringSubmatch(line); match != nil && match[1] == "" {
			all, start = append(all, piece{heading: line, kind: match[2], label: match[3]}), at
		}
		all[len(all)-1].body = text[start:at]
	}
	return all
}

func sections(text string) (all []section, err error) {
	for _, p := range pieces(text) {
		switch {
		case p.kind != "":
			all = append(all, section{kind: p.kind, label: p.label, source: unescaped(strings.TrimSuffix(p.body, "\n"))})
		case len(all) > 0:
			all[len(all)-1].output += p.body
		case strings.TrimSpace(p.body) != "":
			return nil, errors.New(`there is text before the first cell. Start each cell with a line "# %% [code cell]" or "# %% [markdown cell]"`)
		}
	}
	return all, nil
}

func unescaped(source string) string {
	var text strings.Builder
	for line := range strings.Lines(source) {
		if heading().MatchString(line) {
			line = strings.TrimPrefix(line, `\`)
		}
		text.WriteString(line)
	}
	return text.String()
}

// ReplaceInSources replaces old in the cells' sources alone, and counts the places.
// In "x = 42" with the output 42, there is only one 42 that an edit can mean.
func ReplaceInSources(text, old, replacement string) (after string, count int) {
	var out strings.Builder
	for _, p := range pieces(text) {
		if p.kind != "" && strings.Contains(p.body, old) {
			count += strings.Count(p.body, old)
			p.body = strings.TrimSuffix(strings.ReplaceAll(p.body, old, replacement), "\n") + "\n" // the next heading keeps its line
		}
		out.WriteString(p.heading + p.body)
	}
	return out.String(), count
}
