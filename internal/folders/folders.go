// Package folders searches a tree again and again by the names in it, and lists only the folders that have changed since.
package folders

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// maxFolders is the most folders that one search looks at.
const maxFolders = 100_000

// ErrTooMany says that a search gave up.
var ErrTooMany = errors.New("there are too many folders to look for secret and closed files")

// Folder is what matters of a folder's entries, as whole paths.
type Folder struct {
	Stamp         Stamp
	Picked, Links []string

	settled bool     // or else it has to be listed again
	inner   []string // its folders, less those that are picked
}

// Cache remembers the folders that it has listed. It is safe for concurrent use.
type Cache struct {
	// Pick says which entries are looked for. Its answer is remembered, so it must go by the name and the type alone.
	Pick func(path string, entry fs.DirEntry) bool

	known sync.Map
}

// Reach is how much a walk may take in.
type Reach struct {
	Folders int
	Entries int // of the folders that have to be listed
}

// WalkAll is [Cache.Walk] for all that lies below dir. It fails with [ErrTooMany], or when ctx ends.
func (c *Cache) WalkAll(ctx context.Context, dir string, enter func(dir string) bool, visit func(*Folder)) error {
	if !c.Walk(ctx, []string{dir}, Reach{maxFolders, math.MaxInt}, enter, visit) && ctx.Err() == nil {
		return ErrTooMany
	}
	return ctx.Err()
}

// Walk visits the folders from tops down, the nearest first, and reports whether it saw all of them as they are now.
// It asks enter, unless that is nil, before it lists a folder below them.
func (c *Cache) Walk(ctx context.Context, tops []string, limit Reach, enter func(dir string) bool, visit func(*Folder)) (whole bool) {
	whole = true
	for queue := tops; len(queue) > 0; queue = queue[1:] {
		if limit.Folders--; limit.Folders < 0 || ctx.Err() != nil {
			return false
		}
		f, current := c.list(queue[0], &limit.Entries)
		whole = whole && current
		visit(f)
		for _, inner := range f.inner {
			if len(queue) <= limit.Folders+1 && (enter == nil || enter(inner)) {
				queue = append(queue, inner)
			}
		}
	}
	return whole
}

// list returns a folder as it is now. It reads at most *room entries, which it takes off; if the folder has more,
// it returns what it knew and false.
func (c *Cache) list(dir string, room *int) (_ *Folder, current bool) {
	old := &Folder{}
	if known, ok := c.known.Load(dir); ok {
		old = known.(*Folder)
	}
	now, err := StampOf(dir)
	switch {
	case err != nil:
		return &Folder{}, true
	case now == old.Stamp && old.settled:
		return old, true
	case *room <= 0:
		return old, false
	}
	fresh := &Folder{Stamp: now, settled: now.Settled()}
	if !c.read(dir, fresh, room) {
		return old, false
	}
	c.known.Store(dir, fresh)
	return fresh, true
}

// read reports whether there was room for all entries. A folder that cannot be read has none.
func (c *Cache) read(dir string, f *Folder, room *int) bool {
	file, err := os.OpenFile(dir, folderFlags, 0)
	if err != nil {
		return true
	}
	defer file.Close()
	prefix := strings.TrimSuffix(dir, string(filepath.Separator)) + string(filepath.Separator)
	for err == nil {
		if *room <= 0 {
			return false
		}
		var entries []fs.DirEntry
		entries, err = file.ReadDir(1024)
		*room -= len(entries)
		for _, entry := range entries {
			path := prefix + entry.Name()
			if c.Pick(path, entry) {
				f.Picked = append(f.Picked, path)
			} else if entry.IsDir() {
				f.inner = append(f.inner, path)
			}
			if entry.Type()&fs.ModeSymlink != 0 {
				f.Links = append(f.Links, path)
			}
		}
	}
	slices.Sort(f.inner)
	return true
}
