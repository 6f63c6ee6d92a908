package checkpoint

import (
	"errors"
	"slices"
	"time"
)

var (
	// ErrNothing says that there is nothing to undo, redo or rewind.
	ErrNothing = errors.New("no file changes to restore")
	// ErrConflict is what Apply returns when it has changed nothing because of Restore.Conflicts.
	ErrConflict = errors.New("files have changed since")
)

// Restore is a planned undo, redo or rewind. Apply brings its fields up to date.
type Restore struct {
	Changes      []Change // Before is now, After is what it will be; the conflicts are not among them
	Conflicts    []string // paths that have changed since, which stay as they are
	Notes        []string // what else cannot be put back and why, a sentence each
	Conversation string
	Turn         int

	store  *Store
	kind   string
	steps  []string
	basis  string          // the journal's last record when this was planned
	wanted []Change        // Before is what should be there now
	torn   map[string]bool // paths that the user changed between the steps
	seen   []*node         // what is at each wanted path
	effect []Change        // Changes, and the wanted ones that have already come about
}

// Restored is an undo, redo or rewind that was applied.
type Restored struct {
	Kind  string // "undo", "redo" or "rewind"
	Time  time.Time
	Paths []string
}

// Undo plans to take back the workspace's last turn that changed files and is not undone.
func (s *Store) Undo() (*Restore, error) {
	return s.plan(kindUndo, func(r *Restore, h history) error {
		// A turn that left everything as it found it goes with the one before.
		for rest := h.applied; len(rest) > 0; {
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
	return s.plan(kindRewind, func(r *Restore, h history) error {
		return r.takeBack(h.applied, func(rec record) bool { return rec.Conversation == conversation && rec.Step >= step })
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
		r.Conversation, r.Turn, r.steps = undo.Conversation, undo.Turn, undo.Steps
		for _, c := range Net(changes) {
			r.wanted = append(r.wanted, c.reversed())
		}
		return err
	})
}

func (s *Store) plan(kind string, choose func(*Restore, history) error) (*Restore, error) {
	if s.unused() {
		return nil, ErrNothing
	}
	r := &Restore{store: s, kind: kind, torn: map[string]bool{}}
	err := s.withHistory(func(h history) error {
		r.basis = h.last
		if err := choose(r, h); err != nil {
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

// withHistory runs do while no process can add to the history.
func (s *Store) withHistory(do func(history) error) error {
	return s.use(s.ctx, false, func() error {
		return s.locked(func() error {
			if err := s.recover(s.ctx); err != nil {
				return err
			}
			records, err := s.journal.read(true)
			if err != nil {
				return err
			}
			return do(replay(records))
		})
	})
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
			r.Conversation, r.Turn = step.Conversation, step.Turn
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
	err := s.withHistory(func(h history) error {
		for _, step := range h.applied {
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

// Restores lists a conversation's undos, redos and rewinds by any process, oldest first. It is cheap when there are none.
func (s *Store) Restores(conversation string) ([]Restored, error) {
	records, err := s.journal.read(false)
	records = slices.DeleteFunc(replay(records).restores, func(r record) bool { return r.Conversation != conversation })
	if err != nil || len(records) == 0 {
		return nil, err
	}
	var restores []Restored
	err = s.use(s.ctx, false, func() error {
		for _, r := range records {
			changes, err := s.journal.changes(r)
			if err != nil {
				return err
			}
			restored := Restored{Kind: r.Kind, Time: r.Time}
			for _, c := range Net(changes) {
				restored.Paths = append(restored.Paths, c.Path)
			}
			restores = append(restores, restored)
		}
		return nil
	})
	return restores, err
}
