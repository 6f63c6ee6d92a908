package search

import (
	"bytes"
	"regexp/syntax"
	"unicode/utf8"

	"rein/internal/textfile"
)

const (
	excerptSize = 300 // bytes of a line
	maxWord     = 200 // bytes by which each end of an excerpt may grow
)

// fileLines gathers the matching lines of one file, and those around them, from one block after another.
type fileLines struct {
	Query
	path  string
	found *Found

	block  []byte
	at     int     // where in block the next line starts
	line   int     // its number
	owed   int     // how many more lines belong after the last match
	before []Match // the last lines passed, which belong before a match that comes next
}

// match adds the line that starts at start. Its match ends at end.
func (l *fileLines) match(start, end int) {
	l.passTo(start)
	l.found.Matches = append(append(l.found.Matches, l.before...), l.next(end, false))
	l.before, l.owed = l.before[:0], l.After
}

// finishAfter adds the lines that the last match is still owed, as far as end.
func (l *fileLines) finishAfter(end int) {
	for ; l.owed > 0 && l.at < end; l.owed-- {
		l.found.Matches = append(l.found.Matches, l.next(l.at, true))
	}
}

// passTo goes over lines that do not match.
func (l *fileLines) passTo(end int) {
	l.finishAfter(end)
	start := end
	for count := 0; count < l.Before && start > l.at; count++ {
		start = startOfLine(l.block, start-1)
	}
	l.line, l.at = l.line+bytes.Count(l.block[l.at:start], []byte{'\n'}), start
	for l.at < end {
		l.before = append(l.before, l.next(l.at, true))
	}
	l.before = l.before[max(0, len(l.before)-l.Before):]
}

// next passes one line, and returns the part of it around focus.
func (l *fileLines) next(focus int, context bool) Match {
	start, end := l.at, nextLine(l.block, focus)
	match := Match{Path: l.path, Line: l.line, Text: l.excerpt(start, end, focus-start), Context: context}
	if l.at = end; l.block[end-1] == '\n' { // a block may end within a huge line
		l.line++
	}
	return match
}

// excerpt returns a line of the block, masked; or, if it is long, whole words around the place in it where the match ended.
func (l *fileLines) excerpt(from, to, at int) string {
	line := textfile.WithoutEnding(l.block[from:to])
	start := max(0, min(at-excerptSize/2, len(line)-excerptSize))
	end := min(start+excerptSize, len(line))
	inWord := func(b byte) bool { return !utf8.RuneStart(b) || syntax.IsWordChar(rune(b)) || b == '-' }
	for least := max(0, start-maxWord); start > least && inWord(line[start]); {
		start--
	}
	for most := min(len(line), end+maxWord); end < most && inWord(line[end]); {
		end++
	}
	text := l.Secrets.MaskPart(l.block, from+start, from+end)
	if start > 0 {
		text = "…" + text
	}
	if end < len(line) {
		text += "…"
	}
	return text
}
