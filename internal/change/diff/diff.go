// Package diff compares two texts by lines and by words, and applies any choice of the changes exactly.
package diff

import (
	"slices"
	"strings"
)

// Context is how many unchanged lines are shown on each side of a change.
const Context = 3

// Span is the range from Start up to, but without, End.
type Span struct{ Start, End int }

// Len returns the size of the range.
func (s Span) Len() int { return s.End - s.Start }

// Edit replaces a range of old lines with a range of new ones. Either may be empty.
type Edit struct{ Old, New Span }

// Hunk is what is kept or dropped as one: edits with only a bracket or blank line or two between them.
type Hunk []Edit

// Diff is the difference between two texts. Lines keep their endings, and may hold any bytes.
type Diff struct {
	Old, New []string
	Hunks    []Hunk
}

// Compare finds the hunks that turn before into after. The same texts always give the same hunks.
func Compare(before, after string) Diff {
	d := Diff{Old: lines(before), New: lines(after)}
	found := edits(d.Old, d.New)
	first, floor := 0, 0 // the first edit of the hunk in hand, and the old line after the last edit
	for i := range found {
		found[i] = d.slide(found[i], floor)
		if i > 0 && !filler(d.Old[floor:found[i].Old.Start]) {
			d.Hunks, first = append(d.Hunks, found[first:i]), i
		}
		floor = found[i].Old.End
	}
	if len(found) > 0 {
		d.Hunks = append(d.Hunks, found[first:])
	}
	return d
}

func lines(text string) []string {
	return slices.AppendSeq(make([]string, 0, strings.Count(text, "\n")+1), strings.Lines(text))
}

// filler reports whether unchanged lines are too slight to part two hunks.
func filler(lines []string) bool {
	return len(lines) <= 2 && strings.Trim(strings.Join(lines, ""), " \t\r\n{}[]();,") == ""
}

// slide moves an insertion or deletion that could as well stand higher, but below old line floor, up to
// where it ends in a blank line. A new function then starts at its comment and not inside its neighbour's.
func (d Diff) slide(edit Edit, floor int) Edit {
	lines, span := d.New, edit.New
	if edit.New.Len() == 0 {
		lines, span = d.Old, edit.Old
	} else if edit.Old.Len() > 0 {
		return edit
	}
	for up := 0; ; up++ {
		last := lines[span.End-up-1]
		if strings.TrimSpace(last) == "" {
			return Edit{edit.Old.shift(-up), edit.New.shift(-up)}
		}
		if edit.Old.Start-up-1 <= floor || lines[span.Start-up-1] != last {
			return edit
		}
	}
}

func (s Span) shift(by int) Span { return Span{s.Start + by, s.End + by} }

// Apply returns the old text with just the hunks that keep accepts.
func (d Diff) Apply(keep func(hunk int) bool) string {
	result, next := make([]string, 0, len(d.New)), 0
	for i, hunk := range d.Hunks {
		if !keep(i) {
			continue
		}
		for _, edit := range hunk {
			result = append(result, d.Old[next:edit.Old.Start]...)
			result = append(result, d.New[edit.New.Start:edit.New.End]...)
			next = edit.Old.End
		}
	}
	return strings.Join(append(result, d.Old[next:]...), "")
}

// Stat counts the lines that the hunk adds and removes.
func (h Hunk) Stat() (added, removed int) {
	for _, edit := range h {
		added, removed = added+edit.New.Len(), removed+edit.Old.Len()
	}
	return added, removed
}

// Stat counts the lines added and removed between two texts.
func Stat(before, after string) (added, removed int) {
	return slices.Concat(Compare(before, after).Hunks...).Stat()
}
