package review

import (
	"fmt"
	"sort"
	"strconv"
	"strings"

	"rein/ui/theme"
)

// A row is the marks of its part, then one or two columns, each a gutter and text.
const (
	signWidth  = 2
	splitWidth = 1
)

func (s *section) marksWidth() int {
	switch {
	case s.subject == listing:
		return 0
	case s.readOnly:
		return 1
	}
	return 3
}

func (s *section) columnWidth() int {
	if s.twoColumns {
		return (s.width - s.marksWidth() - splitWidth) / 2
	}
	return s.width - s.marksWidth()
}

func (s *section) gutterWidth() int {
	switch {
	case s.subject == listing:
		return s.digits + 1
	case s.subject == steps:
		return s.digits + len(". ")
	case s.twoColumns:
		return s.digits + 1 + signWidth
	case s.width < narrowestNumbered:
		return signWidth
	}
	return 2*(s.digits+1) + signWidth
}

// draw draws a row. Current is the part that is selected, and top the first row in view.
func (s *section) draw(row, current, top int) string {
	if row < len(s.heading) {
		return s.headingMarks(row, current) + s.heading[row]
	}
	index := s.entryAt(row)
	e, n := s.entries[index], row-s.starts[index]
	marks := theme.Spaces(s.marksWidth())
	if part := int(e.part); part != none && !s.readOnly {
		marks = s.marks(part == current, s.isDropped(part), row == max(s.extent(part).Start, top))
	}
	errors := s.errorRows[index]
	switch errorRow := row - s.starts[index+1] + len(errors); {
	case errorRow >= 0:
		return marks + errors[errorRow]
	case s.subject != fileChange:
		return marks + s.listed(e, n)
	case e.role == identical:
		return marks + s.theme.Muted.Render("no lines change")
	case e.role == skipped:
		return s.divider(marks, fmt.Sprintf("%d unchanged lines", e.old))
	case e.role == elsewhere:
		return s.divider(marks, "elsewhere in this file")
	case s.twoColumns:
		removed, added := e, e
		removed.new, added.old = none, none
		return marks + theme.Fit(s.column(removed, n), s.columnWidth()) + s.theme.Border.Render("│") + s.column(added, n)
	}
	return marks + s.column(e, n)
}

// divider draws a row of dashes with a label in it.
func (s *section) divider(marks, label string) string {
	dashes := func(count int) string { return s.theme.Border.Render(strings.Repeat("╌", max(count, 0))) }
	row := marks + dashes(s.gutterWidth()-1) + s.theme.Muted.Render(" "+label+" ")
	return row + dashes(s.width-theme.Width(row))
}

// marks draws a bar beside the current part, a cross beside a dropped one, and a tick on the first row of a kept one.
func (s *section) marks(current, dropped, first bool) string {
	bar, verdict := " ", " "
	if current {
		bar = s.theme.Accent.Render("▌")
	}
	switch {
	case dropped:
		verdict = s.theme.Bad.Render("✗")
	case first:
		verdict = s.theme.Good.Render("✓")
	}
	return bar + verdict + " "
}

// headingMarks lets the heading stand for a file that has no hunks, such as one that is only renamed.
func (s *section) headingMarks(row, current int) string {
	if s.readOnly || s.subject == steps {
		return theme.Spaces(s.marksWidth())
	}
	return s.marks(current == whole, !s.kept(), row == 0 && len(s.dropped) == 0)
}

// listed draws row n of a step, or of a line of a listing.
func (s *section) listed(e entry, n int) string {
	th, label, style := s.theme, s.number(e.new, n), s.theme.Text
	switch {
	case s.subject == steps && n == 0:
		label = strings.TrimSuffix(label, " ") + ". "
	case s.subject == steps:
		label = theme.Spaces(s.gutterWidth())
	case len(s.new.lines) == 1 && n == 0:
		label = theme.Fit(s.prompt, s.gutterWidth())
	}
	if s.subject == steps && s.isDropped(int(e.part)) {
		style = th.Muted + th.Struck
	}
	l := s.new.line(e.new, th)
	from, to, _ := s.new.row(e.new, n, l)
	return th.Muted.Render(label) + style.Render(paintRow(l.shown, from, to, nil, s.new.colours(e.new), l.hidden))
}

// number draws the number of a line on its first row, and on later rows a sign that they are the same line.
func (s *section) number(index int32, n int) string {
	if index == none {
		return theme.Spaces(s.digits + 1)
	}
	if n > 0 {
		return theme.Spaces(s.digits-1) + "┆ "
	}
	number := strconv.Itoa(int(index) + 1)
	return theme.Spaces(s.digits-len(number)) + number + " "
}

// numbers draws the line numbers of a diff's column, which shows the line at index.
func (s *section) numbers(e entry, index int32, n int) string {
	switch {
	case s.twoColumns:
		return s.number(index, n)
	case s.width < narrowestNumbered:
		return ""
	}
	return s.number(s.old.origin(e.old), n) + s.number(s.new.origin(e.new), n)
}

// column draws row n of a diff's entry: of its new line if it has one, else of its old line.
func (s *section) column(e entry, n int) string {
	th := s.theme
	side, index, sign, signStyle, tint := &s.new, e.new, "+ ", th.Added, th.AddedLine
	if e.new == none {
		side, index, sign, signStyle, tint = &s.old, e.old, "- ", th.Removed, th.RemovedLine
	}
	if index == none {
		return ""
	}
	if e.role == unterminated {
		return theme.Spaces(s.gutterWidth()-signWidth) + th.Warn.Render(`\ no final newline`)
	}
	l := side.line(index, th)
	from, to, ok := side.row(index, n, l)
	if !ok {
		return ""
	}
	numbers := th.Muted.Render(s.numbers(e, index, n))
	if e.role == unchanged {
		return numbers + theme.Spaces(signWidth) + paintRow(l.shown, from, to, nil, side.colours(index), l.hidden)
	}
	if s.isDropped(int(e.part)) {
		style := th.Muted
		if side == &s.new {
			style += th.Struck
		}
		return numbers + th.Muted.Render(sign) + style.Render(paintRow(l.shown, from, to, nil, l.hidden))
	}
	if !l.compared {
		s.markWords(e)
		l.compared = true
	}
	if !th.Tinted {
		return numbers + tint.Render(sign+paintRow(l.shown, from, to, l.words, l.words, l.hidden))
	}
	body := paintRow(l.shown, from, to, l.words, side.colours(index), l.words, l.hidden)
	return numbers + tint.Render(signStyle.Render(sign)+theme.Fit(body, s.room))
}

// paintRow paints one row of a line and turns its tabs into spaces. In a changed word that is only white
// space, tabs and spaces are drawn as → and ·.
func paintRow(shown string, from, to int, words []theme.Mark, layers ...[]theme.Mark) string {
	var row strings.Builder
	for column := 0; from < to; {
		// A stretch ends at the edge of a changed word or at a tab, and a tab is a stretch of its own.
		end, onlySpace := to, false
		if i := sort.Search(len(words), func(i int) bool { return words[i].End > from }); i < len(words) {
			if word := words[i]; word.Start > from {
				end = min(to, word.Start)
			} else {
				end = min(to, word.End)
				onlySpace = ink(shown[from:end]) == 0
			}
		}
		tab := strings.IndexByte(shown[from:end], '\t')
		if tab >= 0 {
			end = from + max(tab, 1)
		}
		painted, width := theme.Paint(shown, from, end, layers...), theme.Width(shown[from:end])
		tabSign := " "
		if onlySpace {
			painted, tabSign = strings.ReplaceAll(painted, " ", "·"), "→"
		}
		if tab == 0 {
			width = theme.TabWidth - column%theme.TabWidth
			painted = strings.Replace(painted, "\t", tabSign+theme.Spaces(width-1), 1)
		}
		row.WriteString(painted)
		from, column = end, column+width
	}
	return row.String()
}
