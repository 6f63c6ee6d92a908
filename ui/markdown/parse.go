package markdown

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// maxNesting is how far quotes and lists nest; further markers are text. A list and its item count as two.
const maxNesting = 24

// blockParser knows no HTML and no link definitions, so both stay text. A definition would change lines already drawn.
var blockParser = sync.OnceValue(func() parser.Parser {
	var parsers []util.PrioritizedValue
	for priority, p := range []parser.BlockParser{
		parser.NewSetextHeadingParser(),
		parser.NewThematicBreakParser(),
		depthLimited{parser.NewListParser()},
		parser.NewListItemParser(),
		parser.NewCodeBlockParser(),
		parser.NewATXHeadingParser(),
		parser.NewFencedCodeBlockParser(),
		depthLimited{parser.NewBlockquoteParser()},
		parser.NewParagraphParser(),
	} {
		parsers = append(parsers, util.Prioritized(exactlyPlaced{p}, priority))
	}
	return parser.NewParser(parser.WithBlockParsers(parsers...))
})

// exactlyPlaced makes a block's Pos the start of its marker. After a tab, goldmark would put it up to three bytes late.
type exactlyPlaced struct{ parser.BlockParser }

func (p exactlyPlaced) Open(parent ast.Node, reader text.Reader, context parser.Context) (ast.Node, parser.State) {
	node, state := p.BlockParser.Open(parent, reader, context)
	if node != nil {
		context.SetBlockOffset(0)
	}
	return node, state
}

// depthLimited opens no block deeper than maxNesting.
type depthLimited struct{ parser.BlockParser }

func (p depthLimited) Open(parent ast.Node, reader text.Reader, context parser.Context) (ast.Node, parser.State) {
	depth := 0
	for node := parent; node != nil; node = node.Parent() {
		depth++
	}
	if depth > maxNesting {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, context)
}

// openBlock returns all that goldmark needs of source to parse the next line: the last block, without the lines
// in its middle that are drawn. The quotes and list items that began above it shrink to one line:
//
//	> - one        > + ___
//	> - two        >   ```go
//	>   ```go  =>  >   b()
//	>   a()
//	>   b()
func openBlock(source []byte, last ast.Node, drawn int) (open []byte, undrawn int) {
	start := lineStart(source, last.Pos())
	firstEnd := lineEnd(source, start)
	rest := firstEnd
	if lines := last.Lines(); lines.Len() > 0 {
		rest = max(rest, lineStart(source, min(drawn, lines.At(lines.Len()-1).Start)))
	}
	if last.Parent().Kind() != ast.KindDocument {
		open = containers(last, start)
	}
	return slices.Concat(open, source[start:firstEnd], source[rest:]), len(source) - max(drawn, start)
}

// containers returns a line that opens those of node's quotes and list items that began before an offset.
func containers(node ast.Node, before int) []byte {
	line := "___\n" // a rule ends where it starts, so nothing else stays open
	for node = node.Parent(); node.Parent() != nil; node = node.Parent() {
		if node.Pos() < before {
			line = marker(node) + line
		}
	}
	return []byte(line)
}

// marker returns what opens a container whose content is indented like this one's: "00. " for the item "12. x".
func marker(container ast.Node) string {
	const mostDigits = 9
	item, isItem := container.(*ast.ListItem)
	switch {
	case container.Kind() == ast.KindList:
		return ""
	case !isItem:
		return "> "
	case item.Offset == len("+ "):
		return "+ "
	}
	digits := min(item.Offset-len(". "), mostDigits)
	return strings.Repeat("0", digits) + "." + strings.Repeat(" ", min(item.Offset-digits-1, 4))
}

func lineStart(source []byte, at int) int { return bytes.LastIndexByte(source[:at], '\n') + 1 }

func lineEnd(source []byte, at int) int { return at + bytes.IndexByte(source[at:], '\n') + 1 }

// endsBlank reports whether the last of some lines holds nothing but the bars of quotes.
func endsBlank(lines []byte) bool {
	return bytes.HasSuffix(bytes.TrimRight(bytes.TrimSuffix(lines, []byte("\n")), " \t>"), []byte("\n"))
}
