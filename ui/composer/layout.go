package composer

import (
	"strings"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"

	"rein/ui/theme"
)

// row is a part of a line that fits the width.
type row struct {
	line, column int    // where it starts, in characters
	text         string // with the spaces at its break
}

// View returns at most the given number of rows, and the cursor's place among them.
// The cursor may stand in the column after the last.
func (in *Input) View(width, most int) (lines []string, cursor *tea.Cursor) {
	if width != in.width {
		in.width, in.rows = width, nil
	}
	x, y := in.place()
	in.top = max(min(in.top, y, len(in.rows)-most), y-most+1, 0)
	for _, row := range in.rows[in.top:min(in.top+most, len(in.rows))] {
		lines = append(lines, strings.TrimRight(row.text, " "))
	}
	return lines, tea.NewCursor(max(min(x, width), 0), y-in.top)
}

// AtEdge reports whether the cursor is on the first and on the last row.
func (in *Input) AtEdge() (first, last bool) {
	_, y := in.place()
	return y == 0, y == len(in.rows)-1
}

// place returns the cursor's cell among all rows.
func (in *Input) place() (x, y int) {
	if in.rows == nil {
		in.layOut()
	}
	line, column := in.area.Line(), in.area.Column()
	for i, row := range in.rows {
		if row.line == line && row.column <= column {
			y = i
		}
	}
	text := []rune(in.rows[y].text)
	return theme.Width(string(text[:min(column-in.rows[y].column, len(text))])), y
}

func (in *Input) layOut() {
	for number, line := range strings.Split(in.area.Value(), "\n") {
		for column, more := 0, true; more; more = line != "" {
			_, rest := theme.ProseRow(line, max(in.width, 2))
			in.rows = append(in.rows, row{number, column, line[:rest]})
			column, line = column+utf8.RuneCountInString(line[:rest]), line[rest:]
		}
	}
}

// moveRows moves the cursor down, or up, and keeps its column where the row is long enough.
func (in *Input) moveRows(by int) {
	x, y := in.place()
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
	text := []rune(to.text)
	if y+1 < len(in.rows) && in.rows[y+1].line == to.line {
		text = text[:len(text)-1] // its end is the start of the next row
	}
	for theme.Width(string(text)) > x {
		text = text[:len(text)-1]
	}
	in.area.SetCursorColumn(to.column + len(text))
}
