package checkpoint

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// ownerBits let the owner work in a folder.
const ownerBits fs.FileMode = 0o700

// Apply checks the plan again and carries it out. If there are conflicts it changes nothing and returns ErrConflict,
// unless it is to skip them. If it is cut short, planning and applying again finishes it.
func (r *Restore) Apply(skipConflicts bool) error {
	s := r.store
	return s.withLedger(func(l ledger) error {
		if l.running {
			return errRunning
		}
		if l.last != r.basis {
			return fmt.Errorf("the history has changed since this %s was planned: run it again", r.kind)
		}
		if err := r.check(); err != nil {
			return err
		}
		if len(r.Conflicts) > 0 && !skipConflicts {
			return fmt.Errorf("%w: %s", ErrConflict, some(r.Conflicts))
		}
		todo, err := r.prepare()
		if err != nil {
			return fmt.Errorf("cannot %s: %w", r.kind, err)
		}
		start := record{Kind: r.kind, Mark: r.turn, Steps: r.steps}
		if err := s.journal.append(&start, merge(slices.Concat(todo, r.effect))); err != nil {
			return fmt.Errorf("cannot %s: %w", r.kind, err)
		}
		if err := s.write(start, func(w writer) error { return w.apply(todo) }); err != nil {
			return fmt.Errorf("the %s stopped part way, and running it again finishes it: %w", r.kind, errors.Join(err, s.tidyLast()))
		}
		return s.journal.append(&record{Kind: kindDone}, nil)
	})
}

// prepare makes sure that every content is in the store, those to be overwritten too.
// It adds each read-only folder that must be written in, as a change to itself.
func (r *Restore) prepare() ([]Change, error) {
	s, todo := r.store, slices.Clone(r.Changes)
	folders := map[string]bool{}
	for i, c := range todo {
		folders[parent(c.Path)] = true
		if c.After.stored() {
			if _, err := s.blobs.find(c.After.Hash); err != nil {
				return nil, fmt.Errorf("%s: %w", c.Path, err)
			}
		}
		if c.Before.Uncovered && c.Before.Mode.IsRegular() {
			n, err := s.look(s.ctx, c.Path, nil, anySize)
			if err != nil {
				return nil, err
			}
			todo[i].Before = n.version()
		}
	}
	for folder := range folders {
		if _, changing := slices.BinarySearchFunc(r.Changes, Change{Path: folder}, byPath); !changing {
			if n, _ := s.stat(folder, nil, 0); n != nil && n.Mode.IsDir() && n.Mode&ownerBits != ownerBits {
				todo = append(todo, Change{Path: folder, Before: n.Version, After: n.Version})
			}
		}
	}
	slices.SortFunc(todo, byPath)
	return todo, nil
}

// writer changes the workspace. It goes through an os.Root, so no symlink leads it outside.
type writer struct {
	disk
	fs   *os.Root
	temp string // the name of the one temporary file in each folder
}

func (s *Store) write(restore record, do func(writer) error) error {
	root, err := os.OpenRoot(s.root)
	if err != nil {
		return err
	}
	defer root.Close()
	return do(writer{s.disk, root, ".rein-undo-" + restore.ID})
}

// apply opens up folders, removes from the leaves up, creates from the root down, and closes the folders again.
func (w writer) apply(todo []Change) error {
	for _, c := range todo {
		if mode := c.Before.Mode; mode.IsDir() && mode&ownerBits != ownerBits {
			if err := w.fs.Chmod(c.Path, mode|ownerBits); err != nil {
				return err
			}
		}
	}
	for _, c := range slices.Backward(todo) {
		if c.Before.Exists() && (!c.After.Exists() || c.Before.Mode.IsDir() != c.After.Mode.IsDir()) {
			if err := w.fs.Remove(c.Path); err != nil {
				return err
			}
		}
	}
	files := map[string][]Change{}
	for _, c := range todo {
		if c.After.Mode.IsDir() && !c.Before.Mode.IsDir() {
			if err := w.fs.Mkdir(c.Path, ownerBits); err != nil {
				return err
			}
		} else if c.After.Exists() && !c.After.Mode.IsDir() {
			files[parent(c.Path)] = append(files[parent(c.Path)], c)
		}
	}
	groups := slices.Collect(maps.Values(files))
	if err := newCrew(nil).each(context.Background(), len(groups), func(i int) error { return w.put(groups[i]...) }); err != nil {
		return err
	}
	for _, c := range slices.Backward(todo) {
		if c.After.Mode.IsDir() {
			if err := w.fs.Chmod(c.Path, c.After.Mode); err != nil {
				return err
			}
		}
	}
	return nil
}

// put writes files and symlinks of one folder. Each replaces the old one at a stroke, unless that would part it from its other names.
func (w writer) put(changes ...Change) error {
	folder, err := w.fs.OpenRoot(parent(changes[0].Path))
	if err != nil {
		return err
	}
	defer folder.Close()
	for _, c := range changes {
		_, name := split(c.Path)
		switch {
		case w.shared(c):
			err = w.overwrite(folder, name, c.After)
		case c.After.Link != "":
			if err = folder.Symlink(filepath.FromSlash(c.After.Link), w.temp); err == nil {
				err = folder.Rename(w.temp, name)
			}
		default:
			if err = w.fill(folder, w.temp, os.O_CREATE|os.O_EXCL, c.After); err == nil {
				err = folder.Rename(w.temp, name)
			}
		}
		if err != nil {
			return fmt.Errorf("%s: %w", c.Path, err)
		}
	}
	return nil
}

// shared reports whether the change must reach the file's other names too.
func (w writer) shared(c Change) bool {
	if !c.inPlace {
		return false
	}
	n, _ := w.stat(c.Path, nil, 0)
	return n != nil && n.linked
}

func (w writer) overwrite(folder *os.Root, name string, v Version) error {
	if err := cmp.Or(w.blobs.copyTo(io.Discard, v.Hash), folder.Chmod(name, v.Mode|0o200)); err != nil {
		return err
	}
	return w.fill(folder, name, os.O_TRUNC, v)
}

func (w writer) fill(folder *os.Root, name string, flags int, v Version) error {
	file, err := folder.OpenFile(name, os.O_WRONLY|openFlags|flags, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(w.blobs.copyTo(file, v.Hash), file.Chmod(v.Mode), file.Close())
}

// tidyLast clears up after a restore that was cut short, so that each path is as it was or as it was to become.
// The caller holds the lock, so that restore is not running.
func (s *Store) tidyLast() error {
	records, err := s.journal.read(false)
	if err != nil || len(records) == 0 || !records[len(records)-1].restores() {
		return err
	}
	restore := records[len(records)-1]
	changes, err := s.journal.changes(restore)
	if err == nil {
		err = s.write(restore, func(w writer) error { return w.tidy(changes) })
	}
	if err != nil && !errors.Is(err, errMissing) {
		return fmt.Errorf("cannot clear up after an interrupted %s: %w", restore.Kind, err)
	}
	return s.journal.append(&record{Kind: kindCut}, nil)
}

func (w writer) tidy(changes []Change) error {
	isFolder, swept := w.realFolders(), map[string]bool{}
	for _, c := range slices.Backward(changes) {
		folder := parent(c.Path)
		if !isFolder(folder) {
			continue
		}
		if !swept[folder] {
			swept[folder] = true
			_ = w.fs.Remove(join(folder, w.temp)) // most have none
		}
		n, err := w.stat(c.Path, nil, anySize)
		mode, goal := n.version().Mode, c.After.Mode
		if !goal.IsDir() {
			goal = c.Before.Mode
		}
		replaced := n == nil && c.Before.Exists() && c.After.Exists() && c.Before.Mode.IsDir() != c.After.Mode.IsDir()
		switch {
		case err != nil: // in a folder that was closed again, or not yet opened
			continue
		case replaced && c.After.Mode.IsDir():
			err = cmp.Or(w.fs.Mkdir(c.Path, ownerBits), w.fs.Chmod(c.Path, goal))
		case replaced, w.shared(c) && w.halfWritten(c):
			err = w.put(c)
		case mode.IsDir() && goal.IsDir() && mode != goal && (mode == c.Before.Mode|ownerBits || mode.Perm() == ownerBits):
			err = w.fs.Chmod(c.Path, goal)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// halfWritten reports whether overwriting the file loses nothing: it holds its old content, or the start of its new one.
func (w writer) halfWritten(c Change) bool {
	n, err := w.look(context.Background(), c.Path, nil, anySize)
	if err != nil || !n.version().stored() || n.Version == c.Before {
		return false
	}
	now, err := w.blobs.read(n.Hash)
	goal, failure := w.blobs.read(c.After.Hash)
	return err == nil && failure == nil && (n.Hash == c.Before.Hash || bytes.HasPrefix(goal, now))
}
