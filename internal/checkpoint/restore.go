package checkpoint

import (
	"errors"
	"fmt"
	"slices"
	"syscall"
	"time"
)

var (
	// ErrNothing says that there is nothing to undo, redo or rewind.
	ErrNothing = errors.New("no file changes to restore")
	// ErrConflict is what Apply returns when it has changed nothing because of Restore.Conflicts.
	ErrConflict = errors.New("files have changed since")

	// A running command would be charged with the restore's changes, and its turn is not yet whole.
	errRunning = errors.New("a rein is in the middle of a step in this workspace: wait for it to end, or interrupt it")
)

// Restore is a planned undo, redo or rewind. Apply brings its fields up to date.
type Restore struct {
	Changes   []Change // Before is now, After is what it will be; the conflicts are not among them
	Conflicts []string // paths that have changed since, which stay as they are
	Notes     []string // what else cannot be put back and why, a sentence each

	store  *Store
	kind   string
	turn   Mark            // of the first step
	steps  []string        // the IDs of the steps that it takes back or applies again
	basis  string          // the journal's last record when this was planned
	wanted []Change        // sorted by path; Before is what should be there now
	torn   map[string]bool // paths that the user changed between the steps
	seen   []*node         // what is at each wanted path
	effect []Change        // Changes, and the wanted ones that have already come about
}

// Undo plans to take back the workspace's last turn that changed files and is not undone.
func (s *Store) Undo() (*Restore, error) {
	return s.plan(kindUndo, func(r *Restore, l ledger) error {
		// A turn that left everything as it found it goes with the one before.
		for rest := l.applied; len(rest) > 0; {
			last := rest[len(rest)-1]
			inTurn := func(step record) bool { return step.sameTurn(last) }
			if err := r.takeBack(rest, inTurn); !errors.Is(err, ErrNothing) {
				return err
			}
			rest = slices.DeleteFunc(rest, inTurn)
		}
		return ErrNothing
	})
}

// Rewind plans to take back what a conversation has changed from a step on.
func (s *Store) Rewind(conversation string, step int) (*Restore, error) {
	return s.plan(kindRewind, func(r *Restore, l ledger) error {
		return r.takeBack(l.applied, func(rec record) bool { return rec.Conversation == conversation && rec.Step >= step })
	})
}

// Redo plans to take back the last undo or rewind, unless a step has changed files since.
func (s *Store) Redo() (*Restore, error) {
	return s.plan(kindRedo, func(r *Restore, l ledger) error {
		if len(l.undone) == 0 {
			return ErrNothing
		}
		undo := l.undone[len(l.undone)-1]
		changes, err := s.journal.changes(undo)
		r.turn, r.steps = undo.Mark, undo.Steps
		for _, c := range Net(changes) {
			r.wanted = append(r.wanted, c.reversed())
		}
		return err
	})
}

func (s *Store) plan(kind string, choose func(*Restore, ledger) error) (*Restore, error) {
	if s.unused() {
		return nil, ErrNothing
	}
	r := &Restore{store: s, kind: kind, torn: map[string]bool{}}
	err := s.withLedger(func(l ledger) error {
		if r.basis = l.last; l.running {
			return errRunning
		}
		if err := choose(r, l); err != nil {
			return err
		}
		r.seen = make([]*node, len(r.wanted))
		return r.check()
	})
	if err != nil {
		return nil, err
	}
	return r, nil
}

// withLedger runs do while no process can add to the journal.
func (s *Store) withLedger(do func(ledger) error) error {
	err := s.use(func() error {
		return s.locked(func() error {
			living, err := s.recoverKilled(s.ctx)
			if err != nil {
				return err
			}
			records, err := s.journal.read(true)
			if err != nil {
				return err
			}
			l := replay(records)
			l.running = len(s.own.steps) > 0 || slices.ContainsFunc(living, runsStep)
			return do(l)
		})
	})
	if errors.Is(err, syscall.ENOSPC) {
		return fmt.Errorf("%w. The checkpoints are safe: free some space and try again", err)
	}
	return err
}

// takeBack sets r to reverse the chosen steps.
func (r *Restore) takeBack(steps []record, chosen func(record) bool) error {
	var all []Change
	var ids []string
	first, last := map[string]Version{}, map[string]Change{}
	for _, step := range steps {
		if !chosen(step) {
			continue
		}
		changes, err := r.store.journal.changes(step)
		if err != nil {
			return err
		}
		if ids = append(ids, step.ID); len(ids) == 1 {
			r.turn = Mark{Conversation: step.Conversation, Turn: step.Turn}
		}
		for _, c := range changes {
			earlier, again := last[c.Path]
			if !again {
				first[c.Path] = c.Before
			}
			// The same change is recorded twice if a kill falls between the journal and the index.
			repeated := step.Late && c == earlier
			if step.Disputed || again && !repeated && !c.Before.same(earlier.After) && !c.Before.same(first[c.Path]) {
				r.torn[c.Path] = true
			}
			last[c.Path] = c
		}
		all = append(all, changes...)
	}
	r.steps = append(ids, r.steps...)
	for _, c := range merge(all) {
		if !c.Before.same(c.After) || r.torn[c.Path] {
			r.wanted = append(r.wanted, c.reversed())
		}
	}
	if len(r.wanted) == 0 {
		return ErrNothing
	}
	return nil
}

// Changes returns the net changes of a conversation, without what is undone.
func (s *Store) Changes(conversation string) ([]Change, error) {
	if s.unused() {
		return nil, nil
	}
	var all []Change
	err := s.withLedger(func(l ledger) error {
		for _, step := range l.applied {
			if step.Conversation == conversation && !step.Disputed {
				changes, err := s.journal.changes(step)
				if err != nil {
					return err
				}
				all = append(all, changes...)
			}
		}
		return nil
	})
	return Net(all), err
}

// Restored returns the paths that any process has undone, redone or rewound since a time, but for a conversation's
// own rewinds. It is cheap when there are none.
func (s *Store) Restored(since time.Time, conversation string) ([]string, error) {
	records, err := s.journal.read(false)
	records = slices.DeleteFunc(replay(records).restores, func(r record) bool {
		return !r.Time.After(since) || r.Kind == kindRewind && r.Conversation == conversation
	})
	if err != nil || len(records) == 0 {
		return nil, err
	}
	var paths []string
	err = s.use(func() error {
		for _, r := range records {
			changes, err := s.journal.changes(r)
			if err != nil {
				return err
			}
			for _, c := range Net(changes) {
				paths = append(paths, c.Path)
			}
		}
		return nil
	})
	slices.Sort(paths)
	return slices.Compact(paths), err
}
