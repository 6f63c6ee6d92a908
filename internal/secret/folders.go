package secret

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
	"time"
)

// maxFolders is the most folders that one search for secret files looks at.
const maxFolders = 100_000

// ErrTooMany says that a search for secret files gave up.
var ErrTooMany = errors.New("there are too many folders to look for secrets")

// stamp changes whenever a file does, or the list of a folder's entries.
type stamp struct {
	changed time.Time
	size    int64
	inode   uint64
}

// settled reports whether a further change would give another stamp. File systems keep time in ticks,
// so two changes in one tick look like one.
func (s stamp) settled() bool {
	tick := 20 * time.Millisecond
	if s.changed.Nanosecond() == 0 {
		tick = 2 * time.Second
	}
	return time.Since(s.changed).Abs() > tick
}

// folder is what matters of a folder's entries, as whole paths.
type folder struct {
	stamp                 stamp
	settled               bool // or else it has to be listed again
	folders, files, links []string
}

// folderCache lists a folder again only when it has changed. It is safe for concurrent use.
type folderCache struct{ known sync.Map }

// list returns a folder as it is now. It reads at most *room entries, which it takes off; if the folder has more,
// it returns what it knew and false.
func (c *folderCache) list(dir string, room *int) (_ *folder, current bool) {
	old := &folder{}
	if known, ok := c.known.Load(dir); ok {
		old = known.(*folder)
	}
	now, err := stampOf(dir)
	switch {
	case err != nil:
		return &folder{}, true
	case now == old.stamp && old.settled:
		return old, true
	case *room <= 0:
		return old, false
	}
	fresh := &folder{stamp: now, settled: now.settled()}
	if !fresh.read(dir, room) {
		return old, false
	}
	c.known.Store(dir, fresh)
	return fresh, true
}

// read reports whether there was room for all entries. A folder that cannot be read has none.
func (f *folder) read(dir string, room *int) bool {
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
			if entry.IsDir() {
				f.folders = append(f.folders, path)
			} else if kindOf(path) != ordinary {
				f.files = append(f.files, path)
			}
			if entry.Type()&fs.ModeSymlink != 0 {
				f.links = append(f.links, path)
			}
		}
	}
	slices.Sort(f.folders)
	return true
}

// reach is how much a look may take in.
type reach struct {
	folders  int
	entries  int // of the folders that have to be listed
	fileSize int64
}

// walk visits the folders from tops down, the nearest first, and reports whether it saw all of them as they are now.
// It asks enter, unless that is nil, before it lists a folder below them.
func (c *folderCache) walk(ctx context.Context, tops []string, limit reach, enter func(dir string) bool, visit func(*folder)) (whole bool) {
	whole = true
	for queue := tops; len(queue) > 0; queue = queue[1:] {
		if limit.folders--; limit.folders < 0 || ctx.Err() != nil {
			return false
		}
		f, current := c.list(queue[0], &limit.entries)
		whole = whole && current
		visit(f)
		for _, inner := range f.folders {
			if len(queue) <= limit.folders+1 && (enter == nil || enter(inner)) {
				queue = append(queue, inner)
			}
		}
	}
	return whole
}

// File is a secret file, a masked one, or a link, which may lead to either.
type File struct {
	Path   string
	Link   bool
	Masked bool // see [IsMaskedFile]
}

// Files lists the secret files, the masked ones and the links below a folder as they are now, ignored or not, the nearest first.
// It stays out of the folders for which enter, unless nil, is false. It fails with [ErrTooMany], or when ctx ends.
func (k *Keeper) Files(ctx context.Context, dir string, enter func(dir string) bool) ([]File, error) {
	cache := &folderCache{}
	if k != nil {
		cache = &k.folders
	}
	var found []File
	whole := cache.walk(ctx, []string{dir}, reach{folders: maxFolders, entries: math.MaxInt}, enter, func(f *folder) {
		for _, path := range f.files {
			if masked := IsMaskedFile(path); !slices.Contains(f.links, path) && (masked || IsFile(path)) {
				found = append(found, File{Path: path, Masked: masked})
			}
		}
		for _, path := range f.links {
			found = append(found, File{Path: path, Link: true})
		}
	})
	if !whole && ctx.Err() == nil {
		return found, ErrTooMany
	}
	return found, ctx.Err()
}
