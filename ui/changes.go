package ui

import (
	"errors"
	"fmt"

	tea "charm.land/bubbletea/v2"

	"rein/internal/checkpoint"
	"rein/internal/words"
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
	th := m.theme
	return m.inOrder(func() then {
		changes, err := m.Agent.Changes()
		if err != nil {
			return m.failed("show the changes", err)
		} else if len(changes) == 0 {
			return m.told("This conversation has changed no files.")
		}
		parts := m.diffs(th, changes)
		return func() tea.Cmd {
			m.openPage("Changes in this conversation: "+words.Count(len(changedFiles(changes)), "file"), parts)
			return nil
		}
	})
}

// diffs names every changed file, so that one long diff hides no other, and then shows the diffs.
// It reads and compares the files, so it runs in a command.
func (m *model) diffs(th *theme.Theme, changes []checkpoint.Change) []part {
	var names, parts []part
	var size int64
	column := 0
	for _, change := range changes {
		column = min(max(column, theme.Width(change.Path)), alignedName)
	}
	for i, change := range changes {
		name := visibleName(change.Path)
		heading := th.Bold.Render(name) + theme.Spaces(max(column-theme.Width(name), 0)+2) + th.Muted.Render(describe(change))
		if isFolder(change) || change.Before.Hash == change.After.Hash {
			names = append(names, prose(heading))
			continue
		}
		var before, after string
		err := errors.New("too much has changed to show every diff")
		if need := change.Before.Size + change.After.Size; i < diffFiles && size+need <= diffBytes {
			size += need
			if before, err = m.versionText(change.Before); err == nil {
				after, err = m.versionText(change.After)
			}
		}
		if err != nil {
			names = append(names, prose(heading+th.Muted.Render(dot+oneLine(err.Error()))))
			continue
		}
		if names = append(names, prose(heading)); len(changes) > 1 {
			parts = append(parts, prose(""), func(width int) []string {
				return []string{rule(th.Border, "─", th.Bold.Render(cutLeft(name, width-4)), "", "─", width)}
			})
		}
		view := review.Diff(th, change.Path, before, after).ReadOnly()
		parts = append(parts, func(width int) []string {
			lines := view.Lines(width, view.Height(width, diffRows))
			if unseen := view.Unseen(); unseen > 0 {
				lines = append(lines, th.Warn.Render("… and "+words.Count(unseen, "more row")))
			}
			return lines
		})
	}
	return append(names, parts...)
}

func (m *model) versionText(version checkpoint.Version) (string, error) {
	if version.Hash == "" {
		return "", nil
	}
	return m.Content(version)
}

func describe(change checkpoint.Change) string {
	before, after, what := change.Before, change.After, ""
	if isFolder(change) {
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
func changedFiles(changes []checkpoint.Change) (paths []string) {
	for _, change := range changes {
		if !isFolder(change) {
			paths = append(paths, change.Path)
		}
	}
	return paths
}

func isFolder(change checkpoint.Change) bool {
	before, after := change.Before, change.After
	return (before.Mode.IsDir() || !before.Exists()) && (after.Mode.IsDir() || !after.Exists())
}
