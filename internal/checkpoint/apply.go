package checkpoint

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"

	"rein/internal/change"
)

// Apply checks the plan again and carries it out. If there are conflicts it changes nothing and returns ErrConflict,
// unless it is to skip them. If it fails, the files are as they were. All that it overwrites or removes is kept.
func (r *Restore) Apply(skipConflicts bool) error {
	s := r.store
	return s.betweenSteps(func(h history) error {
		if h.lastID != r.lastID {
			return fmt.Errorf("the history has changed since this %s was planned: run it again", r.kind)
		}
		err := r.apply(skipConflicts)
		if err == nil {
			return nil
		}
		_ = s.dropUnlistedFiles() // if this fails, the next restore that fails tries again
		if errors.Is(err, ErrConflict) {
			return err
		}
		return fmt.Errorf("cannot %s: %w", r.kind, err)
	})
}

func (r *Restore) apply(skipConflicts bool) error {
	s := r.store
	r.unkept = map[string]error{}
	saved := map[string]savedFile{}
	// A file that cannot be kept stays, and so may the folders above it. So check again until no more are refused.
	for refused := -1; refused != len(r.unkept); {
		refused = len(r.unkept)
		if err := r.check(); err != nil {
			return err
		}
		if len(r.Conflicts) > 0 && !skipConflicts {
			return r.conflictError()
		}
		if err := r.saveOldVersions(saved); err != nil {
			return err
		}
	}
	r.useSaved(saved)
	for _, c := range r.todo {
		if c.After.Stored() && !s.blobs.holds(c.After.Hash) {
			return fmt.Errorf("%s: %w", c.Path, change.ErrMissing)
		}
	}
	times, err := putList(s.blobs, r.touches)
	if err != nil {
		return err
	}
	err = s.restore(r.kind, r.todo, change.Merge(r.todo, r.alreadyDone), func(list string) ([]record, error) {
		restore := record{Kind: r.kind, Mark: r.turn, Steps: r.steps, Changes: list, Times: times, Partial: r.partial}
		return []record{restore, {Kind: kindDone}}, s.keep(r.kind, r.superseded)
	})
	if err != nil {
		return err
	}
	r.Retimed = s.setTimes(r.touches)
	return nil
}

// restore makes changes that bring recorded versions back, and keeps what they replace. It then stores the changes to be
// recorded, and writes the records that describe returns for that list.
func (s *Store) restore(kind string, changes, recorded []change.Change, describe func(list string) ([]record, error)) error {
	all, err := s.withIndexesReset(changes)
	if err != nil {
		return err
	}
	job := change.Job{Name: kind, Changes: s.withReadOnlyFolders(all), Restores: true}
	return s.write(job, func([]change.Change) ([]record, error) {
		list, err := putList(s.blobs, recorded)
		if err != nil {
			return nil, err
		}
		records, err := describe(list)
		if err != nil {
			return nil, err
		}
		return records, s.keep(kind, changes)
	})
}

// savedFile is a file that was not in the store until the restore came to it.
type savedFile struct {
	change.Version
	linked bool // there was no room for a copy, so the store has the file itself
}

// saveOldVersions makes sure that the store has all that is about to be overwritten or removed, or notes why it cannot.
func (r *Restore) saveOldVersions(saved map[string]savedFile) error {
	s := r.store
	refused, err := s.admitToKept(r.todo)
	if err != nil {
		return err
	}
	maps.Copy(r.unkept, refused)
	for _, c := range r.todo {
		_, done := saved[c.Path]
		if done || refused[c.Path] != nil || c.Before.Hash == "" || c.Before.Moved != "" || c.Before.Stored() && s.blobs.holds(c.Before.Hash) {
			continue
		}
		if file, err := s.saveLoose(c.Path, c.Before); err != nil {
			r.unkept[c.Path] = fmt.Errorf("no copy of it can be kept: %w", change.Cause(err))
		} else {
			saved[c.Path] = file
		}
	}
	return s.ctx.Err()
}

func (s *Store) saveLoose(rel string, v change.Version) (_ savedFile, err error) {
	name := s.workspace.abs(rel)
	file, err := openAsOwner(name, v.Mode)
	if err != nil {
		return savedFile{}, err
	}
	defer file.Close()
	saved := savedFile{Version: change.Version{Mode: v.Mode, Attrs: v.Attrs}}
	saved.Hash, saved.Size, err = s.blobs.loose.copyIn(s.ctx, file)
	if !s.blobs.reserve.releaseIf(err) {
		return saved, err
	}
	full := err
	if saved.Hash, saved.Size, err = copyHashed(s.ctx, io.Discard, io.NewSectionReader(file, 0, anySize)); err != nil || s.blobs.holds(saved.Hash) {
		return saved, err
	}
	if s.blobs.loose.linkIn(name, saved.Hash) != nil {
		return savedFile{}, full
	}
	saved.linked = true
	return saved, nil
}

// openAsOwner opens a file even if a command took its owner's right to read it.
func openAsOwner(name string, mode fs.FileMode) (*os.File, error) {
	if mode&0o400 == 0 && os.Chmod(name, mode|0o400) == nil {
		defer os.Chmod(name, mode) //nolint:errcheck // it has just worked
	}
	return os.OpenFile(name, openFlags, 0)
}

// useSaved makes the saved files the Before of their changes.
func (r *Restore) useSaved(saved map[string]savedFile) {
	var linked []string
	for rel, file := range saved {
		i, changing := change.Index(r.todo, rel)
		if !changing {
			continue
		}
		r.todo[i].Before = file.Version
		if file.linked {
			r.todo[i].InPlace, linked = false, append(linked, rel) // writing into it would change the kept one
		}
	}
	if len(linked) > 0 {
		r.Notes = append(r.Notes, noteMoved+firstFew(linked)+".")
	}
}

// withReadOnlyFolders adds each read-only folder that must be written in, as a change to itself.
func (s *Store) withReadOnlyFolders(changes []change.Change) []change.Change {
	all, seen := slices.Clone(changes), map[string]bool{}
	for _, c := range changes {
		folder := path.Dir(c.Path)
		if _, changing := change.Index(changes, folder); changing || seen[folder] {
			continue
		}
		seen[folder] = true
		if e, _ := s.workspace.stat(folder, nil, anySize); e.version().IsReadOnlyFolder() {
			all = append(all, change.Change{Path: folder, Before: e.Version, After: e.Version})
		}
	}
	slices.SortFunc(all, change.ByPath)
	return all
}
