package ui

import (
	"errors"
	"fmt"

	tea "charm.land/bubbletea/v2"

	"rein/agent"
	"rein/internal/checkpoint"
	"rein/internal/safetext"
	"rein/ui/review"
	"rein/ui/timeline"
)

func (m *model) undo(string) tea.Cmd { return m.restore("undo", m.Agent.Undo) }
func (m *model) redo(string) tea.Cmd { return m.restore("redo", m.Agent.Redo) }

func (m *model) rewind(step *timeline.Step) tea.Cmd {
	if m.replay() {
		return m.flash("A replay changes nothing")
	}
	number := step.Number
	return m.restore("rewind", func() (*agent.Restore, error) { return m.Agent.Rewind(number) })
}

// restore plans an undo, a redo or a rewind. It asks first if that would drop steps or leave files out.
func (m *model) restore(verb string, plan func() (*agent.Restore, error)) tea.Cmd {
	th := m.Theme
	return m.inOrder(func() then {
		restore, err := plan()
		switch {
		case errors.Is(err, checkpoint.ErrNothing):
			return m.told("There is nothing to " + verb + ".")
		case err != nil:
			return m.failed(verb, err)
		case restore.Step == 0 && len(restore.Conflicts) == 0:
			return m.failed(verb, restore.Apply(false))
		}
		title := fmt.Sprintf("Some files stand in the way: %s the rest?", verb)
		if restore.Step > 0 {
			title = fmt.Sprintf("Rewind to before step %d?", restore.Step)
		}
		diffs := review.Files(th, review.Load(restore.Changes, m.Content))
		return func() tea.Cmd {
			page := m.openPage(title, func() []part { return m.preview(restore) })
			page.show(diffs)
			page.accept = func() tea.Cmd {
				return m.inOrder(func() then { return m.failed(verb, restore.Apply(len(restore.Conflicts) > 0)) })
			}
			return m.arm(newDelay)
		}
	})
}

// preview says what a restore would do.
func (d *display) preview(restore *agent.Restore) (parts []part) {
	th := d.Theme
	if restore.Step > 0 {
		parts = append(parts, prose(fmt.Sprintf("Step %d and all that follows leave the conversation.\n", restore.Step)))
	}
	if len(restore.Conflicts) > 0 {
		parts = append(parts, prose((th.Warn + th.Bold).Render("You have changed these since, so they stay as they are:")))
		for _, path := range restore.Conflicts {
			parts = append(parts, prose(th.Warn.Render("! ")+review.Name(path)))
		}
		parts = append(parts, prose(""))
	}
	for _, note := range restore.Notes {
		parts = append(parts, prose(safetext.Clean(note)+"\n"))
	}
	if len(restore.Changes) == 0 {
		return append(parts, prose("No file will change."))
	}
	return append(parts, prose("These will change:\n"))
}
