package checkpoint

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"rein/internal/ignore"
)

var errTooLarge = errors.New("the workspace is too large")

// scan finds how the disk differs from a tree. It changes neither.
type scan struct {
	*recorder
	ctx  context.Context
	crew *crew
	// A folder starts or stops being covered only between steps. Within one, that would look like its files coming or going.
	inStep bool
	frugal bool // leave what is new uncovered, because it passes the workspace's limits

	entries, bytes atomic.Int64
	mu             sync.Mutex
	updates        []update
	linked         []string // files with other names, through which they change without an event
}

type lazyRules func() *ignore.Rules

// walk collects the updates at and below the dirty paths, sorted by path, with their files unread.
func (s *scan) walk(dirty map[string]bool) error {
	s.entries.Store(int64(s.tree.entries))
	s.bytes.Store(s.tree.bytes)
	if dirty["."] {
		s.list(".", s.rulesOf("."))
	}
	for path := range dirty {
		folder, name := split(path)
		above := folder
		for above != "." && !dirty[above] {
			above = parent(above)
		}
		if entries := s.tree.folders[folder]; entries != nil && !dirty[above] {
			s.visit(path, entries[name], s.rulesOf(folder))
		}
	}
	s.crew.helpers.Wait()
	slices.SortFunc(s.updates, func(a, b update) int { return strings.Compare(a.path, b.path) })
	if s.over(1) {
		return errTooLarge
	}
	return s.ctx.Err()
}

// over reports whether the workspace has passed a multiple of its limits.
func (s *scan) over(times int64) bool {
	return !s.frugal && (s.entries.Load() > times*s.limits.entries || s.bytes.Load() > times*s.limits.bytes)
}

func (s *scan) rulesOf(folder string) lazyRules {
	if folder == "." {
		return sync.OnceValue(func() *ignore.Rules { return ignore.For(s.root) })
	}
	return func() *ignore.Rules { return s.inside(folder, s.rulesOf(parent(folder))()) }
}

// inside returns a folder's rules, given its parent's. An ignored folder is entered only for the sake of
// tracked files, so the folders in it stay ignored.
func (s *scan) inside(folder string, outer *ignore.Rules) *ignore.Rules {
	if outer.Ignores(s.abs(folder), true) {
		return outer.With(s.abs(folder), "*/")
	}
	return outer.Enter(s.abs(folder))
}

// list visits all that a folder holds or held. It reports whether the folder could be read.
func (s *scan) list(folder string, rules lazyRules) bool {
	s.watcher.watch(s.abs(folder), folder)
	dir, err := os.OpenFile(s.abs(folder), openFlags, 0)
	if err != nil {
		return false
	}
	names, err := dir.Readdirnames(0)
	dir.Close()
	if err != nil {
		return false
	}
	known := s.tree.folders[folder]
	slices.Sort(names)
	for name, old := range known {
		if _, found := slices.BinarySearch(names, name); !found {
			s.add(join(folder, name), old, nil)
		}
	}
	for _, name := range names {
		// Until the walk ends, a moved folder can count twice.
		if s.ctx.Err() == nil && !s.over(2) {
			s.visit(join(folder, name), known[name], rules)
		}
	}
	return true
}

// visit compares one path with its old node. The rules are those of its folder.
func (s *scan) visit(path string, old *node, rules lazyRules) {
	maxSize := s.limits.file
	if s.frugal && old == nil {
		maxSize = -1
	}
	now, err := s.stat(path, old, maxSize)
	if err != nil || path == s.statePath {
		return
	}
	if now == nil || !now.Mode.IsDir() {
		s.add(path, old, now)
		return
	}
	enter := func() {
		_, name := split(path)
		settled := s.inStep && old.version().Mode.IsDir()
		folder := *now
		if !settled {
			folder.opaque = s.frugal || name == ".git" || rules().Ignores(s.abs(path), true) && !s.tracked()[path]
		}
		if !folder.opaque && !s.list(path, sync.OnceValue(func() *ignore.Rules { return s.inside(path, rules()) })) {
			folder.opaque = !settled
		}
		if old != nil && folder == *old {
			s.add(path, old, old)
		} else {
			s.add(path, old, &folder)
		}
	}
	if !s.crew.offer(enter) {
		enter()
	}
}

// add notes what was found at path.
func (s *scan) add(path string, old, now *node) {
	if now != nil && (now.opaque || now.Uncovered && now.Size > s.limits.file) {
		s.gaps.add(path, now)
	}
	if now != nil && now.linked {
		s.mu.Lock()
		s.linked = append(s.linked, path)
		s.mu.Unlock()
	}
	if now == old {
		return
	}
	lessEntries, lessBytes := old.weight()
	moreEntries, moreBytes := now.weight()
	s.entries.Add(int64(moreEntries - lessEntries))
	s.bytes.Add(moreBytes - lessBytes)
	s.mu.Lock()
	s.updates = append(s.updates, update{path, old, now})
	s.mu.Unlock()
	if now == nil || !now.Mode.IsDir() || now.opaque {
		for name, inner := range s.tree.folders[path] {
			s.add(join(path, name), inner, nil)
		}
	}
}

// readFiles saves the contents of the updated files.
func (s *scan) readFiles() error {
	return s.crew.each(s.ctx, len(s.updates), func(i int) error {
		if u := s.updates[i]; u.now.unread() {
			return s.read(s.ctx, u.path, u.now)
		}
		return nil
	})
}
