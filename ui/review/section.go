package review

import (
	"slices"
	"strings"

	"rein/internal/change"
	"rein/internal/change/diff"
	"rein/plan"
	"rein/ui/highlight"
	"rein/ui/theme"
)

type subject int

const (
	fileChange subject = iota
	listing            // a command, arguments or a target, approved as a whole
	steps              // of a plan
)

// look is all that decides how a section is laid out.
type look struct {
	theme    *theme.Theme
	width    int
	split    bool // a diff has two columns
	readOnly bool
}

// section is one file of a change set, or the whole of a command or a plan.
// A part is what can be dropped from it: a hunk, or a step of a plan.
type section struct {
	subject  subject
	file     change.File // of a fileChange
	several  bool        // the file is one of several, so its heading names it
	excerpt  bool        // it has only some lines of the file, too few to tell their syntax
	design   string      // of a plan: Markdown, which is drawn as its heading
	source   string      // of a listing
	language string      // of a listing
	draft    string      // names the file in which a listing is edited, if it can be
	prompt   string      // what stands before a listing of one line

	diff     diff.Diff
	old, new text                // a listing or plan has only new lines
	partners map[diff.Edit][]int // the results of pair
	errors   map[spot][]string   // the compiler's messages

	dropped     []bool // for each part
	fileDropped bool   // apart from dropped, so that keeping the file again brings the choice of hunks back
	edited      bool
	visited     bool // its first row has been in view

	look
	placement
}

// setText gives the section its text, with every part kept. For a file, that is the new side.
func (s *section) setText(source string) {
	s.look, s.placement, s.fileDropped, s.visited = look{}, placement{}, false, false
	s.errors = nil
	switch s.subject {
	case fileChange:
		s.file.New, s.diff, s.partners = source, diff.Compare(s.file.Old, source), map[diff.Edit][]int{}
		crlf := plainCRLF(s.file.Old, source)
		s.old, s.new = text{lines: s.diff.Old, crlf: crlf}, text{lines: s.diff.New, crlf: crlf}
		s.dropped = make([]bool, len(s.diff.Hunks))
	case listing:
		s.source, s.new = source, text{lines: slices.Collect(strings.Lines(source))}
	case steps:
		s.new = text{prose: true}
		proposed := plan.Parse(source)
		s.design = proposed.Summary
		for _, step := range proposed.Steps {
			s.new.lines = append(s.new.lines, step.Text)
		}
		s.dropped = make([]bool, len(s.new.lines))
	}
}

// plainCRLF reports whether a file has CRLF throughout, before and after, and so need not say so on every line.
func plainCRLF(before, after string) bool {
	return strings.Contains(before, "\r\n") && onlyCRLF(before) && onlyCRLF(after)
}

func onlyCRLF(text string) bool { return strings.Count(text, "\n") == strings.Count(text, "\r\n") }

// keptText returns the file with the kept hunks, the plan with the kept steps, or the listing.
func (s *section) keptText() string {
	switch s.subject {
	case fileChange:
		return s.diff.Apply(func(hunk int) bool { return !s.dropped[hunk] })
	case steps:
		var kept []string
		for i, step := range s.new.lines {
			if !s.dropped[i] {
				kept = append(kept, step)
			}
		}
		return plan.WithDesign(s.design, strings.Join(kept, "\n"))
	}
	return s.source
}

func (s *section) lexer(th *theme.Theme) highlight.Lexer {
	switch {
	case s.subject == fileChange && !s.excerpt:
		return highlight.ForFile(th, s.file.Path)
	case s.language != "":
		return highlight.ForLanguage(th, s.language)
	}
	return highlight.Lexer{}
}

func (s *section) isDropped(part int) bool { return s.fileDropped || s.dropped[part] }

// kept reports whether anything is left to approve. A rename or a new mode is left even with every hunk dropped.
func (s *section) kept() bool {
	if s.fileDropped {
		return false
	}
	return len(s.dropped) == 0 || slices.Contains(s.dropped, false) || s.file.From != "" || s.file.ModeChanges()
}

// toggle drops a part or keeps it again. In a dropped file, that part is then the only one kept.
func (s *section) toggle(part int) {
	if part == whole {
		s.toggleFile()
		return
	}
	if s.fileDropped {
		s.fileDropped, s.dropped = false, slices.Repeat([]bool{true}, len(s.dropped))
	}
	s.dropped[part] = !s.dropped[part]
}

func (s *section) toggleFile() {
	if s.subject != fileChange {
		return
	}
	if s.fileDropped = s.kept(); !s.fileDropped && !s.kept() {
		clear(s.dropped)
	}
}

// stat counts the lines that the kept hunks add and remove.
func (s *section) stat() (added, removed int) {
	for i, hunk := range s.diff.Hunks {
		if !s.isDropped(i) {
			a, r := hunk.Stat()
			added, removed = added+a, removed+r
		}
	}
	return added, removed
}

// awaitsReading reports whether the file is kept and has changes that were never in view.
func (s *section) awaitsReading() bool {
	return s.kept() && (s.starts == nil || s.unseen > 0 || len(s.dropped) == 0 && !s.visited)
}
