package review

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"rein/internal/change"
	"rein/internal/safetext"
	"rein/ui/layout"
	"rein/ui/markdown"
	"rein/ui/theme"
)

// This file names files and says what happens to them: in the list above the diffs, and in each diff's heading.

const (
	alignedName = 36 // cells; a longer path does not push the others' notes aside
	plainChange = "changed"
)

// window is the files that the list shows.
type window struct{ first, end int }

// Name draws a path or another name on one line, with nothing hidden.
func Name(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(safetext.Visible(name), "\n", "␊"), "\t", "␉")
}

// describe says what happens to a file, as in "created" or "renamed from a.sh, mode 644 → 755".
func describe(file change.File) string {
	before, after, folder := file.Before, file.After, ""
	if file.IsFolder() {
		folder = "folder "
	}
	if file.Build != "" {
		folder = "build output "
	}
	var facts []string
	switch {
	case file.Git != "":
		facts = append(facts, "git's own state")
	case !after.Exists():
		facts = append(facts, folder+"deleted")
	case !before.Exists():
		facts = append(facts, folder+"created")
	case file.From != "":
		facts = append(facts, "renamed from "+Name(file.From))
	default:
		facts = append(facts, folder+plainChange)
	}
	switch {
	case after.Link != "":
		facts = append(facts, "link to "+Name(after.Link))
	case before.Link != "":
		facts = append(facts, "was a link to "+Name(before.Link))
	case modeChanges(file):
		facts = append(facts, "mode "+mode(before.Mode, after.Mode)+" → "+mode(after.Mode, before.Mode))
	case !before.Exists() && after.Mode.IsRegular() && after.Mode&0o111 != 0:
		facts = append(facts, "executable")
	}
	said := strings.Join(facts, ", ")
	if strings.HasPrefix(said, file.NoText) { // as "build output deleted" has "build output"
		return said
	}
	return said + layout.Dot + safetext.OneLine(file.NoText)
}

// mode writes permissions as chmod takes them, unless more than those differs from the other mode.
func mode(of, other fs.FileMode) string {
	if (of^other)&^fs.ModePerm != 0 {
		return of.String()
	}
	return fmt.Sprintf("%03o", of.Perm())
}

func modeChanges(file change.File) bool {
	return file.Before.Exists() && file.After.Exists() && file.Before.Mode != file.After.Mode
}

// hasHeading reports whether a diff has rows above it. A lone file has them only for what its title does not say.
func (s *section) hasHeading() bool {
	if s.subject != fileChange || s.several {
		return s.several
	}
	return !s.readOnly && !slices.Contains([]string{plainChange, "created", "deleted"}, describe(s.file))
}

// drawHeading wraps the name and the note, so that the heading holds all that the list may have had to cut.
func (s *section) drawHeading() []string {
	if s.design != "" {
		return slices.Concat(markdown.Whole(s.theme, s.design).Lines(s.width-s.marksWidth()), []string{""})
	}
	if !s.hasHeading() {
		return nil
	}
	th, room, note := s.theme, s.width-s.marksWidth(), describe(s.file)
	if !s.several {
		return theme.Wrap(th.Warn.Render(note), room)
	}
	title := th.Bold.Render(Name(s.file.Path))
	if note != plainChange {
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
	text := th.Muted.Render(describe(file))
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
