package markdown

import (
	"bytes"
	"slices"
	"strings"

	"github.com/yuin/goldmark/text"

	"rein/internal/safetext"
	"rein/ui/highlight"
	"rein/ui/theme"
)

type blockKind int

const (
	prose blockKind = iota
	codeLine
	tableRow
	rule
)

// block is a finished unit of the text, styled but not yet fitted to a width.
type block struct {
	kind        blockKind
	first, rest string // the margin of its first line and of the others: bullets and quote bars
	text        string
	joins       bool // carries on the line of the block before

	table *table
	row   int // 0 for the head
	cells []string
}

// container is an open quote or list item.
type container struct {
	quote       bool
	first, rest string // its part of the margin
}

// blockState is what a code block or a table carries from line to line.
type blockState struct {
	inCode, inFence bool
	lexer           highlight.Lexer
	table           *table
	lines           int // drawn so far
}

// builder turns source text into blocks. A copy carries on without disturbing the original.
type builder struct {
	theme  *theme.Theme
	blocks []block

	open    []byte // the last Markdown block, which goldmark parses again with each line
	undrawn int    // how many bytes at the end of open have not become blocks yet

	nest []container // outermost first
	blockState

	started   bool // some block has been added
	gap       bool // an empty line is due before the next block
	midLine   bool // the last piece did not end its line
	isPreview bool // this is a copy that draws the unfinished line and is then thrown away
	growing   bool // it is a preview, and more text will come
}

// read takes the finished pieces of text and returns the rest.
func (b *builder) read(text []byte) []byte {
	for size := nextPiece(text); size > 0; size = nextPiece(text) {
		b.piece(string(text[:size]))
		if text = text[size:]; len(text) < size {
			text = slices.Clone(text) // frees a large text that came at once
		}
	}
	return text
}

// preview returns the blocks that would follow if the text stopped after rest. It works on a copy;
// only a table is shared, which widens for a row that is whole but for its line break.
func (b builder) preview(rest []byte, ended bool) []block {
	b.blocks, b.nest, b.isPreview, b.growing = nil, slices.Clone(b.nest), true, !ended
	line := string(rest)
	if b.growing {
		line = safetext.WholeCharacters(line)
		if !b.midLine && undecided(line, b.inFence) {
			line = ""
		}
	}
	if line != "" {
		b.piece(line)
	} else if b.undrawn > 0 {
		b.parse(nil)
	}
	return b.blocks
}

// piece takes a line, or a part of a long one.
func (b *builder) piece(text string) {
	const mostBlanks = 4 // more in a row would only make open grow
	continues := b.midLine
	text, whole := strings.CutSuffix(text, "\n")
	text, b.midLine = safetext.Clean(text), !whole
	if continues {
		b.continueLine(text)
	} else if line := []byte(text + "\n"); !endsBlank(b.open) || !bytes.HasSuffix(b.open, bytes.Repeat(line, mostBlanks)) {
		b.parse(line)
	}
}

// parse has goldmark read the open block with one more line, and adds what that finishes.
func (b *builder) parse(line []byte) {
	source := slices.Concat(b.open, line)
	w := walker{builder: b, source: source, newLine: len(b.open), drawn: len(b.open) - b.undrawn, afterBlank: endsBlank(b.open)}
	w.children(blockParser().Parse(text.NewReader(source)), 0)
	switch {
	case b.isPreview, w.last == nil:
	case w.endsInRow: // goldmark takes a table for a paragraph, and would read a "---" or "2. x" below it as more of that
		b.open, b.undrawn = containers(w.last, len(source)), 0
	default:
		b.open, b.undrawn = openBlock(source, w.last, w.drawn)
	}
}

// continueLine adds a later part of a long line.
func (b *builder) continueLine(text string) {
	if b.inCode {
		if b.lines > 0 { // else it is the rest of the opening fence
			b.add(block{kind: codeLine, text: text, joins: true})
		}
		return
	}
	if b.growing {
		text = closeMarkers(text)
	}
	styled := inline(b.theme, text, "")
	if strings.HasPrefix(text, " ") {
		styled = " " + styled
	}
	b.add(block{text: styled, joins: true})
}

// setApart asks for a gap, except in lists and quotes, which stay as tight as they were written.
func (b *builder) setApart() { b.gap = b.gap || len(b.nest) == 0 }

func (b *builder) addGap() {
	if b.gap && b.started {
		_, margin := b.margins()
		b.blocks = append(b.blocks, block{first: margin, rest: margin})
	}
	b.gap = false
}

func (b *builder) add(next block) {
	b.addGap()
	next.first, next.rest = b.margins()
	b.started = true
	for i := range b.nest {
		b.nest[i].first = b.nest[i].rest
	}
	b.blocks = append(b.blocks, next)
}

func (b *builder) margins() (first, rest string) {
	for _, open := range b.nest {
		first, rest = first+open.first, rest+open.rest
	}
	return first, rest
}
