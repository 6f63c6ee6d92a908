package ui

import (
	"errors"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"rein/agent"
	"rein/internal/change"
	"rein/internal/checkpoint"
	"rein/internal/safetext"
	"rein/ui/keys"
	"rein/ui/review"
	"rein/ui/theme"
	"rein/ui/timeline"
)

func undo(e *env, _ string) tea.Cmd { return planRestore(e, "undo", e.Agent.Undo) }
func redo(e *env, _ string) tea.Cmd { return planRestore(e, "redo", e.Agent.Redo) }

func rewind(e *env, step *timeline.Step) tea.Cmd {
	if e.replay() {
		return e.footer.flash("A replay changes nothing")
	}
	number := step.Number
	return planRestore(e, "rewind", func() (*agent.Restore, error) { return e.Agent.Rewind(number) })
}

// planRestore plans an undo, a redo or a rewind. It asks first if that would drop steps or leave files out.
func planRestore(e *env, verb string, plan func() (*agent.Restore, error)) tea.Cmd {
	return e.inOrder(func() then {
		restore, err := plan()
		switch {
		case errors.Is(err, checkpoint.ErrNothing):
			return e.told("There is nothing to " + verb + ".")
		case err != nil:
			return e.failed(verb, err)
		case restore.Step == 0 && len(restore.Conflicts) == 0:
			return e.failed(verb, restore.Apply())
		}
		title, lead := fmt.Sprintf("Some files stand in the way: %s the rest?", verb), ""
		if restore.Step > 0 {
			title = fmt.Sprintf("Rewind to before step %d?", restore.Step)
			lead = fmt.Sprintf("Step %d and all that follows leave the conversation.", restore.Step)
		}
		return confirmRestore(e, title, lead, restore.Preview, func() then { return e.failed(verb, restore.Apply()) })
	})
}

// confirmRestore returns what opens the page of a preview. Like readRestore, it runs outside Update.
func confirmRestore(e *env, title, lead string, planned agent.Preview, apply func() then) then {
	page := readRestore(e, title, lead, planned, apply)
	return func() tea.Cmd { return e.focus.open(page()) }
}

// readRestore reads the files of a preview, and returns what makes its page in Update.
func readRestore(e *env, title, lead string, planned agent.Preview, apply func() then) func() *restorePage {
	diffs := review.Files(nil, change.Load(planned.Changes, e.Content)) // a page gives its theme when it draws
	return func() *restorePage {
		page := &restorePage{pager: newPager(e, title, func() []part { return preview(e.Theme, lead, planned) }), apply: apply}
		page.showChanges(diffs)
		return page
	}
}

// restorePage is the dialog that shows what a restore would do, and asks whether to go ahead.
type restorePage struct {
	*pager
	apply func() then
}

func (p *restorePage) scopes() []keys.Scope { return []keys.Scope{keys.Confirm, keys.Details} }

func (p *restorePage) key(action keys.Action, key tea.KeyPressMsg) tea.Cmd {
	if action != keys.Accept {
		return p.pager.key(action, key)
	}
	p.focus.closeAll() // so that the chat, which tells what happened, is in sight
	return tea.Batch(p.focus.rearm(), p.inOrder(p.apply))
}

func (p *restorePage) view(rows int) ([]string, *tea.Cursor) {
	return p.asking(rows, p.Hints(keys.Confirm)), nil
}

// asking draws the page, and the hints for its answers once it takes them.
func (p *restorePage) asking(rows int, answers []string) []string {
	const least = 8 // rows, which reach from the top of a preview to the first of its changes
	var hints []string
	if p.focus.guard.armed {
		hints = slices.Concat(answers, p.keyHints(keys.Close, keys.Copy, keys.TakeBack))
	}
	return p.box(max(rows, p.Measure(least)+2), p.Theme.Warn, hints)
}

// preview says what a restore would do.
func preview(th *theme.Theme, lead string, restore agent.Preview) (parts []part) {
	if lead != "" {
		parts = append(parts, prose(lead+"\n"))
	}
	if changed := restore.ChangedSince(); len(changed) > 0 {
		parts = append(parts, prose((th.Warn + th.Bold).Render("These have changed since, so they stay as they are:")))
		for _, path := range changed {
			parts = append(parts, prose(th.Warn.Render("! ")+review.Name(path)))
		}
		parts = append(parts, prose(""))
	}
	for _, note := range restore.Notes {
		parts = append(parts, prose(safetext.Clean(note)+"\n"))
	}
	if len(restore.Changes) == 0 && len(restore.Retimed) > 0 {
		return append(parts, prose("Only the time of "+review.Name(checkpoint.NamePaths(restore.Retimed))+" will change."))
	}
	if len(restore.Changes) == 0 {
		return append(parts, prose("No file will change."))
	}
	return append(parts, prose("These will change:\n"))
}
