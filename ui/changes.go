package ui

import (
	tea "charm.land/bubbletea/v2"

	"rein/internal/change"
	"rein/internal/words"
	"rein/ui/review"
)

func (m *model) showChanges(string) tea.Cmd {
	th := m.Theme
	return m.inOrder(func() then {
		changes, err := m.Agent.Changes()
		if err != nil {
			return m.failed("show the changes", err)
		} else if len(changes) == 0 {
			return m.told("This conversation has changed no files.")
		}
		files, count := review.Load(changes, m.Content), 0
		for _, file := range files {
			if !review.IsFolder(file.Change) {
				count++
			}
		}
		diffs := review.Files(th, files)
		return func() tea.Cmd {
			m.openPage("Changes in this conversation: "+words.Count(count, "file"), func() []part { return nil }).show(diffs)
			return nil
		}
	})
}

// changedFiles leaves out the folders that came or went with their files.
func changedFiles(changes []change.Change) (paths []string) {
	for _, c := range changes {
		if !review.IsFolder(c) {
			paths = append(paths, c.Path)
		}
	}
	return paths
}
