package checkpoint

import (
	"errors"
	"fmt"
	"slices"
	"syscall"
	"time"

	"rein/internal/change"
)

var (
	// ErrNothing says that there is nothing to undo, redo or rewind.
	ErrNothing = errors.New("no file changes to restore")
	// ErrConflict is what Apply returns when it has changed nothing because of Restore.Conflicts.
	ErrConflict = errors.New("files have changed since")

	// ErrRunning refuses a restore: a running command would be charged with the restore's changes, and its turn is not yet whole.
	ErrRunning = errors.New("a rein is in the middle of a step in this workspace: wait for it to end, or interrupt it")
)

// Restore is a planned undo, redo, rewind or take back. Apply brings its Preview up to date.
type Restore struct {
	Preview

	store *Store
	kind  string

	// From the journal.
	lastID        string          // its newest record when this was planned
	began         time.Time       // when the first step was recorded; zero for a redo
	turn          Mark            // of the first step
	steps         []string        // the IDs of the steps that it takes back or applies again
	wanted        []change.Change // sorted by path; Before is what should be there now
	touches       []Touch         // the times to give back
	editedBetween map[string]bool // paths that the user changed between those steps
	duringJob     map[string]bool // paths that changed while a background job ran
	superseded    []change.Change // each Before is a version from between those steps, which is kept too
	stepNotes     []string        // what those steps did that cannot be taken back
	partial       bool            // it is of some of their paths only
	turnsRemain   bool            // a further undo would find an earlier turn

	// From the files.
	todo        []change.Change  // Changes, with each path of a group
	current     []*entry         // what is at each wanted path
	unkept      map[string]error // the paths of which Apply could keep no copy, and why
	alreadyDone []change.Change  // the wanted changes that have come about, as in a restore that was cut short
}

// Undo plans to take back the workspace's last turn that may have changed anything and is not undone.
// If it can take back nothing of that turn, the plan has no changes. Applying it lets the next undo go on.
func (s *Store) Undo() (*Restore, error) {
	return s.plan(kindUndo, func(r *Restore, h history) error {
		// A turn whose file tools left everything as they found it goes with the one before.
		for rest := h.applied; len(rest) > 0; {
			inLastTurn := rest[len(rest)-1].sameTurn
			err := r.takeBack(rest, inLastTurn)
			rest = slices.DeleteFunc(rest, inLastTurn)
			if !errors.Is(err, ErrNothing) {
				r.turnsRemain = len(rest) > 0
				return err
			}
		}
		return ErrNothing
	})
}

// Rewind plans to take back what a conversation has changed from a step on.
func (s *Store) Rewind(conversation string, step int) (*Restore, error) {
	return s.plan(kindRewind, func(r *Restore, h history) error {
		return r.takeBack(h.applied, func(rec record) bool { return rec.Conversation == conversation && rec.Step >= step })
	})
}

// TakeBack plans to take back what some steps changed, or only what they changed at or below some paths. Other steps stay.
func (s *Store) TakeBack(conversation string, steps []int, paths ...string) (*Restore, error) {
	return s.plan(kindTakeBack, func(r *Restore, h history) error {
		err := r.takeBack(h.applied, func(rec record) bool { return rec.Conversation == conversation && slices.Contains(steps, rec.Step) })
		if err == nil && len(paths) > 0 {
			r.narrowTo(paths)
		}
		if err == nil && len(r.wanted)+len(r.touches) == 0 {
			return ErrNothing
		}
		return err
	})
}

// Redo plans to take back the last undo or rewind, unless a step has changed files since.
func (s *Store) Redo() (*Restore, error) {
	return s.plan(kindRedo, func(r *Restore, h history) error {
		if len(h.undone) == 0 {
			return ErrNothing
		}
		undo := h.undone[len(h.undone)-1]
		changes, err := s.journal.changes(undo)
		r.turn, r.steps, r.partial = undo.Mark, undo.Steps, undo.Partial
		for _, c := range change.Net(changes) {
			r.wanted = append(r.wanted, c.Reversed())
		}
		if err == nil {
			r.touches, err = s.journal.reversedTouches(undo)
		}
		return err
	})
}

// plan makes a restore. Choose sets its steps and what is wanted.
func (s *Store) plan(kind string, choose func(*Restore, history) error) (*Restore, error) {
	if s.unused() {
		return nil, ErrNothing
	}
	r := &Restore{store: s, kind: kind, editedBetween: map[string]bool{}}
	err := s.betweenSteps(func(h history) error {
		if err := choose(r, h); err != nil {
			return err
		}
		r.lastID, r.current = h.lastID, make([]*entry, len(r.wanted))
		return r.check()
	})
	if err != nil {
		return nil, err
	}
	return r, nil
}

// betweenSteps is withHistory for a restore, and fails while any process has a step open.
func (s *Store) betweenSteps(do func(history) error) error {
	return s.withHistory(func(h history, stepRunning bool) error {
		if stepRunning {
			return ErrRunning
		}
		return do(h)
	})
}

// withHistory runs do while no process can add to the journal, and tells it whether any has a step open.
func (s *Store) withHistory(do func(h history, stepRunning bool) error) error {
	hasOpenSteps := func(id string) bool {
		open, _ := s.readSteps(id)
		return len(open.Steps) > 0
	}
	err := s.withStore(s.ctx, func() error {
		return s.withFileLock(func() error {
			living, err := s.recoverKilled(s.ctx)
			if err != nil {
				return err
			}
			records, err := s.journal.read()
			if err != nil {
				return err
			}
			return do(replay(records), len(s.recorder.steps) > 0 || slices.ContainsFunc(living, hasOpenSteps))
		})
	})
	if errors.Is(err, syscall.ENOSPC) {
		return fmt.Errorf("%w. The checkpoints are safe: free some space and try again", err)
	}
	return err
}

// Changes returns the net changes of a conversation, without what is undone.
func (s *Store) Changes(conversation string) ([]change.Change, error) {
	if s.unused() {
		return nil, nil
	}
	var all []change.Change
	err := s.withHistory(func(h history, _ bool) error {
		for _, step := range h.applied {
			if step.Conversation != conversation || step.Disputed {
				continue
			}
			changes, err := s.journal.changes(step)
			if err != nil {
				return err
			}
			all = append(all, change.Ordinary(changes)...)
		}
		return nil
	})
	return change.Net(all), err
}
