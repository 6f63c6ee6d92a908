package review

import (
	"slices"
	"sort"
	"strconv"

	"rein/internal/change/diff"
)

const (
	none = -1
	// whole stands for a part in a section that has none.
	whole = -2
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
	elsewhere    // says that the lines below are shown only for their errors
)

// entry is one line of the review before wrapping. Side by side it can hold a line of each side.
type entry struct {
	role           role
	part, old, new int32 // each may be none
}

// placement places the entries at one width. Only heights are worked out ahead; rows are drawn when in view.
type placement struct {
	heading    []string // the rows above the first entry
	entries    []entry
	ofDiff     int              // how many of them are not there only for an error
	errorRows  map[int][]string // the last rows of an entry
	seen       []bool           // for each entry, that it has been in view
	unseen     int              // changed entries that have not
	starts     []int            // the first row of each entry, then the number of rows
	parts      []diff.Span      // the entries of each part
	twoColumns bool
	digits     int // of a line number
	room       int // cells for text in a column
}

func (l *placement) rows() int {
	if len(l.starts) == 0 {
		return 0
	}
	return l.starts[len(l.starts)-1]
}

func (l *placement) entryAt(row int) int { return sort.SearchInts(l.starts, row+1) - 1 }

// extent returns the rows of a part.
func (l *placement) extent(part int) diff.Span {
	if part == whole {
		return diff.Span{End: l.rows()}
	}
	return diff.Span{Start: l.starts[l.parts[part].Start], End: l.starts[l.parts[part].End]}
}

// see notes that some rows are in view.
func (l *placement) see(rows diff.Span) {
	for i := max(l.entryAt(rows.Start), 0); i < len(l.entries) && l.starts[i+1] <= rows.End; i++ {
		if !l.seen[i] && l.entries[i].role == changed {
			l.unseen--
		}
		l.seen[i] = true
	}
}

// fit lays the section out in a look.
func (s *section) fit(to look) {
	if to == s.look {
		return
	}
	if to.theme != s.theme {
		lexer := s.lexer(to.theme)
		s.old.recolour(lexer)
		s.new.recolour(lexer)
	}
	s.look = to
	if twoColumns := s.subject == fileChange && to.split; s.starts == nil || twoColumns != s.twoColumns {
		allSeen := s.starts != nil && s.unseen == 0
		s.placement = placement{twoColumns: twoColumns}
		s.arrange()
		s.ofDiff = len(s.entries)
		if s.seen = slices.Repeat([]bool{allSeen}, len(s.entries)); allSeen {
			s.unseen = 0
		}
	}
	s.heading = s.drawHeading()
	s.digits = len(strconv.Itoa(max(s.old.lastNumber(), s.new.lastNumber())))
	s.room = max(s.columnWidth()-s.gutterWidth(), 1)
	s.old.rewrap(s.room)
	s.new.rewrap(s.room)
	s.placeErrors()
	s.starts = make([]int, len(s.entries)+1)
	s.starts[0] = len(s.heading)
	for i, e := range s.entries {
		height := 1
		if e.role == unchanged || e.role == changed {
			height = max(s.old.height(e.old), s.new.height(e.new))
		}
		s.starts[i+1] = s.starts[i] + height + len(s.errorRows[i])
	}
}

func (s *section) arrange() {
	if s.subject == fileChange {
		s.arrangeDiff()
		return
	}
	for i := range s.new.lines {
		part := none
		if s.subject == steps {
			part, s.parts = i, append(s.parts, diff.Span{Start: i, End: i + 1})
		}
		s.add(unchanged, part, none, i)
	}
}

func (s *section) add(role role, part, oldLine, newLine int) {
	s.entries = append(s.entries, entry{role, int32(part), int32(oldLine), int32(newLine)})
	if role == changed {
		s.unseen++
	}
}

func (s *section) arrangeDiff() {
	var last diff.Edit
	// context adds the unchanged lines that lie from one distance to another after the last edit.
	context := func(part, from, to int) {
		for i := from; i < to; i++ {
			s.add(unchanged, part, last.Old.End+i, last.New.End+i)
		}
	}
	for part, hunk := range s.diff.Hunks {
		between := hunk[0].Old.Start - last.Old.End
		switch hidden := between - 2*diff.Context; {
		case part == 0:
			context(none, max(between-diff.Context, 0), between)
		case hidden > 1:
			context(none, 0, diff.Context)
			s.add(skipped, none, hidden, none)
			context(none, between-diff.Context, between)
		default:
			context(none, 0, between)
		}
		first := len(s.entries)
		for i, edit := range hunk {
			if i > 0 {
				context(part, 0, edit.Old.Start-last.Old.End)
			}
			s.arrangeEdit(part, edit)
			last = edit
		}
		s.parts = append(s.parts, diff.Span{Start: first, End: len(s.entries)})
	}
	if len(s.parts) > 0 {
		context(none, 0, min(diff.Context, len(s.old.lines)-last.Old.End))
	} else if !s.hasHeading() {
		s.add(identical, none, none, none)
	}
}

func (s *section) arrangeEdit(part int, edit diff.Edit) {
	// columns adds the lines of two ranges next to each other.
	columns := func(olds, news diff.Span) {
		for i := range max(olds.Len(), news.Len()) {
			s.add(changed, part, nth(olds, i), nth(news, i))
		}
		if oldEnd, newEnd := s.old.unterminated(olds), s.new.unterminated(news); oldEnd != none || newEnd != none {
			s.add(unterminated, part, oldEnd, newEnd)
		}
	}
	if s.twoColumns {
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
