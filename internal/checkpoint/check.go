package checkpoint

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
)

// The reasons why a path is not put back. The paths follow.
const (
	noteUnsaved = "Not restored, because undo had no copy from before: "
	noteKept    = "Not deleted, because undo has no copy: "
	noteMovedIn = "Not deleted, because it was moved here from a place that undo does not cover: "
	noteHolds   = "Folder not deleted, because it holds files that undo did not record: "
	noteEmpty   = "Ignored folder restored without its content: "
)

// check compares what is wanted with the disk, and sets the exported fields.
func (r *Restore) check() error {
	conflicts, err := r.survey()
	if err != nil {
		return err
	}
	notes := map[string][]string{}
	note := func(reason, path string) { notes[reason] = append(notes[reason], path) }
	todo := make(map[string]Change, len(r.wanted))
	isFolder := r.store.realFolders()
	r.effect = nil
	for i, want := range r.wanted {
		c := want
		c.Before = r.seen[i].version()
		above, changing := todo[parent(c.Path)]
		housed := above.After.Mode.IsDir() || !changing && isFolder(parent(c.Path))
		switch {
		case conflicts[c.Path] || r.torn[c.Path]:
			conflicts[c.Path] = true
		case c.Before.same(c.After):
			if !want.Before.Uncovered {
				r.effect = append(r.effect, want)
			}
		case c.After == Version{Uncovered: true}:
			note(noteMovedIn, c.Path)
		case c.After.Uncovered && !c.After.Mode.IsDir():
			note(noteUnsaved, c.Path)
		case c.Before.Uncovered && !c.After.Exists():
			note(noteKept, c.Path)
		case !r.expected(want, c.Before), c.After.Exists() && !housed:
			conflicts[c.Path] = true
		default:
			if c.After.Uncovered {
				c.After.Uncovered = false
				note(noteEmpty, c.Path)
			}
			todo[c.Path] = c
		}
	}
	r.spareFolders(todo, conflicts, note)

	r.Changes = make([]Change, 0, len(todo))
	for _, want := range r.wanted {
		if c, ok := todo[want.Path]; ok {
			r.Changes = append(r.Changes, c)
		}
	}
	r.Conflicts, r.Notes = slices.Sorted(maps.Keys(conflicts)), nil
	for _, reason := range slices.Sorted(maps.Keys(notes)) {
		r.Notes = append(r.Notes, reason+some(notes[reason])+".")
	}
	return nil
}

// survey looks at every wanted path, and returns those that it may not look at.
func (r *Restore) survey() (hidden map[string]bool, err error) {
	s := r.store
	isFolder := s.realFolders()
	reachable, denied := make([]bool, len(r.wanted)), make([]bool, len(r.wanted))
	for i, c := range r.wanted {
		reachable[i] = isFolder(parent(c.Path))
	}
	err = newCrew(nil).each(s.ctx, len(r.wanted), func(i int) (err error) {
		c, maxSize := r.wanted[i], s.limits.file
		if !reachable[i] {
			r.seen[i] = nil
			return nil
		}
		for _, v := range []Version{c.Before, c.After} {
			if v.stored() {
				maxSize = max(maxSize, v.Size)
			}
		}
		r.seen[i], err = s.look(s.ctx, c.Path, r.seen[i], maxSize)
		if denied[i] = errors.Is(err, fs.ErrPermission); denied[i] {
			return nil
		}
		return err
	})
	hidden = map[string]bool{}
	for i, c := range r.wanted {
		if denied[i] {
			hidden[c.Path] = true
		}
	}
	return hidden, err
}

// realFolders returns a test of whether a path is a folder with no symlink on the way to it.
func (d disk) realFolders() func(string) bool {
	known := map[string]bool{".": true}
	var isFolder func(string) bool
	isFolder = func(path string) bool {
		is, ok := known[path]
		if !ok && isFolder(parent(path)) {
			info, err := os.Lstat(d.abs(path))
			is = err == nil && info.IsDir() || errors.Is(err, fs.ErrPermission)
		}
		known[path] = is
		return is
	}
	return isFolder
}

// expected reports whether a path is as the steps left it. A large file that a redo wrote has another time, but is in the store.
func (r *Restore) expected(want Change, now Version) bool {
	if now.same(want.Before) {
		return true
	}
	if !want.Before.Uncovered || !now.Mode.IsRegular() || now.Mode != want.Before.Mode || now.Size != want.Before.Size {
		return false
	}
	file, err := os.OpenFile(r.store.abs(want.Path), openFlags, 0)
	if err != nil {
		return false
	}
	defer file.Close()
	hash, _, err := copyHashed(r.store.ctx, io.Discard, file)
	if err == nil && now.Uncovered {
		_, err = r.store.blobs.find(hash)
		return err == nil
	}
	return false
}

// spareFolders keeps each folder that is to go but would not be empty. If a file was to take its place, that is a conflict.
func (r *Restore) spareFolders(todo map[string]Change, conflicts map[string]bool, note func(reason, path string)) {
	for _, want := range slices.Backward(r.wanted) {
		c := todo[want.Path]
		if !c.Before.Mode.IsDir() || c.After.Mode.IsDir() {
			continue
		}
		entries, err := os.ReadDir(r.store.abs(c.Path))
		stays, strange := err != nil, err != nil
		for _, entry := range entries {
			inner := Change{Path: join(c.Path, entry.Name())}
			if going, ok := todo[inner.Path]; !ok || going.After.Exists() {
				_, toldOf := slices.BinarySearchFunc(r.wanted, inner, byPath)
				stays, strange = true, strange || !toldOf
			}
		}
		if !stays {
			continue
		}
		delete(todo, c.Path)
		if c.After.Exists() {
			conflicts[c.Path] = true
		} else if strange {
			note(noteHolds, c.Path)
		}
	}
}
