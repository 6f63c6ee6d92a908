// Package review draws what the user is asked to approve: a diff, a command, a plan or a call's arguments.
// Nothing in it is cut off or can be hidden, and Text returns exactly what was kept.
package review

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"rein/internal/change/diff"
	"rein/plan"
	"rein/ui/highlight"
	"rein/ui/theme"
)

type subject int

const (
	change  subject = iota // to a file
	listing                // a command, arguments or a target, approved as a whole
	steps                  // of a plan
)

// View is a review and the user's place in it. A part is what can be dropped: a hunk, or a step of a plan.
type View struct {
	theme    *theme.Theme
	lexer    func(*theme.Theme) highlight.Lexer
	subject  subject
	source   string // of a listing
	prompt   string // what stands before a listing of one line
	diff     diff.Diff
	old, new text                // a listing or plan has only new lines
	partners map[diff.Edit][]int // the results of pair

	dropped  []bool // for each part
	current  int    // the part that Toggle acts on
	split    bool   // two columns are asked for
	readOnly bool

	width, height int
	top           int         // the first row in view
	drawnAt       image.Point // the size that Lines last drew
	stale         bool        // the layout must be worked out again
	layout
}

func newView(subject subject, parts int, lexer func(*theme.Theme) highlight.Lexer) *View {
	return &View{subject: subject, lexer: lexer, dropped: make([]bool, parts), width: 80, height: 1}
}

// SetTheme draws the review in another theme. The user's place and what they have dropped stay.
func (v *View) SetTheme(th *theme.Theme) {
	if th == v.theme {
		return
	}
	lexer := v.lexer(th)
	v.theme, v.stale = th, true // the width of some characters is learnt along with the colours
	v.old.recolour(lexer)
	v.new.recolour(lexer)
}

// Diff reviews a change to the file at path.
func Diff(th *theme.Theme, path, before, after string) *View {
	d := diff.Compare(before, after)
	v := newView(change, len(d.Hunks), func(th *theme.Theme) highlight.Lexer { return highlight.ForFile(th, path) })
	v.diff, v.partners = d, map[diff.Edit][]int{}
	// A file that has CRLF throughout, before and after, need not say so on every line.
	crlf := strings.Contains(before, "\r\n") && onlyCRLF(before) && onlyCRLF(after)
	v.old, v.new = text{lines: d.Old, crlf: crlf}, text{lines: d.New, crlf: crlf}
	v.SetTheme(th)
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
	v := newView(listing, 0, func(th *theme.Theme) highlight.Lexer { return highlight.ForLanguage(th, language) })
	v.source, v.prompt = source, prompt
	v.new.lines = slices.Collect(strings.Lines(source))
	v.SetTheme(th)
	return v
}

// Plan reviews a plan of one step a line.
func Plan(th *theme.Theme, proposed string) *View {
	var lines []string
	for _, step := range plan.Parse(proposed) {
		lines = append(lines, step.Text)
	}
	v := newView(steps, len(lines), func(*theme.Theme) highlight.Lexer { return highlight.Lexer{} })
	v.new = text{lines: lines, prose: true}
	v.SetTheme(th)
	return v
}

// ReadOnly leaves out the marks for choosing, keeping and dropping, and turns Toggle off. It returns v.
func (v *View) ReadOnly() *View {
	v.readOnly, v.stale = true, true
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
