package checkpoint

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"rein/internal/change"
)

// maxMoved is how many bytes of moved files undo keeps. Build output has as much again, so that it pushes out nothing else.
const maxMoved = 4 << 30

// The folders in moved/. Each holds a folder for each step, named by batchName, in which its files and folders are numbered.
const (
	movedBuild = "build"
	movedOther = "other"
	batchName  = "%020d-%d" // the time in nanoseconds, and the bytes that it counts for
)

func (s *Store) movedDir() string { return filepath.Join(s.dir, "moved") }

func movedKind(c change.Change) string {
	if c.Build != "" {
		return movedBuild
	}
	return movedOther
}

// movedBytes gives, by kind, how much of one side of the changes is moved.
func movedBytes(changes []change.Change, side func(change.Change) change.Version) map[string]int64 {
	bytes := map[string]int64{}
	for _, c := range changes {
		if v := side(c); v.Moved != "" {
			bytes[movedKind(c)] += v.Size
		}
	}
	return bytes
}

func before(c change.Change) change.Version { return c.Before }
func after(c change.Change) change.Version  { return c.After }

// TooLarge reports whether the changes delete or overwrite more than undo can keep.
func TooLarge(changes []change.Change) bool {
	bytes := movedBytes(changes, before)
	return max(bytes[movedBuild], bytes[movedOther]) > maxMoved
}

// nameMovedFiles gives each version that is ToBeMoved its place in the store. A single file gets a number, as in BATCH/7.
// A folder that can be moved with one rename gets a number too, and its files keep their paths below it: node_modules/a/b.js
// goes to BATCH/4/a/b.js. It returns the places of those folders, by path.
func nameMovedFiles(changes []change.Change) (folders map[string]string) {
	tops, counted := goneFolders(changes), slices.Clone(changes)
	for i, top := range tops {
		counted[i].Build = changes[top].Build // all of a folder is in one batch
	}
	if TooLarge(counted) {
		tops, counted = nil, changes
	}
	old, made, now := movedBytes(counted, before), movedBytes(counted, after), time.Now().UnixNano()
	batches := map[string]string{}
	for _, kind := range []string{movedBuild, movedOther} { // a batch holds the old files, or after an undo the new ones
		batches[kind] = path.Join(kind, fmt.Sprintf(batchName, now, max(old[kind], min(made[kind], maxMoved))))
	}
	folders = map[string]string{}
	for i := range changes {
		c, batch := &changes[i], batches[movedKind(counted[i])]
		for side, v := range []*change.Version{&c.Before, &c.After} {
			if v.Moved == "" {
				continue
			}
			v.Moved = fmt.Sprint(batch, "/", 2*i+side)
			if top, found := tops[i]; found {
				folder := changes[top].Path
				folders[folder] = fmt.Sprint(batch, "/", 2*top)
				v.Moved = folders[folder] + strings.TrimPrefix(c.Path, folder)
			}
		}
	}
	return folders
}

// goneFolders finds the outermost deleted folders whose files are all moved. It returns, for each change in one, the folder's index.
func goneFolders(changes []change.Change) map[int]int {
	holdsOther := map[string]bool{}
	for _, c := range slices.Backward(changes) {
		if holdsOther[c.Path] || c.Git != "" || c.Before.Stored() {
			holdsOther[path.Dir(c.Path)] = true
		}
	}
	tops := map[int]int{}
	for i, c := range changes {
		if _, isInner := tops[i]; !isInner && c.Before.Mode.IsDir() && !c.After.Exists() && !holdsOther[c.Path] {
			for first, end := change.Below(changes, c.Path); first < end; first++ {
				tops[first] = i
			}
		}
	}
	return tops
}

// trimMovedFiles deletes the batches that are too old or do not fit, oldest first, but for those that `rein recover`
// lists. The caller holds the file lock.
func (s *Store) trimMovedFiles() error {
	var unwanted []string
	for _, kind := range []string{movedBuild, movedOther} {
		batches, err := os.ReadDir(filepath.Join(s.movedDir(), kind))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		room := s.limits.moved
		for _, batch := range slices.Backward(batches) {
			var made, bytes int64
			_, _ = fmt.Sscanf(batch.Name(), batchName, &made, &bytes) // a stray name is too old
			if bytes <= room && time.Since(time.Unix(0, made)) <= keptFor {
				room -= bytes
			} else {
				unwanted = append(unwanted, path.Join(kind, batch.Name()))
			}
		}
	}
	if len(unwanted) == 0 {
		return nil
	}
	kept, err := s.readKept()
	if err != nil {
		return err
	}
	for _, batch := range unwanted {
		if !slices.ContainsFunc(kept, func(k Kept) bool { return strings.HasPrefix(k.Moved, batch+"/") }) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(s.movedDir(), batch)))
		}
	}
	return err
}
