package ui

import (
	"errors"
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"rein/agent"
	"rein/internal/checkpoint"
	"rein/internal/safetext"
	"rein/ui/markdown"
	"rein/ui/review"
	"rein/ui/theme"
	"rein/ui/timeline"
)

// Past these, a page names a changed file without its diff, or ends a diff early, and says so.
const (
	diffFiles, diffBytes = 500, 32 << 20
	diffRows             = 5000
)

const alignedName = 36 // cells; a longer path does not push the others' notes aside

func (m *model) openStep(step *timeline.Step, match string) tea.Cmd {
	page := m.show("", nil)
	page.step, page.match = step, match
	return m.fillStep(page)
}

// fillStep puts all of a step on its page. The diff of the files that it changed follows once they are read.
func (m *model) fillStep(page *pager) tea.Cmd {
	th, step := m.theme, page.step
	var parts []part
	section := func(style theme.Style, label, aside string, body []part) {
		parts = append(append(append(parts, prose((style+th.Bold).Render(label)+"  "+aside)), body...), prose(""))
	}
	written := func(text string) []part {
		if step.Phase != timeline.Ended { // the page is filled again with every batch of events
			return paragraphs(text, theme.Wrap)
		}
		doc := markdown.New(th)
		doc.Append(text)
		doc.End()
		return []part{doc.Lines}
	}
	if thought := step.Thought(); thought != "" {
		section(th.Thought, "Thought", "", written(thought))
	}
	title := fmt.Sprintf("Step %d", step.Number)
	if step.Parent != nil {
		title += fmt.Sprintf(", by the sub-agent of step %d", step.Parent.Number)
	}
	if step.IsCall() {
		why := ""
		if step.Action.Verdict != "" {
			why = th.Muted.Render(oneLine(string(step.Action.Verdict) + ": " + step.Action.Why))
		}
		section(th.Action, "Action", m.dotted(m.action(step), why), m.arguments(step))
		mark, result := m.result(step)
		section(th.Observation, "Observation", mark+" "+result, paragraphs(strings.Join(printed(step.Printed()), "\n"), theme.Break))
	} else {
		section(th.Good, "Answer", "", written(step.Said()))
	}
	page.title, page.parts, page.live = title, parts, step.Phase != timeline.Ended
	page.Tail = page.Tail || page.live
	clear(page.drawn)
	if len(step.Changes) == 0 {
		return nil
	}
	changes := step.Changes
	return func() tea.Msg {
		diffs := m.diffs(th, changes)
		return then(func() tea.Cmd { page.parts = append(page.parts, diffs...); return nil })
	}
}

// arguments lists a call's arguments in their order, with strings as the text that they are.
func (m *model) arguments(step *timeline.Step) (parts []part) {
	all, ok := step.Arguments()
	if !ok {
		return paragraphs(step.Action.Args, theme.Break)
	}
	for _, argument := range all {
		label := m.theme.Muted.Render(spelt(argument.Name) + ":")
		if text := safetext.Visible(argument.Text); strings.Contains(text, "\n") {
			parts = append(append(parts, prose(label)), paragraphs(text, func(line string, width int) []string {
				return hangAll("  ", theme.Break(line, width-2))
			})...)
		} else {
			parts = append(parts, func(width int) []string { return theme.Break(label+" "+text, width) })
		}
	}
	return parts
}

// diffs names every changed file, so that one long diff hides no other, and then shows the diffs.
// It does I/O, so it runs in a command.
func (m *model) diffs(th *theme.Theme, changes []checkpoint.Change) []part {
	var names, parts []part
	var size int64
	column := 0
	for _, change := range changes {
		column = min(max(column, theme.Width(change.Path)), alignedName)
	}
	for i, change := range changes {
		name := spelt(change.Path)
		heading := th.Bold.Render(name) + theme.Spaces(max(column-theme.Width(name), 0)+2) + th.Muted.Render(describe(change))
		if isFolder(change) || change.Before.Hash == change.After.Hash {
			names = append(names, prose(heading))
			continue
		}
		var before, after string
		err := errors.New("too much has changed to show every diff")
		if need := change.Before.Size + change.After.Size; i < diffFiles && size+need <= diffBytes {
			size += need
			if before, err = m.text(change.Before); err == nil {
				after, err = m.text(change.After)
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
		parts = append(parts, func(width int) []string {
			view := review.Diff(th, change.Path, before, after).ReadOnly()
			lines := view.Lines(width, view.Height(width, diffRows))
			if unseen := view.Unseen(); unseen > 0 {
				lines = append(lines, th.Warn.Render("… and "+plural(unseen, "more row")))
			}
			return lines
		})
	}
	return append(names, parts...)
}

func (m *model) text(version checkpoint.Version) (string, error) {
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
		return "link to " + spelt(after.Link)
	case !before.Exists():
		return what + "created"
	case !after.Exists():
		return what + "deleted"
	case before.Mode != after.Mode:
		return fmt.Sprintf("changed, %s → %s", before.Mode, after.Mode)
	}
	return "changed"
}

func (m *model) showChanges(string) tea.Cmd {
	th := m.theme
	return m.inOrder(func() then {
		changes, err := m.Agent.Changes()
		if err != nil {
			return m.failed("show the changes", err)
		} else if len(changes) == 0 {
			return m.told("This conversation has changed no files.", false)
		}
		parts := m.diffs(th, changes)
		return func() tea.Cmd {
			m.show("Changes in this conversation: "+plural(len(changedFiles(changes)), "file"), parts)
			return nil
		}
	})
}

func (m *model) rewind(step *timeline.Step) tea.Cmd {
	if m.replay() {
		return m.flash("A replay changes nothing")
	}
	number := step.Number
	return m.restore("rewind", func() (*agent.Restore, error) { return m.Agent.Rewind(number) })
}

// restore plans an undo, a redo or a rewind. It asks first if that would drop steps or leave files out.
func (m *model) restore(verb string, plan func() (*agent.Restore, error)) tea.Cmd {
	th := m.theme
	return m.inOrder(func() then {
		restore, err := plan()
		switch {
		case errors.Is(err, checkpoint.ErrNothing):
			return m.told("There is nothing to "+verb+".", false)
		case err != nil:
			return m.failed(verb, err)
		case restore.Step == 0 && len(restore.Conflicts) == 0:
			return m.failed(verb, restore.Apply(false))
		}
		title, parts := fmt.Sprintf("Some files stand in the way: %s the rest?", verb), []part(nil)
		if restore.Step > 0 {
			title = fmt.Sprintf("Rewind to before step %d?", restore.Step)
			parts = append(parts, prose(fmt.Sprintf("Step %d and all that follows leave the conversation.\n", restore.Step)))
		}
		if len(restore.Conflicts) > 0 {
			parts = append(parts, prose((th.Warn + th.Bold).Render("You have changed these since, so they stay as they are:")))
			for _, path := range restore.Conflicts {
				parts = append(parts, prose(th.Warn.Render("! ")+spelt(path)))
			}
			parts = append(parts, prose(""))
		}
		for _, note := range restore.Notes {
			parts = append(parts, prose(safetext.Clean(note)+"\n"))
		}
		if len(restore.Changes) == 0 {
			parts = append(parts, prose("No file will change."))
		} else {
			parts = append(append(parts, prose("These will change:\n")), m.diffs(th, restore.Changes)...)
		}
		return func() tea.Cmd {
			m.show(title, parts).accept = func() tea.Cmd {
				return m.inOrder(func() then { return m.failed(verb, restore.Apply(len(restore.Conflicts) > 0)) })
			}
			return m.arm(newDelay)
		}
	})
}
