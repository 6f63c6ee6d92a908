package checkpoint

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"

	"rein/internal/change"
)

// checker decides for each wanted change of a restore whether it can be made.
type checker struct {
	restore  *Restore
	isFolder func(rel string) bool

	todo      map[string]change.Change // by path
	conflicts map[string]bool
	notes     map[string][]string // paths, by reason
}

// check compares what is wanted with the files, and sets the exported fields.
func (r *Restore) check() error {
	k := checker{
		restore:   r,
		isFolder:  r.store.workspace.realFolders(),
		todo:      make(map[string]change.Change, len(r.wanted)),
		conflicts: maps.Clone(r.editedBetween),
		notes:     map[string][]string{},
	}
	if err := k.readCurrent(); err != nil {
		return err
	}
	r.alreadyDone = nil
	for i, want := range r.wanted {
		k.decide(want, r.current[i].version())
	}
	for _, want := range slices.Backward(r.wanted) {
		k.keepIfNotEmpty(want.Path)
	}

	r.Changes = make([]change.Change, 0, len(k.todo))
	for _, want := range r.wanted {
		if c, ok := k.todo[want.Path]; ok {
			r.Changes = append(r.Changes, c)
			if r.duringJob[c.Path] {
				k.note(noteDuringJob, c.Path)
			}
		}
	}
	r.Conflicts, r.Notes = slices.Sorted(maps.Keys(k.conflicts)), slices.Clone(r.stepNotes)
	for _, reason := range slices.Sorted(maps.Keys(k.notes)) {
		r.Notes = append(r.Notes, reason+firstFew(k.notes[reason])+".")
	}
	return nil
}

func (k *checker) note(reason, rel string) { k.notes[reason] = append(k.notes[reason], rel) }

// readCurrent reads every wanted path. One that it may not read is a conflict.
func (k *checker) readCurrent() error {
	r, s := k.restore, k.restore.store
	reachable, denied := make([]bool, len(r.wanted)), make([]bool, len(r.wanted))
	for i, want := range r.wanted {
		reachable[i] = k.isFolder(path.Dir(want.Path)) // not safe for concurrent use
	}
	err := inParallel(s.ctx, len(r.wanted), func(i int) (err error) {
		if !reachable[i] {
			r.current[i] = nil
			return nil
		}
		want, maxSize := r.wanted[i], s.limits.file
		for _, v := range []change.Version{want.Before, want.After} {
			if v.Stored() { // a write or an earlier restore saves a file of any size
				maxSize = max(maxSize, v.Size)
			}
		}
		r.current[i], err = s.workspace.read(s.ctx, want.Path, r.current[i], maxSize)
		if errors.Is(err, fs.ErrPermission) {
			denied[i] = true
			return nil
		}
		return err
	})
	for i, want := range r.wanted {
		if denied[i] {
			k.conflicts[want.Path] = true
		}
	}
	return err
}

// decide must see a folder before what it holds.
func (k *checker) decide(want change.Change, now change.Version) {
	rel, goal := want.Path, want.After
	switch {
	case k.conflicts[rel]:
	case now.Same(goal):
		if !want.Before.Uncovered {
			k.restore.alreadyDone = append(k.restore.alreadyDone, want)
		}
	case goal == movedIn && now.Exists():
		k.note(noteMovedIn, rel)
	case goal.Uncovered && !goal.Mode.IsDir():
		k.note(noteUnsaved, rel)
	case now.Uncovered && !goal.Exists():
		k.note(noteKept, rel)
	case !now.Same(want.Before) && !k.isRedoneLargeFile(want, now):
		k.conflicts[rel] = true
	case goal.Exists() && !k.willBeFolder(path.Dir(rel)):
		k.conflicts[rel] = true
	default:
		if goal.Uncovered {
			goal.Uncovered = false
			k.note(noteEmpty, rel)
		}
		k.todo[rel] = change.Change{Path: rel, Before: now, After: goal, InPlace: want.InPlace}
	}
}

func (k *checker) willBeFolder(rel string) bool {
	if c, changing := k.todo[rel]; changing {
		return c.After.Mode.IsDir()
	}
	return k.isFolder(rel)
}

// isRedoneLargeFile recognises a large file that a redo wrote. Its time is no longer the recorded one, but it is in the store.
func (k *checker) isRedoneLargeFile(want change.Change, now change.Version) bool {
	recorded, s := want.Before, k.restore.store
	if !recorded.Uncovered || !now.Uncovered || !now.Mode.IsRegular() || now.Mode != recorded.Mode || now.Size != recorded.Size {
		return false
	}
	file, err := os.OpenFile(s.workspace.abs(want.Path), openFlags, 0)
	if err != nil {
		return false
	}
	defer file.Close()
	hash, _, err := copyHashed(s.ctx, io.Discard, file)
	if err == nil {
		_, err = s.blobs.find(hash)
	}
	return err == nil
}

// keepIfNotEmpty keeps a folder that is to go but would not be empty. If a file was to take its place, that is a conflict.
// It must see a folder after what it holds.
func (k *checker) keepIfNotEmpty(rel string) {
	c := k.todo[rel]
	if !c.Before.Mode.IsDir() || c.After.Mode.IsDir() {
		return
	}
	files, err := os.ReadDir(k.restore.store.workspace.abs(rel))
	empty, allRecorded := err == nil, err == nil
	for _, file := range files {
		inner := path.Join(rel, file.Name())
		if c, ok := k.todo[inner]; ok && !c.After.Exists() {
			continue
		}
		empty = false
		if _, recorded := change.Index(k.restore.wanted, inner); !recorded {
			allRecorded = false
		}
	}
	if empty {
		return
	}
	delete(k.todo, rel)
	if c.After.Exists() {
		k.conflicts[rel] = true
	} else if !allRecorded { // a recorded path that stays has its own note or conflict
		k.note(noteHolds, rel)
	}
}
