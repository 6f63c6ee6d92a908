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

func (v *View) marksWidth() int {
	switch {
	case v.subject == listing:
		return 0
	case v.readOnly:
		return 1
	}
	return 3
}

func (v *View) columnWidth() int {
	if v.twoColumns {
		return (v.width - v.marksWidth() - splitWidth) / 2
	}
	return v.width - v.marksWidth()
}

func (v *View) gutterWidth() int {
	switch {
	case v.subject == listing:
		return v.digits + 1
	case v.subject == steps:
		return v.digits + len(". ")
	case v.twoColumns:
		return v.digits + 1 + signWidth
	case v.width < narrowestNumbered:
		return signWidth
	}
	return 2*(v.digits+1) + signWidth
}

func (v *View) draw(row int) string {
	index := v.entryAt(row)
	e, n := v.entries[index], row-v.starts[index]
	marks := v.marks(e, row)
	switch {
	case v.subject != change:
		return marks + v.listed(e, n)
	case e.role == identical:
		return marks + v.theme.Muted.Render("no lines change")
	case e.role == skipped:
		dashes := func(count int) string { return v.theme.Border.Render(strings.Repeat("╌", max(count, 0))) }
		label := marks + dashes(v.gutterWidth()-1) + v.theme.Muted.Render(fmt.Sprintf(" %d unchanged lines ", e.old))
		return label + dashes(v.width-theme.Width(label))
	case v.twoColumns:
		removed, added := e, e
		removed.new, added.old = none, none
		return marks + theme.Fit(v.column(removed, n), v.columnWidth()) + v.theme.Border.Render("│") + v.column(added, n)
	}
	return marks + v.column(e, n)
}

// marks draws a bar beside the current part, and on a part's first row in view whether it is kept.
func (v *View) marks(e entry, row int) string {
	if e.part == none || v.readOnly {
		return theme.Spaces(v.marksWidth())
	}
	bar, verdict := " ", " "
	if int(e.part) == v.current {
		bar = v.theme.Accent.Render("▌")
	}
	switch {
	case v.dropped[e.part]:
		verdict = v.theme.Bad.Render("✗")
	case row == max(v.extent(int(e.part)).Start, v.top):
		verdict = v.theme.Good.Render("✓")
	}
	return bar + verdict + " "
}

// listed draws row n of a step, or of a line of a listing.
func (v *View) listed(e entry, n int) string {
	th, label, style := v.theme, v.number(e.new, n), v.theme.Text
	switch {
	case v.subject == steps && n == 0:
		label = strings.TrimSuffix(label, " ") + ". "
	case v.subject == steps:
		label = theme.Spaces(v.gutterWidth())
	case len(v.new.lines) == 1 && n == 0:
		label = theme.Fit(v.prompt, v.gutterWidth())
	}
	if v.subject == steps && v.dropped[e.part] {
		style = th.Muted + th.Struck
	}
	l := v.new.line(e.new, th)
	from, to, _ := v.new.row(e.new, n, l)
	return th.Muted.Render(label) + style.Render(paintRow(l.shown, from, to, nil, v.new.colours(e.new), l.hidden))
}

// number draws the number of a line on its first row, and on later rows a sign that they are the same line.
func (v *View) number(index int32, n int) string {
	if index == none {
		return theme.Spaces(v.digits + 1)
	}
	if n > 0 {
		return theme.Spaces(v.digits-1) + "┆ "
	}
	number := strconv.Itoa(int(index) + 1)
	return theme.Spaces(v.digits-len(number)) + number + " "
}

// numbers draws the line numbers of a diff's column, which shows the line at index.
func (v *View) numbers(e entry, index int32, n int) string {
	switch {
	case v.twoColumns:
		return v.number(index, n)
	case v.width < narrowestNumbered:
		return ""
	}
	return v.number(e.old, n) + v.number(e.new, n)
}

// column draws row n of a diff's entry: of its new line if it has one, else of its old line.
func (v *View) column(e entry, n int) string {
	th := v.theme
	side, index, sign, signStyle, tint := &v.new, e.new, "+ ", th.Added, th.AddedLine
	if e.new == none {
		side, index, sign, signStyle, tint = &v.old, e.old, "- ", th.Removed, th.RemovedLine
	}
	if index == none {
		return ""
	}
	if e.role == unterminated {
		return theme.Spaces(v.gutterWidth()-signWidth) + th.Warn.Render(`\ no final newline`)
	}
	l := side.line(index, th)
	from, to, ok := side.row(index, n, l)
	if !ok {
		return ""
	}
	numbers := th.Muted.Render(v.numbers(e, index, n))
	if e.role == unchanged {
		return numbers + theme.Spaces(signWidth) + paintRow(l.shown, from, to, nil, side.colours(index), l.hidden)
	}
	if v.dropped[e.part] {
		style := th.Muted
		if side == &v.new {
			style += th.Struck
		}
		return numbers + th.Muted.Render(sign) + style.Render(paintRow(l.shown, from, to, nil, l.hidden))
	}
	if !l.compared {
		v.markWords(e)
		l.compared = true
	}
	if !th.Tinted {
		return numbers + tint.Render(sign+paintRow(l.shown, from, to, l.words, l.words, l.hidden))
	}
	body := paintRow(l.shown, from, to, l.words, side.colours(index), l.words, l.hidden)
	return numbers + tint.Render(signStyle.Render(sign)+theme.Fit(body, v.room))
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
