package composer

import (
	"sort"
	"strings"

	tea "charm.land/bubbletea/v2"
	"golang.org/x/text/unicode/norm"

	"rein/ui/theme"
)

// row is a part of a line, as it is shown, that fits the width.
type row struct {
	line   int
	offset int    // where it starts, in bytes of the shown line
	text   string // with the spaces at its break
}

// composed returns text as it is drawn, in Unicode's composed form. Terminals give a decomposed Hangul syllable
// two cells, but Bubble Tea adds up its letters and would put the cursor further right.
func composed(text string) string { return norm.NFC.String(text) }

// View returns at most the given number of rows, and the cursor's place among them.
// The cursor may stand in the column after the last.
func (in *Input) View(width, most int) (lines []string, cursor *tea.Cursor) {
	if width != in.width {
		in.width, in.rows = width, nil
	}
	x, y := in.cursorCell()
	in.top = max(min(in.top, y, len(in.rows)-most), y-most+1, 0)
	for _, row := range in.rows[in.top:min(in.top+most, len(in.rows))] {
		lines = append(lines, strings.TrimRight(row.text, " "))
	}
	return lines, tea.NewCursor(max(min(x, width), 0), y-in.top)
}

// AtEdge reports whether the cursor is on the first and on the last row.
func (in *Input) AtEdge() (first, last bool) {
	_, y := in.cursorCell()
	return y == 0, y == len(in.rows)-1
}

// cursorCell returns the cursor's cell among all rows.
func (in *Input) cursorCell() (x, y int) {
	if in.rows == nil {
		in.layOut()
	}
	before := composed(in.BeforeCursor())
	for i, row := range in.rows {
		if row.line == in.area.Line() && row.offset <= len(before) {
			y = i
		}
	}
	return theme.Width(before[in.rows[y].offset:]), y
}

func (in *Input) layOut() {
	for number, line := range strings.Split(composed(in.area.Value()), "\n") {
		for offset := 0; ; {
			_, size := theme.ProseRow(line[offset:], max(in.width, 2))
			in.rows = append(in.rows, row{number, offset, line[offset : offset+size]})
			if offset += size; offset == len(line) {
				break
			}
		}
	}
}

// moveRows moves the cursor down, or up, and keeps its column where the row is long enough.
func (in *Input) moveRows(by int) {
	x, y := in.cursorCell()
	if y += by; y < 0 || y >= len(in.rows) {
		return
	}
	to := in.rows[y]
	for in.area.Line() > to.line {
		in.area.CursorStart()
		in.area, _ = in.area.Update(tea.KeyPressMsg{Code: tea.KeyLeft})
	}
	for in.area.Line() < to.line {
		in.area.CursorEnd()
		in.area, _ = in.area.Update(tea.KeyPressMsg{Code: tea.KeyRight})
	}
	last := to.offset + len(to.text)
	if y+1 < len(in.rows) && in.rows[y+1].line == to.line {
		last-- // the end of this row is the start of the next
	}
	line := in.currentLine()
	tooFar := sort.Search(len(line)+1, func(column int) bool {
		before := composed(string(line[:column]))
		return len(before) > last || len(before) > to.offset && theme.Width(before[to.offset:]) > x
	})
	in.area.SetCursorColumn(tooFar - 1) // which goes back to the start of a character
}
