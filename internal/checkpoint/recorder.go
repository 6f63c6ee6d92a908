package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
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

	steps   []*Step           // those that are open, oldest first
	targets map[string]*entry // the paths of open writes as last recorded; commands are not charged with these

	snapshot    *snapshot
	writesOnly  bool      // the workspace is too large for commands to be covered
	scannedAt   time.Time // when the last scan began
	journalSize int64     // at that time
}

// claimRecorder returns a recorder, or nil if a living process owns it.
func (s *Store) claimRecorder(id string) (*recorder, error) {
	base := filepath.Join(s.dir, id)
	r := &recorder{store: s, id: id, lock: flock.New(base + ".lock"), targets: map[string]*entry{}}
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
	return r, nil
}

func (r *recorder) close() {
	r.snapshot.close()
	r.stepsFile.Close()
	r.lock.Close()
}

// runningCommand returns the newest open step that may change anything, or nil.
func (r *recorder) runningCommand() *Step {
	for _, step := range slices.Backward(r.steps) {
		if step.Command {
			return step
		}
	}
	return nil
}

func (r *recorder) beginCommand(ctx context.Context, step *Step) error {
	// What has changed so far belongs to a command that is still running, or else to the user.
	if err := r.refresh(ctx, r.runningCommand()); err != nil {
		return err
	}
	step.Command = !r.writesOnly
	return r.add(step)
}

// beginWrite saves the path that a step is about to write, and notes the folders that it lacks.
func (r *recorder) beginWrite(ctx context.Context, step *Step, target string) (err error) {
	if command := r.runningCommand(); command != nil {
		if err := r.refresh(ctx, command); err != nil {
			return err
		}
	}
	before := map[string]*entry{}
	for rel := target; rel != "."; rel = path.Dir(rel) {
		e, known := r.targets[rel]
		if !known {
			if e, err = r.store.workspace.read(ctx, rel, nil, anySize); err != nil {
				return err
			}
		}
		if rel != target && e.version().Exists() {
			break
		}
		before[rel] = e
		step.Targets = append(step.Targets, change.Change{Path: rel, Before: e.version(), InPlace: e != nil && e.linked})
	}
	if err := r.add(step); err != nil {
		return err
	}
	maps.Copy(r.targets, before)
	return nil
}

// add makes a step open, for other processes too.
func (r *recorder) add(step *Step) error {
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
	if !step.Command {
		command = r.runningCommand()
	}
	if command != nil {
		if err := r.refresh(ctx, command); err != nil {
			return err
		}
	}
	var changes []change.Change
	after := map[string]*entry{}
	for _, target := range step.Targets {
		e, err := r.store.workspace.read(ctx, target.Path, nil, anySize)
		if err != nil {
			return err
		}
		after[target.Path] = e
		changes = append(changes, changeOf(target.Path, r.targets[target.Path], e))
	}
	if err := r.record(step, change.Net(changes)); err != nil {
		return err
	}
	r.steps = slices.DeleteFunc(r.steps, func(open *Step) bool { return open == step })
	for rel, e := range after {
		if slices.ContainsFunc(r.steps, func(open *Step) bool { return open.writes(rel) }) {
			r.targets[rel] = e
		} else {
			delete(r.targets, rel)
		}
	}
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
	if command != nil {
		changes := r.separateFromOthers(command, r.changesOf(found.updates))
		if err := r.record(command, changes); err != nil {
			return err
		}
	}
	if err := r.snapshot.commit(found); err != nil {
		return err
	}
	s.warnings.addUncovered(found.excluded, found.large, s.limits.file)
	r.scannedAt, r.journalSize = started, journalSize
	return nil
}

// stopCoveringCommands lasts for the rest of this run.
func (r *recorder) stopCoveringCommands(reason string) {
	r.store.warnings.add("Undo covers only the file tools here, not commands: the workspace " + reason + ".")
	r.writesOnly = true
	r.snapshot.close()
}

// changesOf leaves out the updates that change only what stat says, and those that an open write will record.
func (r *recorder) changesOf(updates []update) (changes []change.Change) {
	coveredInodes := map[uint64]bool{}
	for _, u := range updates {
		if u.old.version().Stored() {
			coveredInodes[u.old.inode] = true
		}
	}
	for _, u := range updates {
		c := changeOf(u.path, u.old, u.now)
		if _, beingWritten := r.targets[u.path]; beingWritten || c.Before.Same(c.After) {
			continue
		}
		// A file that was moved in from an uncovered place is not new, and this may be its only copy.
		if u.old == nil && c.After.Stored() && !u.now.linked && !coveredInodes[u.now.inode] {
			c.Before.Uncovered = bornBefore(r.store.workspace.abs(u.path), r.scannedAt.Add(-r.store.slack))
		}
		changes = append(changes, c)
	}
	return changes
}

// record writes changes to the journal as a step's.
func (r *recorder) record(step *Step, changes []change.Change) error {
	var certain, disputed []change.Change
	for _, c := range changes {
		if r.changedAfterInterruption(step, c) {
			disputed = append(disputed, c)
		} else {
			certain = append(certain, c)
		}
	}
	write := func(changes []change.Change, disputed bool) error {
		if len(changes) == 0 {
			return nil
		}
		rec := record{Kind: kindStep, Mark: step.Mark, Write: !step.Command, Late: step.interrupted(), Disputed: disputed}
		return r.store.withFileLock(func() error { return r.store.journal.append(&rec, changes) })
	}
	if err := write(certain, false); err != nil {
		return err
	}
	if err := write(disputed, true); err != nil {
		return err
	}
	step.changes = append(step.changes, changes...)
	return nil
}
