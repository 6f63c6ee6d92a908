package review

import (
	"image"
	"sort"

	"rein/internal/change/diff"
	"rein/ui/theme"
)

// This file holds the part of a review that is in view, and moves it. Rows are counted through all sections.

// leastRows is how many rows of a longer review must be in view before anyone can judge it.
const leastRows = 3

// LeastHeight returns the fewest rows in which the review is legible. Among several files, one more names the current one.
func (v *View) LeastHeight(width int) int {
	return v.Height(width, leastRows+min(len(v.sections)-1, 1))
}

// Height returns the rows needed at a width, but no more than most.
func (v *View) Height(width, most int) int {
	v.fit(width)
	return min(v.listHeight(most)+v.reach(most), most)
}

// Lines draws at most height rows of at most width cells.
func (v *View) Lines(width, height int) []string {
	listed := v.listHeight(height)
	v.height = max(height-listed, 1)
	v.fit(width)
	v.moveTo(v.top)
	if size := image.Pt(width, height); size != v.drawnAt {
		v.drawnAt = size
		v.reveal()
	}
	var diffs []string
	for row, end := v.top, min(v.top+height-listed, v.rows()); row < end; {
		i := v.sectionAt(row)
		rows := diff.Span{Start: row - v.starts[i], End: min(end, v.starts[i+1]) - v.starts[i]}
		diffs, row = append(diffs, v.drawSection(i, rows)...), row+rows.Len()
	}
	lines := append(v.drawList(listed), diffs...) // after the diffs, since it tells which have been in view
	for i, line := range lines {
		lines[i] = theme.Cut(line, width)
	}
	return lines
}

func (v *View) drawSection(index int, rows diff.Span) (lines []string) {
	s, current := v.sections[index], none
	if at := v.stops[v.current]; at.section == index {
		current = at.part
	}
	s.see(rows)
	s.visited = s.visited || rows.Start == 0
	for row := rows.Start; row < rows.End; row++ {
		lines = append(lines, s.draw(row, current, rows.Start))
	}
	return lines
}

// Hidden is what lies outside the rows that Lines last drew.
type Hidden struct {
	RowsAbove  int
	RowsBelow  int // of the last file in view
	FilesBelow int
	// FilesUnseen counts the kept files with changes that were never in view, but for the one that RowsBelow tells of.
	FilesUnseen int
}

// Hidden tells what is out of view.
func (v *View) Hidden() Hidden {
	v.fit(v.width)
	bottom := min(v.top+v.height, v.reach(v.top+v.height))
	last := max(v.sectionAt(bottom-1), 0)
	hidden := Hidden{RowsAbove: v.top, RowsBelow: v.starts[last+1] - bottom, FilesBelow: len(v.sections) - 1 - last}
	for i, s := range v.sections {
		if s.several && s.awaitsReading() && (i != last || hidden.RowsBelow == 0) {
			hidden.FilesUnseen++
		}
	}
	return hidden
}

// WindowHeight returns how many rows Lines last had for what scrolls, below the list of files.
func (v *View) WindowHeight() int { return v.height }

// Next shows more of the current part if it runs past the view, and otherwise goes to the next.
func (v *View) Next() {
	v.fit(v.width)
	if v.current+1 == len(v.stops) || v.extent().End > v.top+v.height {
		v.moveTo(v.top + v.page())
		return
	}
	v.current++
	v.moveTo(max(v.top, min(v.extent().End+v.margin()-v.height, v.leadIn())))
}

// Prev is Next in the other direction.
func (v *View) Prev() {
	v.fit(v.width)
	if v.current == 0 || v.extent().Start < v.top {
		v.moveTo(v.top - v.page())
		return
	}
	v.current--
	v.moveTo(min(v.top, max(v.leadIn(), v.extent().End+v.margin()-v.height)))
}

// MoveFile goes some files on, or back if negative.
func (v *View) MoveFile(by int) {
	if to := v.stops[v.current].section + by; to >= 0 && to < len(v.sections) {
		v.goToFile(to)
	}
}

// goToFile selects a file's first part, and brings the file to the top unless all of it is in view.
func (v *View) goToFile(index int) {
	v.fit(v.width)
	v.layOut(index + 1)
	v.current = v.firstStop(index)
	if v.starts[index] < v.top || v.starts[index+1] > v.top+v.height {
		v.moveTo(v.starts[index])
	}
	v.reveal()
}

func (v *View) firstStop(section int) int {
	return sort.Search(len(v.stops), func(i int) bool { return v.stops[i].section >= section })
}

// Scroll moves the view down by some rows, or up if negative. The current part stays one that is in view.
func (v *View) Scroll(rows int) {
	v.fit(v.width)
	v.moveTo(v.top + rows)
	for v.current > 0 && v.extent().Start >= v.top+v.height {
		v.current--
	}
	for v.current+1 < len(v.stops) && v.extent().End <= v.top {
		v.current++
	}
}

// Click selects the file or the part on a row of what Lines last drew.
func (v *View) Click(row int) {
	v.fit(v.width)
	listed := v.names.end - v.names.first
	switch at := v.top + row - listed; {
	case row < 0 || row >= listed+v.height:
	case row < listed:
		v.goToFile(v.names.first + row)
	case at < v.reach(at):
		i := v.sectionAt(at)
		s := v.sections[i]
		if entry := s.entryAt(at - v.starts[i]); entry >= 0 && s.entries[entry].part != none {
			v.current = v.firstStop(i) + int(s.entries[entry].part)
		} else if s != v.selected() {
			v.current = v.firstStop(i)
		}
	}
}

// reveal brings the current part into view if next to none of it is, where a key would act on it unseen.
func (v *View) reveal() {
	if v.selected().design != "" && v.current == 0 { // a plan is read from its top
		return
	}
	part := v.extent()
	if min(part.End, part.Start+leastRows) > v.top+v.height || part.End <= v.top {
		v.moveTo(part.Start - min(v.margin(), max(v.height-leastRows, 0)))
	}
}

// fit makes the layout follow the width, the theme and the number of columns, and keeps the user's place.
func (v *View) fit(width int) {
	v.width = width
	to := v.look
	if to.split = v.split && width >= narrowestSplit; to == v.laidOut {
		return
	}
	section, entry, rearranged := 0, none, to.split != v.laidOut.split
	if v.top > 0 {
		section = v.sectionAt(v.top)
		entry = v.sections[section].entryAt(v.top - v.starts[section])
	}
	v.laidOut, v.starts = to, []int{0}
	v.layOut(section + 1)
	v.top = v.starts[section]
	if rearranged && v.current > 0 { // the entries are others now
		v.top = max(v.leadIn(), 0)
	} else if !rearranged && entry != none {
		s := v.sections[section]
		v.top += s.starts[min(entry, len(s.entries))] // one that was there for an error may be gone
	}
}

// layOut lays out the first count sections.
func (v *View) layOut(count int) {
	for i := len(v.starts) - 1; i < count; i++ {
		v.sections[i].fit(v.laidOut)
		v.starts = append(v.starts, v.starts[i]+v.sections[i].rows())
	}
}

// reach lays out sections until they go past a row or none is left, and returns the number of their rows.
func (v *View) reach(row int) int {
	for v.rows() <= row && len(v.starts) <= len(v.sections) {
		v.layOut(len(v.starts))
	}
	return v.rows()
}

func (v *View) rows() int { return v.starts[len(v.starts)-1] }

func (v *View) sectionAt(row int) int { return sort.SearchInts(v.starts, row+1) - 1 }

// extent returns the rows of the current part.
func (v *View) extent() diff.Span {
	at := v.stops[v.current]
	v.layOut(at.section + 1)
	part := v.sections[at.section].extent(at.part)
	return diff.Span{Start: v.starts[at.section] + part.Start, End: v.starts[at.section] + part.End}
}

// leadIn returns the row from which to show the current part: a little above it, or its file's heading if that is near.
func (v *View) leadIn() int {
	start := v.extent().Start
	if heading := v.starts[v.stops[v.current].section]; v.selected().several && start-heading <= v.height/2 {
		return heading
	}
	return start - v.margin()
}

func (v *View) moveTo(top int) { v.top = max(min(top, v.reach(top+v.height)-v.height), 0) }

// page is how far a key scrolls: one row stays, to read on from.
func (v *View) page() int { return max(v.height-1, 1) }

// margin is how many rows are shown around the part that was moved to.
func (v *View) margin() int { return min(diff.Context, v.height/4) }
