package review

import (
	"errors"
	"strings"

	"rein/internal/change"
	"rein/internal/change/diff"
	"rein/internal/safetext"
	"rein/internal/words"
	"rein/ui/layout"
	"rein/ui/theme"
)

// What a Brief holds at most.
const (
	briefFiles     = 4
	briefLines     = 12             // changed lines, which its files share
	briefLineBytes = 400            // of each
	briefLineRows  = 2              // for each
	briefReads     = 4 * briefFiles // of versions, to make it; a rename may lie further on
	briefBytes     = 2 << 20        // of those
)

// Content returns the text of a file's version.
type Content func(path string, version change.Version) (string, error)

// Brief is the first few changed lines of a change set. It keeps no more text than it shows.
type Brief struct {
	files     []excerpt
	moreFiles int
}

// excerpt is a section with only some lines of its file.
type excerpt struct {
	*section
	added, removed int // in the whole file
	leftOut        int // of those
}

// NewBrief reads a few of the files. It is as slow as content is.
func NewBrief(changes []change.Change, content Content) *Brief {
	reads, size := 0, int64(0)
	files := change.Load(changes, func(path string, version change.Version) (string, error) {
		if reads++; reads > briefReads || size+version.Size > briefBytes {
			return "", errors.New("open it to see the diff")
		}
		size += version.Size
		return content(path, version)
	})
	shown := files[:min(len(files), briefFiles)]
	b := &Brief{moreFiles: len(files) - len(shown)}
	for _, file := range shown {
		b.files = append(b.files, newExcerpt(file, briefLines/len(shown)))
	}
	return b
}

func newExcerpt(file change.File, room int) excerpt {
	full := diff.Compare(file.Old, file.New)
	s := &section{subject: fileChange, partners: map[diff.Edit][]int{}, excerpt: true}
	s.old.crlf = plainCRLF(file.Old, file.New)
	s.new.crlf = s.old.crlf
	file.Old, file.New = "", ""
	s.file = file
	e := excerpt{section: s}
	if !file.After.Exists() { // that it is gone says all
		room = 0
	}
	next := 0 // the first old line that is not yet taken
	for _, hunk := range full.Hunks {
		for _, edit := range hunk {
			e.added, e.removed = e.added+edit.New.Len(), e.removed+edit.Old.Len()
			if room <= 0 {
				e.leftOut += edit.Old.Len() + edit.New.Len()
				continue
			}
			if edit.Old.Start > next { // a line above, to tell where it is
				s.old.take(full.Old, edit.Old.Start-1, 1)
				s.new.take(full.New, edit.New.Start-1, 1)
			}
			removed := min(edit.Old.Len(), max(room/2, room-edit.New.Len()))
			added := min(edit.New.Len(), room-removed)
			taken := diff.Edit{Old: s.old.take(full.Old, edit.Old.Start, removed), New: s.new.take(full.New, edit.New.Start, added)}
			s.diff.Hunks = append(s.diff.Hunks, diff.Hunk{taken})
			e.leftOut += edit.Old.Len() + edit.New.Len() - removed - added
			room, next = room-removed-added, edit.Old.End
			if room == 1 { // half of a replacement would mislead
				room = 0
			}
		}
	}
	s.dropped = make([]bool, len(s.diff.Hunks))
	return e
}

// take copies some lines of a file to the end of an excerpt, and returns where they now are.
func (t *text) take(file []string, first, count int) diff.Span {
	for i := first; i < first+count; i++ {
		line := strings.Clone(safetext.Head(file[i], briefLineBytes))
		if len(line) < len(file[i]) {
			line += "…\n"
		}
		t.lines, t.origins = append(t.lines, line), append(t.origins, int32(i))
	}
	return diff.Span{Start: len(t.lines) - count, End: len(t.lines)}
}

// Lines draws each file's name, and below it the changed lines.
func (b *Brief) Lines(th *theme.Theme, width int) (lines []string) {
	for _, e := range b.files {
		summary := summarise(th, e.file, e.added, e.removed)
		name := layout.CutLeft(Name(e.file.Path), max(width/2, width-theme.Width(summary)-2))
		lines = append(lines, th.Bold.Render(name)+"  "+summary)
		if len(e.dropped) == 0 {
			continue
		}
		e.fit(look{theme: th, width: width, readOnly: true})
		for i := range e.entries {
			for n := range min(e.starts[i+1]-e.starts[i], briefLineRows) {
				lines = append(lines, e.draw(e.starts[i]+n, none, 0))
			}
		}
		if e.leftOut > 0 {
			lines = append(lines, th.Muted.Render(" … "+words.Count(e.leftOut, "more line")))
		}
	}
	if b.moreFiles > 0 {
		lines = append(lines, th.Muted.Render("… "+words.Count(b.moreFiles, "more file")))
	}
	for i, line := range lines {
		lines[i] = theme.Cut(line, width)
	}
	return lines
}
