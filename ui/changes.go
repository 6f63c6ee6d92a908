package ui

import (
	tea "charm.land/bubbletea/v2"

	"rein/internal/change"
	"rein/internal/words"
	"rein/ui/review"
)

func showChanges(e *env, _ string) tea.Cmd {
	th := e.Theme
	return e.inOrder(func() then {
		changes, err := e.Agent.Changes()
		if err != nil {
			return e.failed("show the changes", err)
		} else if len(changes) == 0 {
			return e.told("This conversation has changed no files.")
		}
		files, count := change.Load(changes, e.Content), 0
		for _, file := range files {
			if !file.IsFolder() {
				count++
			}
		}
		diffs := review.Files(th, files)
		return func() tea.Cmd {
			page := newPager(e, "Changes in this conversation: "+words.Count(count, "file"), noText)
			page.showChanges(diffs)
			return e.focus.open(page)
		}
	})
}
