// Package review draws what the user is asked to approve: a set of files, a command, a plan or a call's arguments.
// Nothing in it is cut off or can be hidden, and KeptFiles and Text return exactly what was kept.
//
// A View (view.go) is a column of sections (section.go), one for each file, under a list of the files (names.go).
// A section is laid out (layout.go) when the view first scrolls to it (scroll.go), and a row is drawn (draw.go)
// only while it is in view.
package review

import (
	"fmt"
	"image"
	"path"
	"slices"

	"rein/internal/change"
	"rein/internal/words"
	"rein/ui/theme"
)

// View is a review and the user's place in it.
type View struct {
	sections []*section
	stops    []stop
	current  int // in stops

	look           // as asked for
	laidOut look   // as starts was worked out
	starts  []int  // the first row of each section that is laid out, then the number of their rows
	names   window // of the list of files

	top, height int         // the rows in view, below the list of files
	drawnAt     image.Point // the size that Lines last drew
}

// stop is a place that the user can select: a part, or the whole of a section that has none.
type stop struct{ section, part int }

func newView(th *theme.Theme, sections ...*section) *View {
	v := &View{sections: sections, look: look{theme: th, width: 80}, height: 1}
	v.findStops()
	return v
}

func (v *View) findStops() {
	v.stops = nil
	for i, s := range v.sections {
		for part := range s.dropped {
			v.stops = append(v.stops, stop{i, part})
		}
		if len(s.dropped) == 0 {
			v.stops = append(v.stops, stop{i, whole})
		}
	}
}

// Files reviews a change set. If the set is empty, only Blocks may be called.
func Files(th *theme.Theme, files []change.File) *View {
	sections := make([]*section, len(files))
	for i, file := range files {
		sections[i] = &section{subject: fileChange, file: file, several: len(files) > 1}
		sections[i].setText(file.New)
	}
	return newView(th, sections...)
}

// NamedFiles is Files for a review whose title names no file, so that even a lone one has a heading.
func NamedFiles(th *theme.Theme, files []change.File) *View {
	v := Files(th, files)
	v.sections[0].several = true
	return v
}

// Command reviews a shell command.
func Command(th *theme.Theme, command string) *View {
	return single(th, &section{subject: listing, language: "bash", draft: "command.sh", prompt: "$"}, command)
}

// Arguments reviews the JSON arguments of a call.
func Arguments(th *theme.Theme, arguments string) *View {
	return single(th, &section{subject: listing, language: "json", draft: "arguments.json"}, arguments)
}

// Target reviews a path or a URL. It gets no colour, which would dim a host as if it were a comment.
func Target(th *theme.Theme, target string) *View {
	return single(th, &section{subject: listing}, target)
}

// Plan reviews a plan of one step a line.
func Plan(th *theme.Theme, proposed string) *View {
	return single(th, &section{subject: steps}, proposed)
}

func single(th *theme.Theme, s *section, source string) *View {
	s.setText(source)
	return newView(th, s)
}

// SetTheme draws the review in another theme. The user's place and what they have dropped stay.
func (v *View) SetTheme(th *theme.Theme) { v.theme = th }

// SideBySide switches a diff between one column and two. Two need some width; without it one is drawn.
func (v *View) SideBySide() { v.split = !v.split }

func (v *View) selected() *section { return v.sections[v.stops[v.current].section] }

// Text returns what is kept of the current file, the plan or the listing.
func (v *View) Text() string { return v.selected().keptText() }

// DraftName names the file in which Text is edited, so that an editor knows its language.
// It reports false for what cannot be edited, such as a URL or a file that is deleted.
func (v *View) DraftName() (string, bool) {
	s := v.selected()
	switch s.subject {
	case fileChange:
		return "proposed" + path.Ext(s.file.Path), s.file.After.Exists() && s.file.After.Mode.IsRegular() && s.file.NoText == ""
	case steps:
		return "plan.md", true
	}
	return s.draft, s.draft != ""
}

// Replace puts the user's own text in the place of Text, to be reviewed from its start.
func (v *View) Replace(text string) {
	at := v.stops[v.current].section
	v.sections[at].setText(text)
	v.sections[at].edited = true
	v.findStops()
	v.laidOut, v.top, v.current = look{}, 0, 0
	v.goToFile(at)
}

// Edited reports whether Replace was used.
func (v *View) Edited() bool {
	return slices.ContainsFunc(v.sections, func(s *section) bool { return s.edited })
}

// Untouched reports whether nothing is dropped or edited.
func (v *View) Untouched() bool {
	return !slices.ContainsFunc(v.sections, func(s *section) bool { return s.edited || s.fileDropped || slices.Contains(s.dropped, true) })
}

// KeptFiles returns the files that are approved, each with only its kept hunks.
func (v *View) KeptFiles() (files []change.File) {
	for _, s := range v.sections {
		if s.kept() {
			file := s.file
			file.New = s.keptText()
			files = append(files, file)
		}
	}
	return files
}

// Kept reports whether anything is left to approve.
func (v *View) Kept() bool { return slices.ContainsFunc(v.sections, (*section).kept) }

// Parts counts the places that can be dropped or kept: hunks, steps, and files that have no hunks.
func (v *View) Parts() int { return len(v.stops) }

// Toggle drops the current part, or keeps it again.
func (v *View) Toggle() { v.selected().toggle(v.stops[v.current].part) }

// ToggleFile drops the current file, or keeps it again.
func (v *View) ToggleFile() { v.selected().toggleFile() }

// Status sums the review up, as in "+6 −1", "file 2 of 3" and "hunk 1 of 2". What is dropped is not counted.
func (v *View) Status() (facts []string) {
	var added, removed, droppedParts, droppedFiles int
	for _, s := range v.sections {
		a, r := s.stat()
		added, removed = added+a, removed+r
		if s.fileDropped || s.several && !s.kept() {
			droppedFiles++
			continue
		}
		for _, dropped := range s.dropped {
			if dropped {
				droppedParts++
			}
		}
	}
	s, at, part := v.selected(), v.stops[v.current], "step"
	if s.subject == fileChange {
		facts, part = append(facts, fmt.Sprintf("+%d −%d", added, removed)), "hunk"
	}
	if len(v.sections) > 1 {
		facts = append(facts, fmt.Sprintf("file %d of %d", at.section+1, len(v.sections)))
	}
	if len(s.dropped) > 1 || len(s.dropped) == 1 && !s.several {
		facts = append(facts, fmt.Sprintf("%s %d of %d", part, at.part+1, len(s.dropped)))
	} else if len(s.new.lines) > 1 && s.subject == listing {
		facts = append(facts, fmt.Sprintf("%d lines", len(s.new.lines)))
	}
	if droppedParts > 0 && s.several {
		facts = append(facts, words.Count(droppedParts, "hunk")+" dropped")
	} else if droppedParts > 0 {
		facts = append(facts, fmt.Sprintf("%d dropped", droppedParts))
	}
	if droppedFiles > 0 {
		facts = append(facts, words.Count(droppedFiles, "file")+" dropped")
	}
	return facts
}
