package markdown

import (
	"bytes"
	"slices"
	"strings"

	"rein/ui/theme"
)

const (
	// narrowestColumn is what a column may be squeezed to. If even that is too much, rows are drawn as lists.
	narrowestColumn = 8
	// widestColumn bounds how often growing cells can make a table be drawn again.
	widestColumn = 200
	// divider is the cells between two columns.
	divider = 3
)

type alignment int

// An alignment is how many halves of a cell's spare room go before its text.
const (
	left alignment = iota
	centre
	right
)

// table is read here and not by goldmark's extension, which drops the text of surplus cells and adds 0.4 ms to every start.
type table struct {
	align  []alignment
	head   []string
	wanted []int // the widest cell of each column so far
}

// newTable returns nil unless underline is a row of dashes with as many cells as head.
func newTable(head, underline []byte) *table {
	if len(bytes.Trim(underline, "|-: \t")) > 0 || !bytes.ContainsRune(underline, '|') {
		return nil
	}
	t := new(table)
	for _, cell := range splitCells(string(underline)) {
		dashes, colonBefore := strings.CutPrefix(cell, ":")
		dashes, colonAfter := strings.CutSuffix(dashes, ":")
		switch {
		case dashes == "" || strings.Trim(dashes, "-") != "":
			return nil
		case colonBefore && colonAfter:
			t.align = append(t.align, centre)
		case colonAfter:
			t.align = append(t.align, right)
		default:
			t.align = append(t.align, left)
		}
	}
	if len(splitCells(string(head))) != len(t.align) {
		return nil
	}
	t.wanted = slices.Repeat([]int{1}, len(t.align))
	return t
}

func splitCells(row string) []string {
	// Text that has been cleaned has no NUL, so that can stand in for an escaped bar.
	row = strings.ReplaceAll(strings.TrimSpace(row), `\|`, "\x00")
	cells := strings.Split(strings.TrimSuffix(strings.TrimPrefix(row, "|"), "|"), "|")
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(strings.TrimSpace(cell), "\x00", "|")
	}
	return cells
}

// isWholeRow reports whether a row that is still arriving looks complete.
func (t *table) isWholeRow(text string) bool {
	text = strings.TrimSpace(text)
	return !strings.HasPrefix(text, "|") || strings.HasSuffix(text, "|") && len(splitCells(text)) >= len(t.align)
}

// addRow returns the styled cells of a row, and widens the columns for them.
func (t *table) addRow(th *theme.Theme, text string, isHead bool) []string {
	cells, columns := splitCells(text), len(t.align)
	if len(cells) > columns { // a bar that should have been escaped must not lose the text after it
		cells = append(cells[:columns-1], strings.Join(cells[columns-1:], " | "))
	}
	var style theme.Style
	if isHead {
		style, t.head = th.Bold, cells
	}
	t.wanted = slices.Clone(t.wanted) // the page compares them with those that it drew
	for i, cell := range cells {
		cells[i] = lineBreaks(inline(th, cell, style))
		for line := range strings.SplitSeq(cells[i], "\n") {
			t.wanted[i] = max(t.wanted[i], min(theme.Width(line), widestColumn))
		}
	}
	return cells
}

func lineBreaks(cell string) string {
	for _, tag := range []string{"<br>", "<br/>", "<br />"} {
		cell = strings.ReplaceAll(cell, tag, "\n")
	}
	return cell
}

// widths shares room among the columns, taking from the widest. It is nil if they cannot fit.
func (t *table) widths(room int) []int {
	room -= divider * (len(t.wanted) - 1)
	widths := slices.Clone(t.wanted)
	total := 0
	for _, width := range widths {
		total += width
	}
	for limit := slices.Max(widths); total > room; limit-- {
		if limit <= narrowestColumn {
			return nil
		}
		for i := range widths {
			if widths[i] == limit && total > room {
				widths[i]--
				total--
			}
		}
	}
	return widths
}

// row draws one row of a table in room cells.
func (t *table) row(th *theme.Theme, b block, room int) (lines []string) {
	widths := t.widths(room)
	if widths == nil {
		return t.rowAsList(th, b, room)
	}
	// A line under the head, and between rows if they can take several lines.
	if b.row == 1 || b.row > 1 && !slices.Equal(widths, t.wanted) {
		dashes := make([]string, len(widths))
		for i, width := range widths {
			dashes[i] = strings.Repeat("─", width)
		}
		lines = append(lines, th.Border.Render(strings.Join(dashes, "─┼─")))
	}
	wrapped, height := make([][]string, len(widths)), 1
	for i, cell := range b.cells {
		wrapped[i] = theme.Wrap(cell, widths[i])
		height = max(height, len(wrapped[i]))
	}
	parts := make([]string, len(widths))
	for n := range height {
		for i, width := range widths {
			text := ""
			if n < len(wrapped[i]) {
				text = wrapped[i][n]
			}
			parts[i] = theme.Fit(theme.Spaces((width-theme.Width(text))*int(t.align[i])/2)+text, width)
		}
		lines = append(lines, strings.TrimRight(strings.Join(parts, th.Border.Render(" │ ")), " "))
	}
	return lines
}

// rowAsList draws a row of a table that is too wide, as one "head: cell" a line.
func (t *table) rowAsList(th *theme.Theme, b block, room int) (lines []string) {
	if b.row == 0 {
		return theme.Wrap(strings.Join(b.cells, th.Border.Render(" │ ")), room)
	}
	lines = []string{th.Border.Render(strings.Repeat("─", room))}
	for i, cell := range b.cells {
		lines = append(lines, theme.Wrap(t.head[i]+": "+cell, room)...)
	}
	return lines
}
