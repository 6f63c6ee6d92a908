// Package highlight colours source code one line at a time, so that a line costs the same wherever it stands.
package highlight

import (
	"slices"
	"strings"

	"github.com/alecthomas/chroma/v3"

	"rein/ui/theme"
)

// longestLine is the most bytes of a line that are coloured; beyond it code is minified or data.
const longestLine = 1000

// Lexer colours the lines of one text in order. A copy carries on from the same place without disturbing
// the original. The zero Lexer colours nothing.
type Lexer struct {
	theme *theme.Theme
	main  *language

	// Where the next line starts.
	language *language // main, or that of a section
	closer   string    // of that section
	stack    []string
	inside   *enclosure
}

func newLexer(th *theme.Theme, main *language) Lexer {
	return Lexer{theme: th, main: main, language: main}
}

// ForLanguage returns a Lexer for a name such as a code fence gives: "go", "py", "shell".
func ForLanguage(th *theme.Theme, name string) Lexer { return newLexer(th, byName(name)) }

// ForFile returns a Lexer for the file at path.
func ForFile(th *theme.Theme, path string) Lexer { return newLexer(th, byPath(path)) }

// Restart forgets the lines read so far.
func (l *Lexer) Restart() { *l = newLexer(l.theme, l.main) }

// Line returns the colours of the next line, which has no line ending.
func (l *Lexer) Line(line string) []theme.Mark {
	if l.language == nil || len(line) > longestLine {
		return nil
	}
	if l.closer != "" && strings.Contains(line, l.closer) {
		l.Restart()
		return l.marks(line)
	}
	marks := l.marks(line)
	if section, ok := l.language.sectionAfter(line); ok && l.inside == nil {
		l.language, l.closer, l.stack = byName(section.language), section.closer, nil
	}
	return marks
}

func (l *Lexer) marks(line string) (marks []theme.Mark) {
	mark := func(from, to int, kind chroma.TokenType) {
		style := l.style(kind)
		if last := len(marks) - 1; last >= 0 && marks[last].End == from && marks[last].Style == style {
			marks[last].End = to
		} else if style != "" && from < to {
			marks = append(marks, theme.Mark{Start: from, End: to, Style: style})
		}
	}
	at := 0
	if l.inside != nil {
		end := strings.Index(line, l.inside.closer)
		if end < 0 {
			mark(0, len(line), l.inside.kind)
			return marks
		}
		at = end + len(l.inside.closer)
		mark(0, at, l.inside.kind)
		l.inside = nil
	}
	if at == len(line) {
		return marks
	}
	tokens, stack := l.language.tokens(line[at:]+"\n", l.stack)
	for _, token := range tokens {
		if l.inside = l.language.leftOpen(line[at:], token.Type); l.inside != nil {
			mark(at, len(line), l.inside.kind)
			return marks
		}
		end := min(at+len(token.Value), len(line))
		mark(at, end, token.Type)
		at = end
	}
	l.stack = stack
	return marks
}

func (l *Lexer) style(kind chroma.TokenType) theme.Style {
	is := func(kinds ...chroma.TokenType) bool { return slices.Contains(kinds, kind) }
	switch {
	case is(chroma.KeywordType, chroma.NameClass, chroma.NameException, chroma.NameBuiltin, chroma.NameAttribute, chroma.NameVariable):
		return l.theme.Type
	case is(chroma.NameFunction, chroma.NameFunctionMagic, chroma.NameTag, chroma.NameDecorator),
		is(chroma.GenericHeading, chroma.GenericSubheading):
		return l.theme.Function
	case is(chroma.KeywordConstant, chroma.NameConstant, chroma.LiteralStringEscape), kind.InSubCategory(chroma.LiteralNumber):
		return l.theme.Number
	case is(chroma.OperatorWord, chroma.CommentPreproc), kind.InCategory(chroma.Keyword):
		return l.theme.Keyword
	case is(chroma.CommentPreprocFile), kind.InSubCategory(chroma.LiteralString):
		return l.theme.String
	case is(chroma.GenericPrompt), kind.InCategory(chroma.Comment):
		return l.theme.Comment
	case is(chroma.GenericInserted):
		return l.theme.Added
	case is(chroma.GenericDeleted):
		return l.theme.Removed
	}
	return ""
}
