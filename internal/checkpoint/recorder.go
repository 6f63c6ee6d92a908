package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"rein/internal/change"
)

// recorder writes each change to the journal as the work of one open step.
//
// Recorders are numbered, and their files outlast a process. It owns number N while it holds N.lock. N.index is the
// recorder's snapshot, N.open lists its open steps, and it adds contents to N.pack.
type recorder struct {
	store     *Store
	id        string // N
	lock      *flock.Flock
	stepsFile *os.File

	steps      []*Step         // those that are open, oldest first
	justLanded map[string]bool // the paths that have just landed; commands are not charged with these

	snapshot    *snapshot
	uncovered   uncoveredWatch
	lastTurn    Mark      // the last in which a command left a record
	writesOnly  bool      // the workspace is too large for commands to be covered
	scannedAt   time.Time // when the last scan began
	journalSize int64     // at that time
}

// claimRecorder returns a recorder, or nil if a living process owns it.
func (s *Store) claimRecorder(id string) (*recorder, error) {
	base := filepath.Join(s.dir, id)
	r := &recorder{store: s, id: id, lock: flock.New(base + ".lock"), justLanded: map[string]bool{}}
	free, err := r.lock.TryLock()
	if !free {
		return nil, err
	}
	if r.snapshot, err = newSnapshot(s, base+".index"); err == nil {
		r.stepsFile, err = openPrivate(base + ".open")
	}
	if err != nil {
		return nil, errors.Join(err, r.lock.Close())
	}
	r.uncovered = uncoveredWatch{
		workspace: s.workspace, stateDir: r.snapshot.stateDir, listings: map[string]listing{}, repositories: map[string]*repository{},
	}
	if s.unwatched {
		r.snapshot.watcher.Close()
		r.uncovered.watcher.Close()
	}
	return r, nil
}

func (r *recorder) close() {
	r.uncovered.watcher.Close()
	r.snapshot.close()
	r.stepsFile.Close()
	r.lock.Close()
}

// runningCommand returns the newest open step that may change anything, or nil. A command goes before a background job.
func (r *recorder) runningCommand() (job *Step) {
	for _, step := range slices.Backward(r.steps) {
		if step.Command && step.Job == "" {
			return step
		} else if step.Command && job == nil {
			job = step
		}
	}
	return job
}

// beginCommand makes a step open, for other processes too.
func (r *recorder) beginCommand(ctx context.Context, step *Step) error {
	r.snapshot.beforeRemoval = step.removal
	defer func() { r.snapshot.beforeRemoval = false }()
	// What has changed so far belongs to a command that is still running, or else to the user.
	if err := r.refresh(ctx, r.runningCommand()); err != nil {
		return err
	}
	step.Command = !r.writesOnly
	r.steps = append(r.steps, step)
	if err := r.saveSteps(); err != nil {
		r.steps = r.steps[:len(r.steps)-1]
		return err
	}
	step.stopHeartbeat = startHeartbeat(r.store.ctx, r.stepsFile.Name())
	return nil
}

// end records what a step has changed and closes it. If it fails, it can be called again.
func (r *recorder) end(ctx context.Context, step *Step) error {
	command := step
	if !step.Command || step.Job != "" {
		command = r.runningCommand()
	}
	if command != nil {
		if err := r.refresh(ctx, command); err != nil {
			return err
		}
	}
	if err := r.markTurn(step); err != nil {
		return err
	}
	r.steps = slices.DeleteFunc(r.steps, func(open *Step) bool { return open == step })
	return r.saveSteps()
}

// refresh brings the snapshot up to date, and records what has changed as a command's. With none, the changes are the user's.
// If it fails, the next call finds the same changes.
func (r *recorder) refresh(ctx context.Context, command *Step) error {
	if r.writesOnly {
		return nil
	}
	s := r.store
	started, journalSize := time.Now(), s.journal.size()
	found, err := r.snapshot.compare(ctx, command != nil)
	if errors.Is(err, errTooLarge) {
		r.stopCoveringCommands(fmt.Sprintf("holds over %d files or %d GB", s.limits.entries, s.limits.bytes>>30))
		return nil
	} else if err != nil {
		return err
	}
	r.uncovered.look(found)
	if command != nil {
		if err := r.recordCommand(command, found); err != nil {
			return err
		}
	}
	r.uncovered.pending = uncoveredChanges{}
	if err := r.snapshot.commit(found); err != nil {
		return err
	}
	s.warnings.addUncovered(found)
	s.warnings.addUnsaved(found.unsaved)
	r.scannedAt, r.journalSize = started, journalSize
	return nil
}

// stopCoveringCommands lasts for the rest of this run.
func (r *recorder) stopCoveringCommands(reason string) {
	r.store.warnings.add("Undo covers only the file tools here, not commands: the workspace " + reason + ".")
	r.writesOnly, r.lastTurn = true, Mark{}
	r.snapshot.close()
	r.uncovered.watcher.Close()
}

// movedIn stands for what was at a path before a file came there from a place that undo does not cover.
var movedIn = change.Version{Uncovered: true}

// changesOf leaves out the updates that change only what stat says, and those that have just landed.
func (r *recorder) changesOf(updates []update) (changes []change.Change) {
	coveredInodes := map[uint64]bool{}
	for _, u := range updates {
		if u.old.version().Stored() {
			coveredInodes[u.old.inode] = true
		}
	}
	for _, u := range updates {
		c := changeOf(u.path, u.old, u.now)
		if r.justLanded[u.path] || c.Before.Same(c.After) {
			continue
		}
		// A file that was moved in from an uncovered place is not new, and this may be its only copy.
		if u.old == nil && c.After.Hash != "" && c.After.Size <= r.store.limits.file && !u.now.linked && !coveredInodes[u.now.inode] {
			c.Before.Uncovered = bornBefore(r.store.workspace.abs(u.path), r.scannedAt.Add(-r.clockSlack()))
		}
		changes = append(changes, c)
	}
	return changes
}

// clockSlack is how far a file's time may lag the clock. A file system that can be watched shares this machine's clock.
func (r *recorder) clockSlack() time.Duration {
	if r.snapshot.watcher.Working() {
		return min(clockTick, r.store.slack)
	}
	return r.store.slack
}

// recordCommand records what a scan has found, and what is pending in uncovered places, less what file tools wrote meanwhile.
func (r *recorder) recordCommand(command *Step, found *scan) error {
	changes, uncovered := r.changesOf(found.updates), r.uncovered.pending
	changes, uncovered.ignored = r.separateFromOthers(command, changes, uncovered.ignored)
	uncovered.ignored = slices.DeleteFunc(uncovered.ignored, func(c change.Change) bool { return r.justLanded[c.Path] })
	return r.record(command, changes, uncovered)
}

// record writes changes to the journal as a step's.
func (r *recorder) record(step *Step, changes []change.Change, uncovered uncoveredChanges) error {
	var certain, disputed []change.Change
	for _, c := range changes {
		if r.changedAfterInterruption(step, c) {
			disputed = append(disputed, c)
		} else {
			certain = append(certain, c)
		}
	}
	rec := record{Mark: step.Mark, Write: !step.Command, Late: step.interrupted(), Job: step.Job, Git: uncovered.git}
	if len(certain)+len(uncovered.ignored)+len(uncovered.git) > 0 {
		if err := r.write(rec, certain, uncovered.ignored); err != nil {
			return err
		}
	}
	if len(disputed) > 0 {
		rec.Disputed, rec.Git = true, nil
		if err := r.write(rec, disputed, nil); err != nil {
			return err
		}
	}
	step.changes = append(step.changes, changes...)
	return nil
}

// markTurn makes sure that a command's turn has a record, even an empty one. The command may have acted where rein
// does not look, and undo must not pass over that turn to the one before.
func (r *recorder) markTurn(command *Step) error {
	if command.onlyReads || r.lastTurn == command.turn() {
		return nil
	}
	return r.write(record{Mark: command.Mark, Unscanned: r.writesOnly}, nil, nil)
}

// write adds a step's record to the journal.
func (r *recorder) write(rec record, covered, ignored []change.Change) (err error) {
	rec.Kind = kindStep
	if rec.Ignored, err = putList(r.store.blobs, ignored); err != nil {
		return err
	}
	if err := r.store.withFileLock(func() error { return r.store.journal.append(rec, covered) }); err != nil {
		return err
	}
	if !rec.Write {
		r.lastTurn = rec.turn()
	}
	return nil
}
