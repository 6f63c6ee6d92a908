package timeline

import (
	"slices"

	"rein/internal/change"
	"rein/tools"
)

// landed puts a step's changes in the chat. The edits that one reply makes to a file are one entry.
func (t *Timeline) landed(step *Step, changes []change.Change) {
	if len(changes) == 0 {
		return
	}
	if at := t.earlierEdit(step); at >= 0 {
		joined := *t.Entries[at] // a new entry, since the chat keeps what it has drawn of the old one
		joined.Later, joined.Changes = append(joined.Later, step), change.Merge(slices.Concat(joined.Changes, changes))
		t.Entries[at], t.LastChanged = &joined, &joined
	} else {
		t.LastChanged = t.add(Entry{Kind: Changed, Step: step, Changes: changes})
	}
	if t.changed == nil {
		t.changed = map[string]bool{}
	}
	for _, c := range changes {
		t.changed[c.Path] = true
	}
}

// earlierEdit returns the entry with the latest change to one of an edit's files, if an edit of the same reply made it; or -1.
func (t *Timeline) earlierEdit(step *Step) int {
	if step == nil || step.Action.Kind != tools.Write {
		return -1
	}
	isEdited := func(c change.Change) bool {
		return slices.ContainsFunc(step.Changes, func(own change.Change) bool { return own.Path == c.Path })
	}
	for at, entry := range slices.Backward(t.Entries) {
		switch {
		case entry.Step == nil:
		case entry.Step.Lead != step.Lead, entry.Kind == Changed && entry.Step.Action.Kind != tools.Write:
			return -1
		case slices.ContainsFunc(entry.Changes, isEdited):
			return at
		}
	}
	return -1
}
