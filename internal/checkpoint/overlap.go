package checkpoint

import (
	"fmt"
	"slices"
	"time"

	"rein/internal/change"
)

const overlapWarning = "Step %d ran while another rein was at work in this folder. Undoing it may take back that rein's changes too."

// separateFromOthers takes out of a command's changes, covered and ignored, what file tools have written since the last scan,
// in any rein.
//
// What other reins' commands did cannot be told apart. It stays in, and the user is warned: leaving it out, or making it
// a conflict, could keep this command's own damage from being undone.
func (r *recorder) separateFromOthers(command *Step, changes, ignored []change.Change) (_, _ []change.Change) {
	if len(changes)+len(ignored) == 0 {
		return nil, nil
	}
	mixed, written := r.otherRunsCommand(), map[string]bool{}
	for _, rec := range r.stepsSinceScan() {
		theirs, _ := r.store.journal.changes(rec) // what cannot be read stays the command's, and so can be undone
		for _, c := range theirs {
			written[c.Path] = written[c.Path] || rec.Write
			i, found := change.Index(changes, c.Path)
			switch {
			case !found:
			case rec.Write && changes[i].Before.Same(c.Before):
				changes[i].Before = c.After
			case rec.Conversation != command.Conversation:
				mixed = true
			}
		}
	}
	changes = change.Net(changes)
	if mixed && len(changes) > 0 && !command.interrupted() && r.store.warnings.isNew(fmt.Sprint(command.Mark)) {
		r.store.warnings.add(fmt.Sprintf(overlapWarning, command.Step))
	}
	return changes, slices.DeleteFunc(slices.Clone(ignored), func(c change.Change) bool { return written[c.Path] })
}

// stepsSinceScan returns the steps that any process has recorded since the last scan began.
func (r *recorder) stepsSinceScan() []record {
	if r.store.journal.size() == r.journalSize {
		return nil
	}
	records, _ := r.store.journal.read()
	return slices.DeleteFunc(records, func(rec record) bool { return rec.Kind != kindStep || rec.Time.Before(r.scannedAt) })
}

// otherRunsCommand goes by heartbeats. Trying the recorders' locks, without the file lock, could mislead a process that is starting.
func (r *recorder) otherRunsCommand() bool {
	ids, _ := namesWith(r.store.dir, ".open")
	return slices.ContainsFunc(ids, func(id string) bool {
		if id == r.id {
			return false
		}
		open, _ := r.store.readSteps(id)
		alive := time.Since(open.lastHeartbeat) < r.store.slack
		return alive && slices.ContainsFunc(open.Steps, func(step *Step) bool { return step.Command })
	})
}
