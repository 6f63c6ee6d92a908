package markdown

import (
	"slices"
	"strings"

	"rein/internal/safetext"
	"rein/ui/highlight"
	"rein/ui/theme"
)

const (
	// longestParagraph is the size at which the lines of a paragraph so far are finished.
	longestParagraph = 1024
	// mostColoured is how many lines of a code block get colour, so that a huge one that comes at once opens quickly.
	mostColoured = 1000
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

// openCode is a code block that may get more lines.
type openCode struct {
	open, fenced bool
	lines        int
	lexer        highlight.Lexer
}

// builder turns source text into blocks.
type builder struct {
	theme  *theme.Theme
	parser lineParser
	blocks []block

	nest []container
	// At most one of these three is open.
	paragraph []string
	code      openCode
	table     *table
	rows      int // of the table

	started bool // some block has been added
	blanks  int  // blank lines since the last block; any number of them is drawn as one gap
	midLine bool // the last piece did not end its line
	joins   bool // the next block carries on that line
	growing bool // the line in hand has only partly arrived
}

// read takes the finished pieces of text and returns the rest.
func (b *builder) read(text []byte) []byte {
	for size := nextPiece(text); size > 0; size = nextPiece(text) {
		b.piece(string(text[:size]))
		if b.midLine {
			b.joins = b.finishParagraph("")
		}
		if text = text[size:]; len(text) < size {
			text = slices.Clone(text) // frees a large text that came at once
		}
	}
	return text
}

// preview returns the blocks that would follow if the text stopped after rest. It works on a copy;
// only a table is shared, which widens for a row that is whole but for its line break.
func (b builder) preview(rest []byte, ended bool) []block {
	b.blocks, b.nest, b.paragraph = nil, slices.Clone(b.nest), slices.Clone(b.paragraph)
	line := string(rest)
	if !ended {
		line = string(wholeRunes(rest))
		if !b.midLine && undecided(line, b.code.fenced) {
			line = ""
		}
	}
	if line != "" {
		b.growing = !ended
		b.piece(line)
	}
	if last := len(b.paragraph) - 1; last >= 0 && !ended {
		if strings.HasPrefix(b.paragraph[last], "|") { // most likely the head of a table
			b.paragraph = b.paragraph[:last]
		} else if b.growing {
			b.paragraph[last] = closeMarkers(b.paragraph[last])
		}
	}
	b.finishParagraph("")
	return b.blocks
}

// piece takes a line, or a part of a long one.
func (b *builder) piece(text string) {
	continues := b.midLine
	text, whole := strings.CutSuffix(text, "\n")
	text, b.midLine = safetext.Clean(text), !whole
	switch {
	case !continues:
		b.line(b.parser.parse(text))
	case !b.code.open:
		b.table, b.paragraph = nil, []string{text}
	case b.code.lines > 0: // else it is the rest of the opening fence
		b.joins = true
		b.add(block{kind: codeLine, text: text})
	}
}

func (b *builder) line(line parsedLine) {
	switch {
	case line.kind == blankLine && len(line.opened) == 0:
		b.finishParagraph("")
		b.table = nil
		b.blanks++
	case line.kind == paragraphMore:
		b.continueParagraph(line.text)
	case line.kind == underline:
		if !b.finishParagraph(b.headingStyle(2)) { // a long line is drawn already
			b.add(block{kind: rule})
		}
	case line.kind == codeMore:
		b.continueCode(line.text)
	case line.kind == fenceEnd:
		b.closeBlock()
	case line.kind == paragraphStart && b.table != nil && line.kept == len(b.nest) && len(line.opened) == 0:
		b.addRow(line.text)
	default:
		b.closeBlock()
		b.nest = b.nest[:line.kept]
		b.openContainers(&line)
		b.openBlock(line)
	}
}

// openContainers adds the quotes and list items that a line opens, and takes the box of a task from its text.
func (b *builder) openContainers(line *parsedLine) {
	for i, marker := range line.opened {
		b.addGap()
		if marker == ">" {
			bar := b.theme.Muted.Render("┃") + " "
			b.nest = append(b.nest, container{quote: true, first: bar, rest: bar})
			continue
		}
		box := ""
		if i == len(line.opened)-1 && line.kind == paragraphStart {
			box, line.text = b.cutTaskBox(line.text)
			line.text = strings.TrimLeft(line.text, " ")
		}
		label := b.itemLabel(marker, box)
		b.nest = append(b.nest, container{first: label, rest: theme.Spaces(theme.Width(label))})
	}
}

func (b *builder) cutTaskBox(text string) (box, rest string) {
	size := min(len(text), len("[x] "))
	switch text[:size] {
	case "[ ] ":
		return b.theme.Muted.Render("[ ]") + " ", text[size:]
	case "[x] ", "[X] ":
		return b.theme.Good.Render("[✓]") + " ", text[size:]
	}
	return "", text
}

// itemLabel draws what stands before a list item. A task's box follows a number and replaces a bullet.
func (b *builder) itemLabel(marker, box string) string {
	switch {
	case len(marker) > 1:
		return b.theme.Accent.Render(marker) + " " + box
	case box != "":
		return box
	case len(b.nest) > 0 && !b.nest[len(b.nest)-1].quote:
		return b.theme.Accent.Render("◦") + " "
	}
	return b.theme.Accent.Render("•") + " "
}

func (b *builder) openBlock(line parsedLine) {
	switch line.kind {
	case blankLine:
		b.add(block{})
	case paragraphStart:
		b.paragraph = []string{line.text}
	case headingLine:
		b.setApart()
		if b.growing {
			line.text = closeMarkers(line.text)
		}
		b.add(block{text: inline(b.theme, line.text, b.headingStyle(line.level))})
	case ruleLine:
		b.add(block{kind: rule})
	case fenceStart:
		b.setApart()
		b.code = openCode{open: true, fenced: true}
		language := line.text
		if end := strings.IndexAny(language, "\t:,{"); end >= 0 { // as in go:main.go and js{3}
			language = language[:end]
		}
		if language != "" && !b.growing {
			b.code.lexer = highlight.ForLanguage(b.theme, language)
		}
	case indentStart:
		b.setApart()
		b.code = openCode{open: true}
		b.continueCode(line.text)
	}
}

func (b *builder) closeBlock() {
	b.finishParagraph("")
	if b.code.open || b.table != nil {
		b.setApart()
	}
	b.code, b.table = openCode{}, nil
}

func (b *builder) headingStyle(level int) theme.Style {
	switch level {
	case 1:
		return b.theme.Heading + b.theme.Underline
	case 2:
		return b.theme.Heading
	}
	return b.theme.Bold
}

func (b *builder) continueCode(text string) {
	if b.code.lines > 0 { // blank lines belong to indented code once more of it follows
		blanks := b.blanks
		b.blanks = 0
		for range blanks {
			b.add(block{kind: codeLine})
		}
	}
	if b.code.lines == mostColoured {
		b.code.lexer = highlight.Lexer{}
	}
	b.add(block{kind: codeLine, text: theme.Paint(text, 0, len(text), b.code.lexer.Line(text))})
	b.code.lines++
}

func (b *builder) continueParagraph(text string) {
	if last := len(b.paragraph) - 1; last >= 0 {
		head := b.paragraph[last]
		if table := newTable(head, text); table != nil {
			b.paragraph = b.paragraph[:last]
			b.finishParagraph("")
			b.setApart()
			b.table, b.rows = table, 0
			b.addRow(head)
			return
		}
	}
	if len(strings.Join(b.paragraph, "\n")) > longestParagraph {
		b.finishParagraph("")
	}
	b.paragraph = append(b.paragraph, text)
}

func (b *builder) finishParagraph(style theme.Style) (finished bool) {
	if len(b.paragraph) == 0 {
		return false
	}
	source := strings.Join(b.paragraph, "\n")
	text := inline(b.theme, source, style)
	if strings.HasPrefix(source, " ") { // the later part of a long line
		text = " " + text
	}
	b.paragraph = nil
	b.add(block{text: text})
	return true
}

func (b *builder) addRow(text string) {
	b.parser.endBlock() // to goldmark a row is a paragraph, which would take in a rule or a numbered list after it
	if b.growing && !b.table.isWholeRow(text) {
		return // a row appears whole, or its cells would wrap and unwrap
	}
	b.add(block{kind: tableRow, table: b.table, row: b.rows, cells: b.table.addRow(b.theme, text, b.rows == 0)})
	b.rows++
}

// setApart asks for a gap, except in lists and quotes, which stay as tight as they were written.
func (b *builder) setApart() {
	if len(b.nest) == 0 {
		b.blanks++
	}
}

func (b *builder) addGap() {
	if b.blanks > 0 && b.started {
		_, margin := b.margins()
		b.blocks = append(b.blocks, block{first: margin, rest: margin})
	}
	b.blanks = 0
}

func (b *builder) add(next block) {
	b.addGap()
	next.first, next.rest = b.margins()
	next.joins, b.joins, b.started = b.joins, false, true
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
