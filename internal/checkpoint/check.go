package checkpoint

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"time"

	"rein/internal/change"
	"rein/internal/parallel"
)

// checker decides for each wanted change of a restore whether it can be made.
type checker struct {
	restore  *Restore
	isFolder func(rel string) bool
	obstacle func(change.Change) error

	todo       map[string]change.Change // by path
	conflicts  map[string]bool
	notes      map[string][]string // paths, by reason
	leftGroups map[string]string   // the note for each group that stays as it is
}

// check compares what is wanted with the files, and sets the Preview.
func (r *Restore) check() error {
	k := checker{
		restore:    r,
		isFolder:   r.store.workspace.realFolders(),
		obstacle:   r.store.writer().Obstacles(),
		todo:       make(map[string]change.Change, len(r.wanted)),
		conflicts:  maps.Clone(r.editedBetween),
		notes:      map[string][]string{},
		leftGroups: map[string]string{},
	}
	r.alreadyDone, r.Obstacles = nil, map[string]error{}
	if err := k.readCurrent(); err != nil {
		return err
	}
	for i, want := range r.wanted {
		if now := r.current[i].version(); want.Group() != "" {
			k.decideInGroup(want, now)
		} else {
			k.decide(want, now)
		}
	}
	k.keepDatabasesWhole()
	k.keepFoldersInUse()
	if k.leaveBrokenGroups() {
		k.keepFoldersInUse()
	}

	r.todo = make([]change.Change, 0, len(k.todo))
	for _, want := range r.wanted {
		if c, ok := k.todo[want.Path]; ok {
			r.todo = append(r.todo, c)
			if r.duringJob[c.Path] {
				k.note(noteDuringJob, c.Path)
			}
		}
	}
	r.Changes = withGroupsAsFolders(r.todo)
	r.Retimed = r.store.eachStillAtBefore(r.touches, func(string, time.Time) bool { return true })
	r.Conflicts, r.Notes = slices.Sorted(maps.Keys(k.conflicts)), slices.Clone(r.stepNotes)
	for _, reason := range slices.Sorted(maps.Keys(k.notes)) {
		r.Notes = append(r.Notes, reason+firstFew(k.notes[reason])+".")
	}
	r.Notes = append(r.Notes, r.ObstacleNotes()...)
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
	err := parallel.Each(s.ctx, len(r.wanted), func(i int) (err error) {
		if !reachable[i] {
			r.current[i] = nil
			return nil
		}
		r.current[i], err = s.identify(r.wanted[i], r.current[i])
		if errors.Is(err, fs.ErrPermission) {
			denied[i] = true
			return nil
		}
		return err
	})
	for i, want := range r.wanted {
		if denied[i] {
			k.block(want.Path, errors.New("a folder above it cannot be read"))
		}
	}
	return err
}

// identify finds what is at a wanted path, and saves nothing. It reads a file only if that could show it to be one of
// the change's two sides. Old is what the last call found.
func (s *Store) identify(want change.Change, old *entry) (*entry, error) {
	e, err := s.workspace.stat(want.Path, old, noSize)
	if err != nil || e == old || e.version().Hash == "" {
		return e, err
	}
	if e.Same(want.Before) || e.Same(want.After) || e.Size != want.Before.Size && e.Size != want.After.Size {
		return e, nil
	}
	file, err := openAsOwner(s.workspace.abs(want.Path), e.Mode)
	if err != nil {
		return e, nil // it stays uncovered
	}
	defer file.Close()
	e.Uncovered = false
	e.Hash, e.Size, err = copyHashed(s.ctx, io.Discard, file)
	return e, err
}

func (k *checker) block(rel string, why error) {
	k.conflicts[rel], k.restore.Obstacles[rel] = true, why
}

// decide must see a folder before what it holds.
func (k *checker) decide(want change.Change, now change.Version) {
	rel, goal := want.Path, want.After
	switch {
	case goal.Exists() && k.restore.store.workspace.isLiveIndex(rel):
		delete(k.conflicts, rel)
	case k.conflicts[rel]:
	case now.Same(goal):
		if !want.Before.Uncovered || want.Before.Moved != "" {
			k.restore.alreadyDone = append(k.restore.alreadyDone, want)
		}
	case goal == movedIn && now.Exists():
		k.note(noteMovedIn, rel)
	case k.isLost(goal):
		k.note(noteUnsaved, rel)
	case !goal.Exists() && k.isBeyondCover(want.Before, now):
		k.note(noteKept, rel)
	case !now.Same(want.Before) && !k.isRedoneFile(want.Before, now):
		k.conflicts[rel] = true
	case goal.Exists() && !k.willBeFolder(path.Dir(rel)):
		k.conflicts[rel] = true
	default:
		k.add(want, now)
	}
}

// isLost reports whether a version is a file that the store cannot give back.
func (k *checker) isLost(v change.Version) bool {
	return v.Uncovered && !v.Mode.IsDir() && !k.restore.store.writer().HasMoved(v)
}

// isBeyondCover reports whether a created path is one that undo leaves: a special file, or a large one that a command made.
func (k *checker) isBeyondCover(recorded, now change.Version) bool {
	if recorded.Moved != "" {
		return false
	}
	large := now.Size > k.restore.store.limits.file && (!recorded.Stored() || !now.Same(recorded))
	return large || now.Uncovered && !now.Mode.IsRegular()
}

// add makes a wanted change part of the restore, unless something stands in its way.
func (k *checker) add(want change.Change, now change.Version) {
	c := want
	c.Before, c.After.Uncovered = now, want.After.Moved != ""
	if now.Same(want.Before) {
		c.Before.Moved = want.Before.Moved
	}
	if c.After.Exists() && now.Exists() && want.Before.Attrs == c.After.Attrs && now.Mode.Type() == c.After.Mode.Type() {
		c.After.Attrs = now.Attrs // the steps left the owner alone, so whatever it is now stays
	}
	if why := cmp.Or(k.restore.unkept[c.Path], k.obstacle(c)); why != nil {
		k.block(c.Path, why)
		return
	}
	if want.After.Uncovered && want.After.Mode.IsDir() {
		k.note(noteEmpty, c.Path)
	}
	k.todo[c.Path] = c
}

func (k *checker) willBeFolder(rel string) bool {
	if c, changing := k.todo[rel]; changing {
		return c.After.Mode.IsDir()
	}
	return k.isFolder(rel)
}

// isRedoneFile recognises an uncovered file that a redo wrote. Its time is no longer the recorded one, but it is in the store.
func (k *checker) isRedoneFile(recorded, now change.Version) bool {
	alike := now.Mode == recorded.Mode && now.Size == recorded.Size
	return recorded.Uncovered && now.Stored() && alike && k.restore.store.blobs.holds(now.Hash)
}

func (k *checker) keepFoldersInUse() {
	for _, want := range slices.Backward(k.restore.wanted) {
		k.keepIfNotEmpty(want.Path)
	}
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
	} else if !allRecorded && c.Group() == "" { // a recorded path that stays has its own note or conflict
		k.note(noteHolds, rel)
	}
}
