package markdown

import (
	"slices"
	"strings"

	"rein/internal/safetext"
	"rein/ui/highlight"
	"rein/ui/theme"
)

// longestParagraph is the size at which the lines of a paragraph so far are finished.
const longestParagraph = 1024

// mostColoured is how many lines of a code block get colour, so that a huge one that comes at once opens quickly.
const mostColoured = 1000

type kind int

const (
	prose kind = iota
	codeLine
	tableRow
	rule
)

// block is a finished unit of the text, styled but not yet fitted to a width.
type block struct {
	kind        kind
	first, rest string // the margin of its first line and of the others: bullets and quote bars
	text        string
	index       int  // of a line in its code block, or of a row in its table
	joins       bool // carries on the line of the block before
	table       *table
	cells       []string
}

// scanner turns lines into blocks.
type scanner struct {
	theme      *theme.Theme
	sourceOnly bool // leave code uncoloured
	blocks     []block

	nest      []container
	paragraph []string // lines not yet finished
	code      *fence   // the open code block
	index     int      // of the next line of code or row of a table
	blanks    int      // blank lines that belong to indented code only if more of it follows
	lexer     highlight.Lexer
	table     *table

	started bool // some block has been added
	spaced  bool // a gap is due before the next block
	midLine bool // the last piece did not end its line
	joins   bool // the next block carries on that line
	growing bool // the line in hand has only partly arrived
}

// read takes the finished pieces of text and returns the rest.
func (s *scanner) read(text []byte) []byte {
	for size := nextPiece(text); size > 0; size = nextPiece(text) {
		s.piece(string(text[:size]))
		if s.midLine {
			s.joins = s.finishParagraph("")
		}
		if text = text[size:]; len(text) < size {
			text = slices.Clone(text) // frees a large text that came at once
		}
	}
	return text
}

// preview returns the blocks that would follow if the text stopped after rest. It works on a copy;
// only a table is shared, which widens for a row that is whole but for its line break.
func (s scanner) preview(rest []byte, ended bool) []block {
	s.blocks, s.nest, s.paragraph = nil, slices.Clone(s.nest), slices.Clone(s.paragraph)
	s.growing = !ended
	if s.growing {
		rest = wholeRunes(rest)
	}
	if len(rest) > 0 && (ended || s.midLine || !s.undecided(string(rest))) {
		s.piece(string(rest))
	} else {
		s.growing = false
	}
	if last := len(s.paragraph) - 1; !ended && last >= 0 && strings.HasPrefix(s.paragraph[last], "|") {
		s.paragraph = s.paragraph[:last] // most likely the head of a table
	} else if s.growing && last >= 0 {
		s.paragraph[last] = heal(s.paragraph[last])
	}
	s.closeLeaf()
	return s.blocks
}

// undecided reports whether the start of a line could still become one marker or another.
func (s *scanner) undecided(start string) bool {
	if s.code != nil && s.code.marker != "" {
		return strings.Trim(start, " \t\r>"+s.code.marker[:1]) == ""
	}
	return strings.Trim(start, " \t\r>#`~-+*_=|:") == ""
}

func (s *scanner) piece(text string) {
	continues := s.midLine
	text, whole := strings.CutSuffix(text, "\n")
	text, s.midLine = safetext.Clean(text), !whole
	switch {
	case !continues:
		s.line(text)
	case s.code != nil && s.index > 0:
		s.joins = true
		s.add(block{kind: codeLine, text: text})
	case s.code == nil:
		s.table, s.paragraph = nil, []string{text}
	}
}

func (s *scanner) line(text string) {
	text, depth := s.enter(text)
	inside := depth == len(s.nest)
	if inside && s.code != nil && s.continueCode(text) {
		return
	}
	if blank(text) {
		s.leave(depth)
		s.spaced = true
		return
	}
	if inside && len(s.paragraph) > 0 && indent(text) < 4 && s.underline(strings.TrimSpace(text)) {
		return
	}
	for depth < deepest && !isRule(text) {
		opened, rest, ok := s.container(text, depth)
		if !ok {
			break
		}
		s.leave(depth)
		s.addGap()
		s.nest, text, depth = append(s.nest, opened), rest, depth+1
	}
	s.leaf(text, depth)
}

// leaf reads what is left of a line inside depth containers.
func (s *scanner) leaf(text string, depth int) {
	level, title := heading(text)
	opened, language := openFence(text)
	switch {
	case blank(text):
		s.add(block{})
	case indent(text) >= 4 && len(s.paragraph) == 0:
		s.leave(depth)
		s.openCode(&fence{indent: 4}, "")
		s.continueCode(text)
	case opened != nil:
		s.leave(depth)
		s.openCode(opened, language)
	case level > 0:
		s.leave(depth)
		s.setApart()
		if s.growing {
			title = heal(title)
		}
		s.add(block{text: inline(s.theme, title, s.headingStyle(level))})
	case isRule(text):
		s.leave(depth)
		s.add(block{kind: rule})
	case s.table != nil && depth == len(s.nest):
		s.addRow(strings.TrimSpace(text))
	default:
		if len(s.paragraph) == 0 { // otherwise a line that lacks its indent still belongs to the paragraph
			s.leave(depth)
		} else if len(strings.Join(s.paragraph, "\n")) > longestParagraph {
			s.finishParagraph("")
		}
		s.paragraph = append(s.paragraph, strings.TrimLeft(text, " \t"))
	}
}

// underline handles a line that makes a heading or a table of the paragraph above it.
func (s *scanner) underline(text string) bool {
	last := len(s.paragraph) - 1
	if strings.Trim(text, "=") == "" || strings.Trim(text, "-") == "" {
		s.finishParagraph(s.headingStyle(2))
		return true
	}
	head := strings.TrimSpace(s.paragraph[last])
	opened := newTable(head, text)
	if opened == nil {
		return false
	}
	s.paragraph = s.paragraph[:last]
	s.finishParagraph("")
	s.setApart()
	s.table, s.index = opened, 0
	s.addRow(head)
	return true
}

func (s *scanner) headingStyle(level int) theme.Style {
	switch level {
	case 1:
		return s.theme.Heading + s.theme.Underline
	case 2:
		return s.theme.Heading
	}
	return s.theme.Bold
}

func (s *scanner) openCode(opened *fence, language string) {
	s.setApart()
	s.code, s.index, s.blanks, s.lexer = opened, 0, 0, highlight.Lexer{}
	if !s.sourceOnly && !s.growing && language != "" {
		s.lexer = highlight.ForLanguage(s.theme, language)
	}
}

// continueCode reports whether the line belongs to the open code block.
func (s *scanner) continueCode(text string) bool {
	switch {
	case s.code.closedBy(text):
		s.closeLeaf()
		return true
	case s.code.marker == "" && blank(text):
		s.blanks++
		return true
	case s.code.marker == "" && indent(text) < 4:
		s.spaced = s.blanks > 0
		return false
	}
	for ; s.blanks > 0; s.blanks-- {
		s.add(block{kind: codeLine, index: s.index})
	}
	if s.index == mostColoured {
		s.lexer = highlight.Lexer{}
	}
	text = unindent(text, s.code.indent)
	s.add(block{kind: codeLine, text: theme.Paint(text, 0, len(text), s.lexer.Line(text)), index: s.index})
	s.index++
	return true
}

// leave ends the open block and all containers but the outer depth.
func (s *scanner) leave(depth int) {
	s.closeLeaf()
	s.nest = s.nest[:depth]
}

func (s *scanner) closeLeaf() {
	s.finishParagraph("")
	if s.code != nil || s.table != nil {
		s.setApart()
	}
	s.code, s.table = nil, nil
}

func (s *scanner) finishParagraph(style theme.Style) (finished bool) {
	if len(s.paragraph) == 0 {
		return false
	}
	source := strings.Join(s.paragraph, "\n")
	text := inline(s.theme, source, style)
	if strings.HasPrefix(source, " ") { // the later part of a long line
		text = " " + text
	}
	s.paragraph = nil
	s.add(block{text: text})
	return true
}

// setApart asks for a gap, except in lists and quotes, which stay as tight as they were written.
func (s *scanner) setApart() { s.spaced = s.spaced || len(s.nest) == 0 }

func (s *scanner) addGap() {
	if s.spaced && s.started {
		_, margin := s.margins()
		s.blocks = append(s.blocks, block{first: margin, rest: margin})
	}
	s.spaced = false
}

func (s *scanner) add(b block) {
	s.addGap()
	b.first, b.rest = s.margins()
	b.joins, s.joins, s.started = s.joins, false, true
	for i := range s.nest {
		s.nest[i].first = s.nest[i].rest
	}
	s.blocks = append(s.blocks, b)
}
