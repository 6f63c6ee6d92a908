package textfile

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

const (
	maxListed   = 20 // places of a text that an error names
	maxReplaced = 1_000_000
)

// MatchError says that the text to replace is not in the file exactly once.
type MatchError struct {
	Lines       []int // where the first matches start; empty if there is none
	misindented bool
}

func (e *MatchError) Error() string {
	if e.misindented {
		return "old_text is indented otherwise than the file, and new_text cannot be fitted to it. Indent both as the file does"
	}
	if len(e.Lines) == 0 {
		return "old_text was not found"
	}
	var numbers []string
	for _, line := range e.Lines[:min(len(e.Lines), maxListed)] {
		numbers = append(numbers, strconv.Itoa(line))
	}
	lines := strings.Join(numbers, ", ")
	if len(e.Lines) > maxListed {
		lines += " and more"
	}
	return "old_text matches more than once, at lines " + lines + ". Include more of the lines around it, or set replace_all"
}

// match is a stretch of a text whose lines end in LF, and what is to take its place.
type match struct {
	start, end  int
	replacement string
}

// Replace puts replacement in place of the one occurrence of old in text, or of all.
// Line endings need not agree. If old is not there, whole lines that differ only in the whitespace around them count.
func Replace(text, old, replacement string, all bool) (string, error) {
	plain, old, replacement := toLF(text), toLF(old), toLF(replacement)
	if all {
		if count := strings.Count(plain, old); count > maxReplaced || count*(len(replacement)-len(old)) > MaxSize {
			return "", fmt.Errorf("replacing all %d matches is too large a change; use a command", count)
		}
	}
	matches, misindented := exactMatches(plain, old, replacement, all), false
	if matches == nil {
		matches, misindented = looseMatches(plain, old, replacement, all)
	}
	if matches == nil || len(matches) > 1 && !all {
		failure := &MatchError{misindented: misindented}
		for _, m := range matches {
			failure.Lines = append(failure.Lines, 1+strings.Count(plain[:m.start], "\n"))
		}
		return "", failure
	}
	return splice(text, matches), nil
}

// splice puts the replacements into text, which has its own line endings, and gives them endings to fit.
func splice(text string, matches []match) string {
	var out strings.Builder
	out.Grow(len(text) + len(matches[0].replacement))
	place, last := cursor{text: text}, lastEnding(text)
	for _, m := range matches {
		out.WriteString(place.advance(m.start))
		usual := cmp.Or(place.lineEnding(), last)
		out.WriteString(keepEndings(place.advance(m.end), m.replacement, usual))
	}
	out.WriteString(text[place.at:])
	return out.String()
}

// cursor moves forward through a text by offsets that count each CRLF as one byte, as those of a match do.
type cursor struct {
	text     string
	at, atLF int // the same place in text and in toLF(text)
	lineEnd  int // just past the current line; remembered, since one long line may hold many matches
}

// advance returns the text that it passes over.
func (c *cursor) advance(offset int) string {
	from := c.at
	for ; c.atLF < offset; c.atLF++ {
		if strings.HasPrefix(c.text[c.at:], "\r\n") {
			c.at++
		}
		c.at++
	}
	return c.text[from:c.at]
}

// lineEnding returns the ending of the current line, if it has one.
func (c *cursor) lineEnding() string {
	if c.lineEnd <= c.at {
		c.lineEnd = len(c.text)
		if i := strings.IndexByte(c.text[c.at:], '\n'); i >= 0 {
			c.lineEnd = c.at + i + 1
		}
	}
	return finalEnding(c.text[:c.lineEnd])
}

// exactMatches finds old in text. When one match is wanted, matches that overlap count as several.
func exactMatches(text, old, replacement string, all bool) (matches []match) {
	for from := 0; all || len(matches) <= maxListed; {
		i := strings.Index(text[from:], old)
		if i < 0 {
			break
		}
		m := match{start: from + i, end: from + i + len(old), replacement: replacement}
		matches = append(matches, m)
		from = m.start + 1
		if all {
			from = m.end
		}
	}
	return matches
}
