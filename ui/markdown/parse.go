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

// deepest is how far quotes and lists nest; further markers are text. A list and its item count as two.
const deepest = 24

// blockParser knows no HTML and no link definitions, so both stay text. A definition would change lines already drawn.
var blockParser = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(parser.WithBlockParsers(
		util.Prioritized(parser.NewSetextHeadingParser(), 1),
		util.Prioritized(parser.NewThematicBreakParser(), 2),
		util.Prioritized(depthLimited{parser.NewListParser()}, 3),
		util.Prioritized(parser.NewListItemParser(), 4),
		util.Prioritized(parser.NewCodeBlockParser(), 5),
		util.Prioritized(parser.NewATXHeadingParser(), 6),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 7),
		util.Prioritized(depthLimited{parser.NewBlockquoteParser()}, 8),
		util.Prioritized(parser.NewParagraphParser(), 9),
	))
})

// depthLimited opens no block below the deepest level.
type depthLimited struct{ parser.BlockParser }

func (p depthLimited) Open(parent ast.Node, reader text.Reader, context parser.Context) (ast.Node, parser.State) {
	depth := 0
	for node := parent; node != nil; node = node.Parent() {
		depth++
	}
	if depth > deepest {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, context)
}

type lineKind int

const (
	blankLine lineKind = iota // also a quote or list marker with nothing after it
	paragraphStart
	paragraphMore
	underline // makes a heading of the paragraph above
	headingLine
	ruleLine
	fenceStart
	fenceEnd
	indentStart // the first line of indented code
	codeMore
)

// parsedLine is what one line of Markdown is.
type parsedLine struct {
	kept   int      // how many of the open quotes and list items hold it
	opened []string // the markers of those that it opens, such as ">", "-" and "2."
	kind   lineKind
	text   string // without the markers; of an opening fence, the language
	level  int    // of a heading
}

// lineParser parses Markdown one line at a time. goldmark cannot stop and resume, and to parse the whole open block again
// takes up to 10 ms a piece at 5,000 lines. But what a line is depends only on the open containers and on the first line
// of the open block, so goldmark is given just those. A copy carries on without disturbing the original.
type lineParser struct {
	containers []string // a marker that opens each of the open quotes and list items again
	context    string   // Markdown that leaves goldmark where the lines so far did
	blank      string   // the last line if it was blank, which can end a paragraph or a quote
}

func (p *lineParser) parse(sourceLine string) (line parsedLine) {
	before := p.context + p.blank
	source := []byte(before + sourceLine + "\n")
	isNew := func(node ast.Node) bool { return node.Pos() >= len(before) }

	// The line belongs to the last child at every level.
	var containers []string
	node, unread := blockParser().Parse(text.NewReader(source)).LastChild(), sourceLine
	for ; isContainer(node); node = node.LastChild() {
		if node.Kind() == ast.KindList {
			continue
		}
		containers = append(containers, reopener(node))
		if isNew(node) {
			marker := ">"
			if node.Kind() == ast.KindListItem {
				marker, unread = cutItemMarker(unread)
			}
			line.opened = append(line.opened, marker)
		}
	}
	line.kept = len(containers) - len(line.opened)
	switch {
	case node == nil:
	case isNew(node):
		line.start(node, source)
	default:
		line.carryOn(node, source, len(before))
	}
	if line.kind == paragraphStart || line.kind == paragraphMore { // goldmark takes each line for the last, and trims it
		line.text += sourceLine[len(strings.TrimRight(sourceLine, " \t")):]
	}

	p.containers, p.blank = containers, ""
	switch {
	case len(line.opened) > 0 || node != nil && isNew(node):
		// After a tab, goldmark places a block up to three bytes late. The spaces keep that place in this line.
		p.context = reopen(containers[:line.kept]) + sourceLine + "   \n"
	case line.kind == underline || line.kind == fenceEnd:
		p.endBlock()
	case line.kind == blankLine:
		p.blank = sourceLine + "\n"
	}
	return line
}

// endBlock keeps the next line from continuing the open paragraph or code.
func (p *lineParser) endBlock() { p.context = reopen(p.containers) }

// reopen returns a line that leaves these containers open and nothing else: a rule ends where it starts.
func reopen(containers []string) string { return strings.Join(containers, "") + "___\n" }

// reopener returns a marker that opens a container whose content is indented like this one's.
func reopener(container ast.Node) string {
	const mostDigits = 9
	item, isItem := container.(*ast.ListItem)
	switch {
	case !isItem:
		return "> "
	case item.Offset == len("+ "):
		return "+ "
	}
	digits := min(item.Offset-len(". "), mostDigits)
	return strings.Repeat("0", digits) + "." + strings.Repeat(" ", min(item.Offset-digits-1, 4))
}

func isContainer(node ast.Node) bool {
	return node != nil && slices.Contains([]ast.NodeKind{ast.KindBlockquote, ast.KindList, ast.KindListItem}, node.Kind())
}

// cutItemMarker takes the next list marker from a line. goldmark does not keep an item's number as it was written.
func cutItemMarker(line string) (marker, rest string) {
	start := strings.IndexAny(line, "-+*0123456789")
	end := start + strings.IndexAny(line[start:], "-+*.)") + 1
	return line[start:end], line[end:]
}

// start describes a line that opens a block.
func (l *parsedLine) start(block ast.Node, source []byte) {
	l.text = strings.TrimSuffix(string(block.Lines().Value(source)), "\n")
	switch block := block.(type) {
	case *ast.Heading:
		l.kind, l.level = headingLine, block.Level
	case *ast.ThematicBreak:
		l.kind = ruleLine
	case *ast.FencedCodeBlock:
		l.kind, l.text = fenceStart, string(block.Language(source))
	case *ast.CodeBlock:
		l.kind = indentStart
	default:
		l.kind = paragraphStart
	}
}

// carryOn describes a line that opens nothing. It starts at source[at], and block is the last one before it.
func (l *parsedLine) carryOn(block ast.Node, source []byte, at int) {
	if lines := block.Lines(); lines.Len() > 0 {
		if last := lines.At(lines.Len() - 1); last.Start >= at {
			l.kind, l.text = paragraphMore, strings.TrimSuffix(string(last.Value(source)), "\n")
			if block.IsRaw() {
				l.kind = codeMore
			}
			return
		}
	}
	// goldmark keeps nothing of the lines that end a block.
	switch {
	case len(bytes.Trim(source[at:], " \t>\n")) == 0:
		l.kind = blankLine
	case block.Kind() == ast.KindHeading:
		l.kind = underline
	default:
		l.kind = fenceEnd
	}
}
