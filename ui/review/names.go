package review

import (
	"fmt"
	"slices"
	"strings"

	"rein/internal/change"
	"rein/internal/safetext"
	"rein/ui/layout"
	"rein/ui/markdown"
	"rein/ui/theme"
)

// This file names files and says what happens to them: in the list above the diffs, and in each diff's heading.

const alignedName = 36 // cells; a longer path does not push the others' notes aside

// window is the files that the list shows.
type window struct{ first, end int }

// Name draws a path or another name on one line, with nothing hidden.
func Name(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(safetext.Visible(name), "\n", "␊"), "\t", "␉")
}

// hasHeading reports whether a diff has rows above it. A lone file has them only for what its title does not say.
func (s *section) hasHeading() bool {
	if s.subject != fileChange || s.several {
		return s.several
	}
	return !s.readOnly && !s.file.OnlyText()
}

// drawHeading wraps the name and the note, so that the heading holds all that the list may have had to cut.
func (s *section) drawHeading() []string {
	if s.design != "" {
		return slices.Concat(markdown.Whole(s.theme, s.design).Lines(s.width-s.marksWidth()), []string{""})
	}
	if !s.hasHeading() {
		return nil
	}
	th, room, note := s.theme, s.width-s.marksWidth(), Name(s.file.Describe())
	if !s.several {
		return theme.Wrap(th.Warn.Render(note), room)
	}
	title := th.Bold.Render(Name(s.file.Path))
	if !s.file.OnlyText() || s.file.Before.Exists() != s.file.After.Exists() { // a plain edit needs no note
		title += "  " + th.Warn.Render(note)
	}
	rows := theme.Wrap(title, room-layout.BoxEdges)
	return append([]string{layout.Rule(th.Border, rows[0], "", room)}, layout.HangAll("  ", rows[1:])...)
}

// summary is the note and the counts that follow a file's name in a list.
func (s *section) summary(th *theme.Theme) string {
	added, removed := s.stat()
	return summarise(th, s.file, added, removed)
}

func summarise(th *theme.Theme, file change.File, added, removed int) string {
	text := th.Muted.Render(Name(file.Describe()))
	if added+removed > 0 {
		text += th.Muted.Render(layout.Dot) + th.Added.Render(fmt.Sprint("+", added)) + " " + th.Removed.Render(fmt.Sprint("−", removed))
	}
	return text
}

// nameColumn is the width of the column of names.
func nameColumn(sections []*section) (width int) {
	for _, s := range sections {
		if width = max(width, theme.Width(Name(s.file.Path))); width >= alignedName {
			return alignedName
		}
	}
	return width
}

// listHeight is how many of some rows go to the list of files: all it needs if that leaves the diffs half, else a third.
func (v *View) listHeight(height int) int {
	switch files := len(v.sections); {
	case files == 1 || height <= leastRows:
		return 0
	case files <= min(height/2, height-leastRows):
		return files
	}
	return height / 3
}

// drawList draws the files around the current one, a row each.
func (v *View) drawList(height int) (lines []string) {
	th, current := v.theme, v.stops[v.current].section
	v.names.first, v.names.end = layout.Window(current, len(v.sections), height)
	shown := v.sections[v.names.first:v.names.end]
	column := min(nameColumn(shown), v.width/2)
	for i, s := range shown {
		pointer, verdict, style, note, aside := " ", th.Good.Render("✓"), th.Text, s.summary(th), ""
		if v.names.first+i == current {
			pointer, style = th.Accent.Render("▸"), th.Bold
		}
		switch {
		case !s.kept():
			verdict, style, note = th.Bad.Render("✗"), style+th.Muted+th.Struck, th.Muted.Render("dropped")
		case s.awaitsReading():
			aside = th.Warn.Render("not seen")
		case s.edited:
			aside = th.Muted.Render("edited by you")
		}
		name := layout.CutLeft(Name(s.file.Path), max(column, v.width-theme.Width(note+aside)-6))
		row := pointer + verdict + " " + style.Render(name) + theme.Spaces(column-theme.Width(name)) + "  " + note
		lines = append(lines, layout.Spread(row, aside, v.width))
	}
	return lines
}
