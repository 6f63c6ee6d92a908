package checkpoint

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"syscall"

	"rein/internal/change"
)

// Part is what one step is to write.
type Part struct {
	Mark Mark
	Set  change.Set
}

// Land writes the parts' net result, wholly or not at all, and records each part as a step of its own.
//
// A part's Before for a path is the After of the last part that has the path. If none has, the disk must hold that
// content, or Land fails with [change.ErrChanged]. It returns what it recorded for each part, sorted by path: the
// changes with their real modes, and the folders that they needed.
func (s *Store) Land(ctx context.Context, parts ...Part) (recorded [][]change.Change, err error) {
	err = s.asStep(ctx, func() (_ []change.Change, err error) {
		recorded, err = s.land(ctx, parts)
		return slices.Concat(recorded...), err
	})
	return recorded, err
}

// asStep runs write with the locks held, and with no earlier write left unfinished. A command that is running
// meanwhile is not charged with the changes that write returns.
func (s *Store) asStep(ctx context.Context, write func() ([]change.Change, error)) error {
	return s.withStore(ctx, func() error {
		r, command := s.recorder, s.recorder.runningCommand()
		if command != nil {
			if err := r.refresh(ctx, command); err != nil {
				return err
			}
		}
		var written []change.Change
		err := s.withFileLock(func() (err error) {
			if err = s.recoverWrite(); err == nil {
				written, err = write()
			}
			return err
		})
		if command != nil {
			for _, c := range written {
				r.justLanded[c.Path] = true
			}
			_ = r.refresh(ctx, command) // if it fails, the next one finds these changes in the journal
			clear(r.justLanded)
		}
		return err
	})
}

func (s *Store) land(ctx context.Context, parts []Part) ([][]change.Change, error) {
	l := s.newLanding(ctx)
	steps := make([][]change.Change, len(parts))
	for i, part := range parts {
		var err error
		if steps[i], err = l.resolve(&part.Set); err != nil {
			return nil, err
		}
	}
	job := change.Job{Name: "write", Changes: change.Net(steps...)}
	if err := l.checkHardLinks(job.Changes); err != nil {
		return nil, err
	}
	err := s.write(job, func(made []change.Change) (records []record, err error) {
		for i, changes := range steps {
			if len(changes) == 0 {
				continue
			}
			l.fillInModes(changes, made)
			r := record{Kind: kindStep, Mark: parts[i].Mark, Write: true}
			if r.Changes, err = putList(s.blobs, changes); err != nil {
				return nil, err
			}
			records = append(records, r)
		}
		return records, nil
	})
	if err != nil {
		return nil, err
	}
	return steps, nil
}

// landing follows the workspace through the parts, before any is written.
type landing struct {
	ctx    context.Context
	store  *Store
	onDisk map[string]change.Version // by path
	latest map[string]change.Version // as the parts so far leave them
	inodes map[string]uint64         // of the files that have other names

	folderMode fs.FileMode // of the folders that it makes; 0 leaves that to the system
}

func (s *Store) newLanding(ctx context.Context) *landing {
	s.blobs.reserve.recheck()
	return &landing{ctx: ctx, store: s, onDisk: map[string]change.Version{}, latest: map[string]change.Version{}, inodes: map[string]uint64{}}
}

// version returns what the parts so far leave at a path.
func (l *landing) version(rel string) (change.Version, error) {
	if v, known := l.latest[rel]; known {
		return v, nil
	}
	if folder := path.Dir(rel); folder != "." && !l.onDisk[folder].Mode.IsDir() {
		return change.Version{}, nil
	}
	e, err := l.store.workspace.read(l.ctx, rel)
	if err != nil {
		return change.Version{}, noCheckpoint(err)
	}
	l.onDisk[rel], l.latest[rel] = e.version(), e.version()
	if e != nil && e.linked {
		l.inodes[rel] = e.inode
	}
	return e.version(), nil
}

// resolve checks a set's changes, saves their contents, and returns them as they will really be.
func (l *landing) resolve(set *change.Set) (resolved []change.Change, err error) {
	for _, c := range set.Changes {
		if !filepath.IsLocal(c.Path) || c.Path != path.Clean(c.Path) || c.Path == "." {
			return nil, fmt.Errorf("%s is not a path inside the workspace", c.Path)
		}
		folders, err := l.makeFolders(path.Dir(c.Path))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.Path, err)
		}
		now, err := l.version(c.Path)
		if err != nil {
			return nil, err
		}
		madeReadOnly := c.Before.Mode&^now.Mode&0o200 != 0 && now.Stored() && now.Mode != 0
		if !now.SameContent(c.Before) || madeReadOnly {
			return nil, fmt.Errorf("%s: %w", c.Path, change.ErrChanged)
		}
		if err := l.store.saveNew(l.ctx, c.After, set, ""); err != nil {
			return nil, err
		}
		after := l.inherit(c, now)
		l.latest[c.Path] = after
		resolved = append(resolved, folders...)
		resolved = append(resolved, change.Change{Path: c.Path, Before: now, After: after, InPlace: now.Stored() && after.Stored()})
	}
	resolved = change.Net(resolved)
	l.carryOwners(resolved)
	return resolved, nil
}

// carryOwners gives a renamed file, which is a deletion and a creation of one content, its owner and attributes.
func (l *landing) carryOwners(changes []change.Change) {
	deleted := map[string]string{}
	for _, c := range changes {
		if c.Before.Stored() && !c.After.Exists() {
			deleted[c.Before.Hash] = c.Before.Attrs
		}
	}
	for i, c := range changes {
		if attrs := deleted[c.After.Hash]; attrs != "" && !c.Before.Exists() {
			changes[i].After.Attrs = attrs
			l.latest[c.Path] = changes[i].After
		}
	}
}

// makeFolders returns the changes that bring a folder about, outermost first.
func (l *landing) makeFolders(rel string) ([]change.Change, error) {
	if rel == "." {
		return nil, nil
	}
	changes, err := l.makeFolders(path.Dir(rel))
	if err != nil {
		return nil, err
	}
	now, err := l.version(rel)
	switch {
	case err != nil, now.Mode.IsDir():
		return changes, err
	case now.Link != "": // the path was worked out with every link followed
		return nil, change.ErrChanged
	case now.Exists():
		return nil, syscall.ENOTDIR
	}
	l.latest[rel] = change.Version{Mode: fs.ModeDir | l.folderMode}
	return append(changes, change.Change{Path: rel, After: l.latest[rel]}), nil
}

// saveNew puts a file's new version in the store, from the set or else from the file at source, if there is one.
func (s *Store) saveNew(ctx context.Context, v change.Version, set *change.Set, source string) (err error) {
	if !v.Stored() || s.blobs.has(v.Hash) {
		return nil
	}
	if data, found := set.Content(v); found {
		_, err = s.blobs.putBytes(data)
	} else if source != "" {
		_, _, err = s.blobs.putFile(ctx, source, v.Size)
	} else {
		_, err = s.blobs.find(v.Hash) // another process may have it
	}
	if err != nil {
		return noCheckpoint(err)
	}
	return nil
}

// inherit gives a file's new version the owner of the file that it replaces, and its mode unless the change sets another.
func (l *landing) inherit(c change.Change, now change.Version) change.Version {
	after := c.After
	if !now.Stored() {
		now = l.onDisk[c.Path] // an earlier part may have deleted it
	}
	if !after.Stored() || !now.Stored() {
		return after
	}
	after.Attrs = now.Attrs
	if after.Mode == 0 || after.Mode == c.Before.Mode {
		after.Mode = now.Mode
	}
	return after
}

// checkHardLinks fails if two names of one file are to get different contents, of which only one could last.
func (l *landing) checkHardLinks(changes []change.Change) error {
	written := map[uint64]change.Change{}
	for _, c := range changes {
		inode, linked := l.inodes[c.Path]
		if !linked || !c.InPlace {
			continue
		}
		if other, found := written[inode]; found && !other.After.Same(c.After) {
			return fmt.Errorf("%s and %s are hard links to one file, so nothing was written. Change only one of them", other.Path, c.Path)
		}
		written[inode] = c
	}
	return nil
}

// fillInModes replaces each mode that was left to the system with the one that it chose.
func (l *landing) fillInModes(changes, made []change.Change) {
	for i := range changes {
		c := &changes[i]
		for _, v := range []*change.Version{&c.Before, &c.After} {
			if !v.Exists() || v.Link != "" || v.Mode.Perm() != 0 || l.onDisk[c.Path].Exists() && v.Mode == l.onDisk[c.Path].Mode {
				continue
			}
			if at, found := change.Index(made, c.Path); found && made[at].After.Mode.Type() == v.Mode.Type() && made[at].After.Exists() {
				v.Mode = made[at].After.Mode
			} else { // it never reached the disk, and only a rewind can put it there
				v.Mode |= 0o644
			}
		}
	}
}
