package ui

import (
	"cmp"
	"errors"
	"fmt"

	tea "charm.land/bubbletea/v2"

	"rein/internal/change"
	"rein/internal/words"
	"rein/ui/layout"
	"rein/ui/review"
	"rein/ui/theme"
)

// Past these, a page names a changed file without its diff, or ends a diff early, and says so.
const (
	diffFiles, diffBytes = 500, 32 << 20
	diffRows             = 5000
)

const alignedName = 36 // cells; a longer path does not push the others' notes aside

func (m *model) showChanges(string) tea.Cmd {
	th := m.Theme
	return m.inOrder(func() then {
		changes, err := m.Agent.Changes()
		if err != nil {
			return m.failed("show the changes", err)
		} else if len(changes) == 0 {
			return m.told("This conversation has changed no files.")
		}
		files := m.compare(th, changes)
		return func() tea.Cmd {
			title := "Changes in this conversation: " + words.Count(len(changedFiles(changes)), "file")
			m.openPage(title, func() []part { return m.diffs(files) })
			return nil
		}
	})
}

// comparison is a change with its diff, if it has one.
type comparison struct {
	change.Change
	diff   *review.View
	unread error // why the diff is missing
}

// compare reads the changed files and compares them, so it runs in a command.
func (m *model) compare(th *theme.Theme, changes []change.Change) (files []*comparison) {
	var size int64
	for i, c := range changes {
		file := &comparison{Change: c}
		files = append(files, file)
		need := c.Before.Size + c.After.Size
		switch {
		case isFolder(c) || c.Before.Hash == c.After.Hash:
		case i >= diffFiles || size+need > diffBytes:
			file.unread = errors.New("too much has changed to show every diff")
		default:
			size += need
			before, beforeUnread := m.versionText(c.Before)
			after, afterUnread := m.versionText(c.After)
			if file.unread = cmp.Or(beforeUnread, afterUnread); file.unread == nil {
				file.diff = review.Diff(th, c.Path, before, after).ReadOnly()
			}
		}
	}
	return files
}

// diffs names every changed file, so that one long diff hides no other, and then shows the diffs.
func (d *display) diffs(files []*comparison) []part {
	th, column := d.Theme, 0
	for _, file := range files {
		column = min(max(column, theme.Width(file.Path)), alignedName)
	}
	var names, diffs []part
	for _, file := range files {
		name, note := visibleName(file.Path), describe(file.Change)
		if file.unread != nil {
			note += layout.Dot + oneLine(file.unread.Error())
		}
		gap := theme.Spaces(max(column-theme.Width(name), 0) + 2)
		names = append(names, prose(th.Bold.Render(name)+gap+th.Muted.Render(note)))
		if file.diff == nil {
			continue
		}
		if len(files) > 1 {
			diffs = append(diffs, func(width int) []string {
				return []string{"", layout.Rule(th.Border, th.Bold.Render(layout.CutLeft(name, width-4)), "", width)}
			})
		}
		diffs = append(diffs, func(width int) []string {
			file.diff.SetTheme(th)
			lines := file.diff.Lines(width, file.diff.Height(width, diffRows))
			if unseen := file.diff.Unseen(); unseen > 0 {
				lines = append(lines, th.Warn.Render("… and "+words.Count(unseen, "more row")))
			}
			return lines
		})
	}
	return append(names, diffs...)
}

func (m *model) versionText(version change.Version) (string, error) {
	if version.Hash == "" {
		return "", nil
	}
	return m.Content(version)
}

func describe(c change.Change) string {
	before, after, what := c.Before, c.After, ""
	if isFolder(c) {
		what = "folder "
	}
	switch {
	case after.Link != "":
		return "link to " + visibleName(after.Link)
	case !before.Exists():
		return what + "created"
	case !after.Exists():
		return what + "deleted"
	case before.Mode != after.Mode:
		return fmt.Sprintf("changed, %s → %s", before.Mode, after.Mode)
	}
	return "changed"
}

// changedFiles leaves out the folders that came or went with their files.
func changedFiles(changes []change.Change) (paths []string) {
	for _, c := range changes {
		if !isFolder(c) {
			paths = append(paths, c.Path)
		}
	}
	return paths
}

func isFolder(c change.Change) bool {
	before, after := c.Before, c.After
	return (before.Mode.IsDir() || !before.Exists()) && (after.Mode.IsDir() || !after.Exists())
}
