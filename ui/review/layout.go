package review

import (
	"sort"
	"strconv"

	"rein/internal/change/diff"
)

const (
	none = -1
	// narrowestSplit is the least width at which two columns are of use.
	narrowestSplit = 56
	// narrowestNumbered is the least width at which a diff has room for line numbers.
	narrowestNumbered = 32
)

type role uint8

const (
	unchanged role = iota
	changed
	unterminated // says that the line above has no line break
	skipped      // stands for as many unchanged lines as its old field counts
	identical    // says that there is no change
)

// entry is one line of the review before wrapping. Side by side it can hold a line of each side.
type entry struct {
	role           role
	part, old, new int32 // each may be none
}

// layout places the entries at one width. Only heights are worked out ahead; rows are drawn when in view.
type layout struct {
	entries    []entry
	starts     []int       // the first row of each entry, then the number of rows
	parts      []diff.Span // the entries of each part
	twoColumns bool
	digits     int // of a line number
	room       int // cells for text in a column
}

func (l *layout) rows() int {
	if len(l.starts) == 0 {
		return 0
	}
	return l.starts[len(l.starts)-1]
}

func (l *layout) entryAt(row int) int { return sort.SearchInts(l.starts, row+1) - 1 }

// extent returns the rows of a part.
func (l *layout) extent(part int) diff.Span {
	return diff.Span{Start: l.starts[l.parts[part].Start], End: l.starts[l.parts[part].End]}
}

// fit lays the review out for a width, and keeps the user's place.
func (v *View) fit(width int) {
	twoColumns := v.split && v.subject == change && width >= narrowestSplit
	if !v.stale && width == v.width && twoColumns == v.twoColumns {
		return
	}
	v.stale = false
	anchor, rearranged := 0, v.starts == nil || twoColumns != v.twoColumns
	if v.top > 0 && !rearranged {
		anchor = v.entryAt(v.top)
	}
	if rearranged {
		v.layout = layout{twoColumns: twoColumns}
		v.arrange()
	}
	v.width, v.digits = width, len(strconv.Itoa(max(len(v.old.lines), len(v.new.lines))))
	v.room = max(v.columnWidth()-v.gutterWidth(), 1)
	v.old.rewrap(v.room)
	v.new.rewrap(v.room)
	v.starts = make([]int, len(v.entries)+1)
	for i, e := range v.entries {
		height := 1
		if e.role == unchanged || e.role == changed {
			height = max(v.old.height(e.old), v.new.height(e.new))
		}
		v.starts[i+1] = v.starts[i] + height
	}
	v.top = v.starts[anchor]
	if rearranged && v.current > 0 {
		v.top = max(v.extent(v.current).Start-v.margin(), 0)
	}
}

func (v *View) arrange() {
	if v.subject == change {
		v.arrangeDiff()
		return
	}
	for i := range v.new.lines {
		part := none
		if v.subject == steps {
			part, v.parts = i, append(v.parts, diff.Span{Start: i, End: i + 1})
		}
		v.add(unchanged, part, none, i)
	}
}

func (v *View) add(role role, part, oldLine, newLine int) {
	v.entries = append(v.entries, entry{role, int32(part), int32(oldLine), int32(newLine)})
}

func (v *View) arrangeDiff() {
	var last diff.Edit
	// context adds the unchanged lines that lie from one distance to another after the last edit.
	context := func(part, from, to int) {
		for i := from; i < to; i++ {
			v.add(unchanged, part, last.Old.End+i, last.New.End+i)
		}
	}
	for part, hunk := range v.diff.Hunks {
		between := hunk[0].Old.Start - last.Old.End
		switch hidden := between - 2*diff.Context; {
		case part == 0:
			context(none, max(between-diff.Context, 0), between)
		case hidden > 1:
			context(none, 0, diff.Context)
			v.add(skipped, none, hidden, none)
			context(none, between-diff.Context, between)
		default:
			context(none, 0, between)
		}
		first := len(v.entries)
		for i, edit := range hunk {
			if i > 0 {
				context(part, 0, edit.Old.Start-last.Old.End)
			}
			v.arrangeEdit(part, edit)
			last = edit
		}
		v.parts = append(v.parts, diff.Span{Start: first, End: len(v.entries)})
	}
	if len(v.parts) == 0 {
		v.add(identical, none, none, none)
		return
	}
	context(none, 0, min(diff.Context, len(v.old.lines)-last.Old.End))
}

func (v *View) arrangeEdit(part int, edit diff.Edit) {
	// columns adds the lines of two ranges next to each other.
	columns := func(olds, news diff.Span) {
		for i := range max(olds.Len(), news.Len()) {
			v.add(changed, part, nth(olds, i), nth(news, i))
		}
		if oldEnd, newEnd := v.old.unterminated(olds), v.new.unterminated(news); oldEnd != none || newEnd != none {
			v.add(unterminated, part, oldEnd, newEnd)
		}
	}
	if v.twoColumns {
		columns(edit.Old, edit.New)
		return
	}
	columns(edit.Old, diff.Span{})
	columns(diff.Span{}, edit.New)
}

func nth(lines diff.Span, n int) int {
	if n >= lines.Len() {
		return none
	}
	return lines.Start + n
}
