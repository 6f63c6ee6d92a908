package markdown

import (
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// struck is the level of emphasis that stands for ~~.
const struck = 0

// emphasis parses runs of one of * _ and ~. It departs from CommonMark where answers about code, or in
// Chinese, would come out wrong: __init__, 2*3*4 and 1~3 stay as written, and **注意：**这里 is bold.
type emphasis byte

func (emphasis) Trigger() []byte { return []byte("*_~") }

func (e emphasis) IsDelimiter(b byte) bool { return b == byte(e) }

func (emphasis) CanOpenCloser(opener, closer *parser.Delimiter) bool {
	return opener.Char == closer.Char
}

func (e emphasis) OnMatch(length int) ast.Node {
	if e == '~' {
		return ast.NewEmphasis(struck)
	}
	return ast.NewEmphasis(length)
}

func (emphasis) Parse(_ ast.Node, block text.Reader, context parser.Context) ast.Node {
	before := block.PrecendingCharacter()
	line, segment := block.PeekLine()
	run := parser.ScanDelimiter(line, before, 1, emphasis(line[0]))
	after, _ := utf8.DecodeRune(line[run.Length:])
	switch {
	case run.Char == '~' && run.Length != 2, // 1~3
		run.Char == '_' && run.Length > 1,                              // __init__
		run.Length == 1 && alphanumeric(before) && alphanumeric(after), // 2*3*4
		run.Length == 1 && (before == '/' || after == '/'):             // src/*.go
		run.CanOpen, run.CanClose = false, false
	case run.Char != '_' && (ideographic(before) || ideographic(after)):
		run.CanOpen, run.CanClose = run.Length < len(line) && !unicode.IsSpace(after), !unicode.IsSpace(before)
	}
	run.Segment = segment.WithStop(segment.Start + run.Length)
	block.Advance(run.Length)
	context.PushDelimiter(run)
	return run
}

func alphanumeric(r rune) bool {
	return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

func ideographic(r rune) bool {
	return r != utf8.RuneError && util.IsEastAsianWideRune(r) || '！' <= r && r <= '～'
}
