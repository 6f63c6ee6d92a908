package checkpoint

import (
	"fmt"
	"path"
	"slices"

	"rein/internal/change"
)

// Apply checks the plan again and carries it out. If there are conflicts it changes nothing and returns ErrConflict,
// unless it is to skip them. If it fails, the files are as they were.
func (r *Restore) Apply(skipConflicts bool) error {
	s := r.store
	return s.withHistory(func(h history, stepRunning bool) error {
		if stepRunning {
			return errRunning
		}
		if h.lastID != r.lastID {
			return fmt.Errorf("the history has changed since this %s was planned: run it again", r.kind)
		}
		if err := r.check(); err != nil {
			return err
		}
		if len(r.Conflicts) > 0 && !skipConflicts {
			return fmt.Errorf("%w: %s", ErrConflict, firstFew(r.Conflicts))
		}
		todo, err := r.prepare()
		if err != nil {
			return fmt.Errorf("cannot %s: %w", r.kind, err)
		}
		err = s.write(change.Job{Name: r.kind, Changes: todo, Restores: true}, func([]change.Change) (_ []record, err error) {
			all := change.Merge(slices.Concat(todo, r.alreadyDone))
			restore := record{Kind: r.kind, Mark: r.turn, Steps: r.steps}
			if restore.Changes, err = s.journal.putChanges(all); err != nil {
				return nil, err
			}
			return []record{restore, {Kind: kindDone}}, s.keep(r.kind, todo)
		})
		if err != nil {
			return fmt.Errorf("cannot %s: %w", r.kind, err)
		}
		return nil
	})
}

// prepare makes sure that every content is in the store, those to be overwritten too. It returns the changes,
// and with them each read-only folder that must be written in, as a change to itself.
func (r *Restore) prepare() ([]change.Change, error) {
	s, todo := r.store, slices.Clone(r.Changes)
	folders := map[string]bool{}
	for i, c := range todo {
		folders[path.Dir(c.Path)] = true
		if c.After.Stored() {
			if _, err := s.blobs.find(c.After.Hash); err != nil {
				return nil, fmt.Errorf("%s: %w", c.Path, err)
			}
		}
		if c.Before.Uncovered && c.Before.Mode.IsRegular() {
			e, err := s.workspace.read(s.ctx, c.Path, nil, anySize)
			if err != nil {
				return nil, err
			}
			todo[i].Before = e.version()
		}
	}
	for folder := range folders {
		if _, changing := change.Index(r.Changes, folder); changing {
			continue
		}
		if e, _ := s.workspace.stat(folder, nil, anySize); e.version().IsReadOnlyFolder() {
			todo = append(todo, change.Change{Path: folder, Before: e.Version, After: e.Version})
		}
	}
	slices.SortFunc(todo, change.ByPath)
	return todo, nil
}
