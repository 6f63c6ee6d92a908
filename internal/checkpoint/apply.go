package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"rein/internal/change"
)

// ownerBits let the owner work in a folder.
const ownerBits fs.FileMode = 0o700

func isReadOnlyFolder(v change.Version) bool { return v.Mode.IsDir() && v.Mode&ownerBits != ownerBits }

// changesKind reports whether a folder takes the place of something else, or the other way round. No rename does that.
func changesKind(c change.Change) bool {
	return c.Before.Exists() && c.After.Exists() && c.Before.Mode.IsDir() != c.After.Mode.IsDir()
}

// Apply checks the plan again and carries it out. If there are conflicts it changes nothing and returns ErrConflict,
// unless it is to skip them. If it is cut short, planning and applying again finishes it.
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
		intent := record{Kind: r.kind, Mark: r.turn, Steps: r.steps}
		if err := s.journal.append(&intent, change.Merge(slices.Concat(todo, r.alreadyDone))); err != nil {
			return fmt.Errorf("cannot %s: %w", r.kind, err)
		}
		if err := s.withWriter(intent, func(w writer) error { return w.apply(todo) }); err != nil {
			err = errors.Join(err, s.recoverRestore())
			return fmt.Errorf("the %s stopped part way, and running it again finishes it: %w", r.kind, err)
		}
		return s.journal.append(&record{Kind: kindDone}, nil)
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
		if e, _ := s.workspace.stat(folder, nil, anySize); isReadOnlyFolder(e.version()) {
			todo = append(todo, change.Change{Path: folder, Before: e.Version, After: e.Version})
		}
	}
	slices.SortFunc(todo, change.ByPath)
	return todo, nil
}

// writer changes the workspace for one restore. It goes through an os.Root, so no symlink leads it outside.
type writer struct {
	workspace workspace
	root      *os.Root
	temp      string // the name of the one temporary file in each folder
}

func (s *Store) withWriter(restore record, do func(writer) error) error {
	root, err := os.OpenRoot(s.workspace.root)
	if err != nil {
		return err
	}
	defer root.Close()
	return do(writer{workspace: s.workspace, root: root, temp: ".rein-undo-" + restore.ID})
}

// apply makes changes that are sorted by path.
func (w writer) apply(todo []change.Change) error {
	for _, pass := range []func([]change.Change) error{w.unlockFolders, w.remove, w.makeFolders, w.writeFiles, w.setFolderModes} {
		if err := pass(todo); err != nil {
			return err
		}
	}
	return nil
}

func (w writer) unlockFolders(todo []change.Change) error {
	for _, c := range todo {
		if isReadOnlyFolder(c.Before) {
			if err := w.root.Chmod(c.Path, c.Before.Mode|ownerBits); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w writer) remove(todo []change.Change) error {
	for _, c := range slices.Backward(todo) {
		if c.Before.Exists() && !c.After.Exists() || changesKind(c) {
			if err := w.root.Remove(c.Path); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w writer) makeFolders(todo []change.Change) error {
	for _, c := range todo {
		if c.After.Mode.IsDir() && !c.Before.Mode.IsDir() {
			if err := w.root.Mkdir(c.Path, ownerBits); err != nil {
				return err
			}
		}
	}
	return nil
}

// writeFiles gives each folder to one goroutine, since a folder has one temporary name.
func (w writer) writeFiles(todo []change.Change) error {
	byFolder := map[string][]change.Change{}
	for _, c := range todo {
		if c.After.Exists() && !c.After.Mode.IsDir() {
			folder := path.Dir(c.Path)
			byFolder[folder] = append(byFolder[folder], c)
		}
	}
	groups := slices.Collect(maps.Values(byFolder))
	return inParallel(context.Background(), len(groups), func(i int) error { return w.writeSiblings(groups[i]...) })
}

func (w writer) setFolderModes(todo []change.Change) error {
	for _, c := range slices.Backward(todo) {
		if c.After.Mode.IsDir() {
			if err := w.root.Chmod(c.Path, c.After.Mode); err != nil {
				return err
			}
		}
	}
	return nil
}

// writeSiblings writes files and symlinks of one folder.
func (w writer) writeSiblings(changes ...change.Change) error {
	folder, err := w.root.OpenRoot(path.Dir(changes[0].Path))
	if err != nil {
		return err
	}
	defer folder.Close()
	for _, c := range changes {
		write := w.replace
		if w.mustWriteInPlace(c) {
			write = w.overwrite
		}
		if err := write(folder, path.Base(c.Path), c.After); err != nil {
			return fmt.Errorf("%s: %w", c.Path, err)
		}
	}
	return nil
}

// mustWriteInPlace reports whether the change must reach the file's other names too.
func (w writer) mustWriteInPlace(c change.Change) bool {
	if !c.InPlace {
		return false
	}
	e, _ := w.workspace.stat(c.Path, nil, anySize)
	return e != nil && e.linked
}

// replace renames a new file or symlink over the old one.
func (w writer) replace(folder *os.Root, name string, v change.Version) (err error) {
	if v.Link != "" {
		err = folder.Symlink(filepath.FromSlash(v.Link), w.temp)
	} else {
		err = w.fill(folder, w.temp, os.O_CREATE|os.O_EXCL, v)
	}
	if err != nil {
		return err
	}
	return folder.Rename(w.temp, name)
}

// overwrite writes into the file itself, once it has checked the saved content against its hash.
func (w writer) overwrite(folder *os.Root, name string, v change.Version) error {
	if err := w.workspace.blobs.copyTo(io.Discard, v.Hash); err != nil {
		return err
	}
	if err := folder.Chmod(name, v.Mode|0o200); err != nil {
		return err
	}
	return w.fill(folder, name, os.O_TRUNC, v)
}

func (w writer) fill(folder *os.Root, name string, flags int, v change.Version) error {
	file, err := folder.OpenFile(name, os.O_WRONLY|openFlags|flags, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(w.workspace.blobs.copyTo(file, v.Hash), file.Chmod(v.Mode), file.Close())
}
