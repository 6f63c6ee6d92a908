package markdown

import (
	"bytes"
	"sort"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"rein/ui/highlight"
	"rein/ui/theme"
)

const (
	// longestParagraph is how many bytes of a paragraph wait for a marker to close.
	longestParagraph = 1024
	// mostColoured is how many lines of a code block get colour, so that a huge one that comes at once opens quickly.
	mostColoured = 1000
)

// walker makes blocks of the part of a syntax tree that has none yet.
type walker struct {
	*builder
	source  []byte
	newLine int // where the line starts that goldmark has not seen before
	drawn   int // the text before this has its blocks

	afterBlank bool     // the line before the new one is blank, and its gap is still due
	last       ast.Node // the last block visited
	endsInRow  bool     // the new line belongs to a table
}

func (w *walker) children(parent ast.Node, depth int) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		if node.Kind() == ast.KindList {
			w.children(node, depth)
			continue
		}
		w.last = node
		isNew := node.Pos() >= w.newLine
		if isNew && w.table != nil && !w.afterBlank && depth == len(w.nest) && isParagraph(node) {
			w.row(node.Lines().At(0))
		} else if isNew {
			w.begin(depth)
		}
		switch node := node.(type) {
		case *ast.Blockquote, *ast.ListItem:
			w.container(node, isNew)
			w.children(node, depth+1)
		case *ast.ThematicBreak:
			if isNew {
				w.add(block{kind: rule})
			}
		case *ast.Heading:
			if isNew {
				w.setApart()
			}
			w.prose(w.undrawnLines(node), w.headingStyle(node.Level))
		case *ast.FencedCodeBlock, *ast.CodeBlock:
			w.code(node, isNew)
		default:
			w.paragraph(node)
		}
	}
}

// isParagraph covers the text of a tight list's item, which goldmark gives a kind of its own.
func isParagraph(node ast.Node) bool {
	return node.Kind() == ast.KindParagraph || node.Kind() == ast.KindTextBlock
}

// begin ends the previous block, and leaves open only the depth containers that hold the next.
func (w *walker) begin(depth int) {
	if w.inCode || w.table != nil {
		w.setApart()
	}
	w.blockState = blockState{}
	w.nest = w.nest[:depth]
	w.gap, w.afterBlank = w.gap || w.afterBlank, false
}

// undrawnLines returns those of a block's lines that have no blocks yet.
func (w *walker) undrawnLines(node ast.Node) []text.Segment {
	lines := node.Lines().Sliced(0, node.Lines().Len())
	return lines[sort.Search(len(lines), func(i int) bool { return lines[i].Start >= w.drawn }):]
}

// take returns the text of a line that is about to be drawn.
func (w *walker) take(line text.Segment) string {
	w.drawn = lineEnd(w.source, line.Start)
	return strings.TrimSuffix(string(line.Value(w.source)), "\n")
}

// container opens the margin of a new quote or list item.
func (w *walker) container(node ast.Node, isNew bool) {
	box := w.cutTaskBox(node)
	if !isNew {
		return
	}
	w.addGap()
	if node.Kind() == ast.KindBlockquote {
		bar := w.theme.Muted.Render("┃") + " "
		w.nest = append(w.nest, container{quote: true, first: bar, rest: bar})
	} else {
		label := w.itemLabel(w.source[node.Pos():], box)
		w.nest = append(w.nest, container{first: label, rest: theme.Spaces(theme.Width(label))})
	}
	if !node.HasChildren() {
		w.add(block{})
	}
}

// cutTaskBox takes the [ ] or [x] from the text of a list item, and draws it.
func (w *walker) cutTaskBox(item ast.Node) (box string) {
	child := item.FirstChild()
	if item.Kind() != ast.KindListItem || child == nil || child.IsRaw() || child.Lines().Len() == 0 {
		return ""
	}
	line := child.Lines().At(0)
	end := min(line.Start+len("[x] "), line.Stop)
	switch string(w.source[line.Start:end]) {
	case "[ ] ":
		box = w.theme.Muted.Render("[ ]")
	case "[x] ", "[X] ":
		box = w.theme.Good.Render("[✓]")
	default:
		return ""
	}
	child.Lines().Set(0, line.WithStart(end))
	return box + " "
}

// itemLabel draws what stands before the list item that source starts with. A task's box follows a number and replaces a bullet.
func (w *walker) itemLabel(source []byte, box string) string {
	// goldmark does not keep an item's number as it was written.
	marker := bytes.TrimSpace(source[:bytes.IndexAny(source, "-+*.)")+1])
	switch {
	case len(marker) > 1:
		return w.theme.Accent.Render(string(marker)) + " " + box
	case box != "":
		return box
	case len(w.nest) > 0 && !w.nest[len(w.nest)-1].quote:
		return w.theme.Accent.Render("◦") + " "
	}
	return w.theme.Accent.Render("•") + " "
}

func (w *walker) headingStyle(level int) theme.Style {
	switch level {
	case 1:
		return w.theme.Heading + w.theme.Underline
	case 2:
		return w.theme.Heading
	}
	return w.theme.Bold
}

// paragraph draws the lines of a paragraph that no later line can change. The last line waits, since a "|---|" below
// would make it the head of a table. Those above it wait while they leave a marker such as ** open.
func (w *walker) paragraph(node ast.Node) {
	lines := w.undrawnLines(node)
	if len(lines) == 0 {
		return
	}
	above, last := lines[:len(lines)-1], lines[len(lines)-1]
	if len(above) > 0 {
		head := above[len(above)-1]
		if table := newTable(head.Value(w.source), last.Value(w.source)); table != nil {
			w.prose(above[:len(above)-1], "")
			w.setApart()
			w.table = table
			w.row(head)
			return
		}
	}
	switch open := lineEnd(w.source, last.Start) == len(w.source); {
	case open && w.growing && w.source[last.Start] == '|': // most likely the head of a table
		w.prose(above, "")
	case !open || w.isPreview || w.midLine:
		w.prose(lines, "")
	case last.Start-lines[0].Start > longestParagraph || selfContained(w.source[lines[0].Start:last.Start]):
		w.prose(above, "")
	}
}

func (w *walker) prose(lines []text.Segment, style theme.Style) {
	if len(lines) == 0 {
		return
	}
	texts := make([]string, len(lines))
	for i, line := range lines {
		if texts[i] = w.take(line); w.growing && line.Start >= w.newLine {
			texts[i] = closeMarkers(texts[i])
		}
	}
	w.add(block{text: inline(w.theme, strings.Join(texts, "\n"), style)})
}

func (w *walker) code(node ast.Node, isNew bool) {
	lines := w.undrawnLines(node)
	fence, fenced := node.(*ast.FencedCodeBlock)
	w.inCode, w.inFence = true, fenced && (isNew || len(lines) > 0)
	if isNew {
		w.setApart()
	}
	if isNew && fenced && !w.growing {
		language := string(fence.Language(w.source))
		if end := strings.IndexAny(language, "\t:,{"); end >= 0 { // as in go:main.go and js{3}
			language = language[:end]
		}
		if language != "" {
			w.lexer = highlight.ForLanguage(w.theme, language)
		}
	}
	for _, line := range lines {
		if w.lines == mostColoured {
			w.lexer = highlight.Lexer{}
		}
		code := w.take(line)
		w.add(block{kind: codeLine, text: theme.Paint(code, 0, len(code), w.lexer.Line(code))})
		w.lines++
	}
}

func (w *walker) row(line text.Segment) {
	// A row appears whole, or its cells would wrap and unwrap.
	if row := w.take(line); !w.growing || w.lines == 0 || w.table.isWholeRow(row) {
		w.add(block{kind: tableRow, table: w.table, row: w.lines, cells: w.table.addRow(w.theme, row, w.lines == 0)})
		w.lines++
	}
	w.drawn, w.endsInRow = len(w.source), true
}
