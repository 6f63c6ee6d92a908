package review

import (
	"fmt"
	"maps"
	"slices"

	"rein/internal/safetext"
	"rein/tools/lsp"
	"rein/ui/layout"
	"rein/ui/theme"
)

// This file puts compiler errors under their lines. A line that the diff leaves out is added after its last hunk.

const maxErrorsOnLine, maxErrorRows = 3, 3

// spot is a line of the new side or, in a hunk that is dropped, of the old.
type spot struct {
	old  bool
	line int32
}

// SetErrors shows the errors in what is kept of the files, in the place of any earlier ones.
func (v *View) SetErrors(errors []lsp.Error) {
	for _, s := range v.sections {
		found := map[spot][]string{}
		for _, e := range errors {
			if e.Path == s.file.Path && len(s.new.lines) > 0 {
				at := s.spotOf(e.Line - 1)
				found[at] = append(found[at], e.Message)
			}
		}
		if !maps.EqualFunc(found, s.errors, slices.Equal) {
			s.errors, s.width, v.laidOut.width = found, 0, 0 // to be laid out again
		}
	}
}

// HasFile reports whether a file's errors are shown in the review itself.
func (v *View) HasFile(path string) bool {
	return slices.ContainsFunc(v.sections, func(s *section) bool { return s.file.Path == path && len(s.new.lines) > 0 })
}

// spotOf finds a line of the kept text.
func (s *section) spotOf(line int) spot {
	for i, hunk := range s.diff.Hunks {
		for _, edit := range hunk {
			if !s.isDropped(i) || line < edit.New.Start {
				continue
			}
			if line < edit.New.Start+edit.Old.Len() {
				return spot{old: true, line: int32(edit.Old.Start + line - edit.New.Start)}
			}
			line += edit.New.Len() - edit.Old.Len()
		}
	}
	return spot{line: int32(min(line, len(s.new.lines)-1))}
}

// placeErrors wraps each error under the entry of its line.
func (s *section) placeErrors() {
	s.entries, s.seen, s.errorRows = s.entries[:s.ofDiff], s.seen[:s.ofDiff], map[int][]string{}
	if len(s.errors) == 0 {
		return
	}
	left := maps.Clone(s.errors)
	put := func(index int) {
		e := s.entries[index]
		for _, at := range []spot{{true, e.old}, {false, e.new}} {
			s.errorRows[index] = append(s.errorRows[index], s.wrapErrors(left[at])...)
			delete(left, at)
		}
	}
	for i, e := range s.entries {
		if e.role == unchanged || e.role == changed {
			put(i)
		}
	}
	for i, at := range slices.SortedFunc(maps.Keys(left), func(a, b spot) int { return int(a.line - b.line) }) {
		if i == 0 {
			s.add(elsewhere, none, none, none)
		}
		s.add(unchanged, none, none, int(at.line))
		put(len(s.entries) - 1)
	}
	s.seen = append(s.seen, make([]bool, len(s.entries)-s.ofDiff)...)
}

func (s *section) wrapErrors(messages []string) (rows []string) {
	if more := len(messages) - maxErrorsOnLine; more > 0 {
		messages = append(slices.Clone(messages[:maxErrorsOnLine]), fmt.Sprintf("and %d more", more))
	}
	indent := theme.Spaces(s.gutterWidth() - signWidth)
	for _, message := range messages {
		text := layout.Clamp(s.theme.Bad.Render(safetext.Visible(message)), max(s.width-s.marksWidth()-s.gutterWidth(), 1), maxErrorRows)
		rows = append(rows, layout.Hang(indent+(s.theme.Bad+s.theme.Bold).Render("▲ "), text)...)
	}
	return rows
}
