package review

import (
	"image"
	"sort"

	"rein/internal/change/diff"
	"rein/ui/theme"
)

// This file holds the part of a review that is in view, and moves it.

// Height returns the rows needed at a width, but no more than most.
func (v *View) Height(width, most int) int {
	v.fit(width)
	return min(v.rows(), most)
}

// Lines draws at most height rows of at most width cells.
func (v *View) Lines(width, height int) []string {
	v.height = max(height, 1)
	v.fit(width)
	v.moveTo(v.top)
	if size := image.Pt(width, height); size != v.drawnAt {
		v.drawnAt = size
		v.reveal()
	}
	lines := make([]string, max(min(height, v.rows()-v.top), 0))
	for i := range lines {
		lines[i] = theme.Cut(v.draw(v.top+i), width)
	}
	return lines
}

// Unseen returns how many rows lie below those that Lines last drew.
func (v *View) Unseen() int { return max(v.rows()-v.top-v.height, 0) }

// Above returns how many rows lie above them.
func (v *View) Above() int { return v.top }

// Next shows more of the current part if it runs past the view, and otherwise goes to the next.
func (v *View) Next() {
	v.fit(v.width)
	if v.current+1 >= len(v.dropped) || v.extent(v.current).End > v.top+v.height {
		v.moveTo(v.top + v.page())
		return
	}
	v.current++
	part := v.extent(v.current)
	v.moveTo(max(v.top, min(part.End+v.margin()-v.height, part.Start-v.margin())))
}

// Prev is Next in the other direction.
func (v *View) Prev() {
	v.fit(v.width)
	if v.current == 0 || v.extent(v.current).Start < v.top {
		v.moveTo(v.top - v.page())
		return
	}
	v.current--
	part := v.extent(v.current)
	v.moveTo(min(v.top, max(part.Start-v.margin(), part.End+v.margin()-v.height)))
}

// Scroll moves the view down by some rows, or up if negative. The current part stays one that is in view.
func (v *View) Scroll(rows int) {
	v.fit(v.width)
	v.moveTo(v.top + rows)
	if parts := len(v.dropped); parts > 0 {
		first := sort.Search(parts-1, func(i int) bool { return v.extent(i).End > v.top })
		last := sort.Search(parts-1, func(i int) bool { return v.extent(i+1).Start >= v.top+v.height })
		v.current = max(min(v.current, last), first)
	}
}

// Click makes the part at a row of the view the current one.
func (v *View) Click(row int) {
	if row >= 0 && row < v.height && v.top+row < v.rows() {
		if part := v.entries[v.entryAt(v.top+row)].part; part != none {
			v.current = int(part)
		}
	}
}

// reveal brings the current part back if a new size left it out of view, where Toggle would act unseen.
func (v *View) reveal() {
	if len(v.dropped) == 0 || v.readOnly {
		return
	}
	if part := v.extent(v.current); part.Start >= v.top+v.height || part.End <= v.top {
		v.moveTo(part.Start - v.margin())
	}
}

func (v *View) moveTo(top int) { v.top = max(min(top, v.rows()-v.height), 0) }

// page is how far a key scrolls: one row stays, to read on from.
func (v *View) page() int { return max(v.height-1, 1) }

// margin is how many rows are shown around the part that was moved to.
func (v *View) margin() int { return min(diff.Context, v.height/4) }
