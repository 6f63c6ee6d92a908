// Package review draws what the user is asked to approve: a diff, a command, a plan or a call's arguments.
// Nothing in it is cut off or can be hidden, and Text returns exactly what was kept.
package review

import (
	"fmt"
	"image"
	"slices"
	"sort"
	"strings"

	"rein/internal/diff"
	"rein/plan"
	"rein/ui/highlight"
	"rein/ui/theme"
)

type subject int

const (
	change subject = iota
	listing
	steps
)

// View is a review and the user's place in it. A part is what can be dropped: a hunk, or a step of a plan.
type View struct {
	theme    *theme.Theme
	subject  subject
	source   string // of a listing
	prompt   string // what stands before a listing of one line
	diff     diff.Diff
	old, new text // a listing or plan has only new lines
	partners map[diff.Edit][]int

	dropped            []bool // for each part
	current            int
	split, readOnly    bool
	width, height, top int
	drawnAt            image.Point
	layout
}

func newView(th *theme.Theme, subject subject, parts int) *View {
	return &View{theme: th, subject: subject, dropped: make([]bool, parts), width: 80, height: 1}
}

// Diff reviews a change to the file at path.
func Diff(th *theme.Theme, path, before, after string) *View {
	d := diff.Compare(before, after)
	v := newView(th, change, len(d.Hunks))
	v.diff, v.partners = d, map[diff.Edit][]int{}
	// A file that has CRLF throughout, before and after, need not say so on every line.
	crlf := strings.Contains(before, "\r\n") && onlyCRLF(before) && onlyCRLF(after)
	lexer := highlight.ForFile(th, path)
	v.old, v.new = text{lines: d.Old, crlf: crlf, lexer: lexer}, text{lines: d.New, crlf: crlf, lexer: lexer}
	return v
}

func onlyCRLF(text string) bool { return strings.Count(text, "\n") == strings.Count(text, "\r\n") }

// Command reviews a shell command.
func Command(th *theme.Theme, command string) *View { return list(th, command, "bash", "$") }

// Arguments reviews the JSON arguments of a call.
func Arguments(th *theme.Theme, arguments string) *View {
	return list(th, arguments, "json", "")
}

// Target reviews a path or a URL. It gets no colour, which would dim a host as if it were a comment.
func Target(th *theme.Theme, target string) *View { return list(th, target, "", "") }

func list(th *theme.Theme, source, language, prompt string) *View {
	v := newView(th, listing, 0)
	v.source, v.prompt = source, prompt
	v.new = text{lines: slices.Collect(strings.Lines(source)), lexer: highlight.ForLanguage(th, language)}
	return v
}

// Plan reviews a plan of one step a line.
func Plan(th *theme.Theme, text string) *View {
	parsed := plan.Parse(text)
	v := newView(th, steps, len(parsed))
	for _, step := range parsed {
		v.new.lines = append(v.new.lines, step.Text)
	}
	return v
}

// ReadOnly leaves out the marks for choosing, keeping and dropping, and turns Toggle off. It returns v.
func (v *View) ReadOnly() *View {
	v.readOnly, v.layout = true, layout{}
	return v
}

// Text returns what is approved: the file with the kept hunks, the kept steps one a line, or the source.
func (v *View) Text() string {
	switch v.subject {
	case change:
		return v.diff.Apply(func(hunk int) bool { return !v.dropped[hunk] })
	case steps:
		var kept []string
		for i, step := range v.new.lines {
			if !v.dropped[i] {
				kept = append(kept, step)
			}
		}
		return strings.Join(kept, "\n")
	}
	return v.source
}

// Parts counts the hunks or steps.
func (v *View) Parts() int { return len(v.dropped) }

// Kept reports whether anything is left to approve.
func (v *View) Kept() bool { return len(v.dropped) == 0 || slices.Contains(v.dropped, false) }

// Status sums the review up, as in "+6 −1 · hunk 1 of 2". Dropped hunks are not counted.
func (v *View) Status() string {
	var facts []string
	added, removed, dropped := 0, 0, 0
	for i, isDropped := range v.dropped {
		if isDropped {
			dropped++
		} else if v.subject == change {
			a, r := v.diff.Hunks[i].Stat()
			added, removed = added+a, removed+r
		}
	}
	part := "step"
	if v.subject == change {
		facts, part = append(facts, fmt.Sprintf("+%d −%d", added, removed)), "hunk"
	}
	if len(v.dropped) > 0 {
		facts = append(facts, fmt.Sprintf("%s %d of %d", part, v.current+1, len(v.dropped)))
	} else if len(v.new.lines) > 1 && v.subject == listing {
		facts = append(facts, fmt.Sprintf("%d lines", len(v.new.lines)))
	}
	if dropped > 0 {
		facts = append(facts, fmt.Sprintf("%d dropped", dropped))
	}
	return strings.Join(facts, " · ")
}

// Toggle drops the current part, or keeps it again.
func (v *View) Toggle() {
	if len(v.dropped) > 0 && !v.readOnly {
		v.dropped[v.current] = !v.dropped[v.current]
	}
}

// SideBySide switches a diff between one column and two. Two need some width; without it one is drawn.
func (v *View) SideBySide() { v.split = !v.split }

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
