package checkpoint

import (
	"context"
	"errors"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"rein/internal/change"
	"rein/internal/crash"
	"rein/internal/parallel"
)

var errTooLarge = errors.New("the workspace is too large")

// scanMode says which folders a scan covers.
type scanMode int

const (
	// scanAtTurnStart decides afresh for each folder.
	scanAtTurnStart scanMode = iota
	// scanBetweenSteps takes in the folders that are no longer ignored. One that has become ignored stays covered
	// for the rest of the turn: a step that adds data/ to .gitignore must not leave the next one free to delete it.
	scanBetweenSteps
	// scanDuringStep decides only for new folders. Otherwise a changed ignore rule would look like files coming or going.
	scanDuringStep
	// scanOverLimit is for a step that took the workspace past its limits. It leaves all that is new uncovered.
	scanOverLimit
)

// scan finds how the workspace differs from a snapshot. It changes neither.
type scan struct {
	coverage
	ctx      context.Context
	mode     scanMode
	snapshot *snapshot
	limits   limits

	helpers        errgroup.Group
	entries, bytes atomic.Int64 // the size of the workspace, by what has been found so far

	mu       sync.Mutex
	updates  []update // sorted by path in the end
	revisit  []string // files that the next scan must visit without an event: they have other names, or await a copy
	unsaved  []string // files for whose copy the disk had no room
	large    []string // files over the limit
	excluded []string // folders whose content is not covered

	listedAt map[string]uint64 // new values for tree.listedAt
}

// scan collects the updates at and below the dirty paths, with their files unsaved.
func (s *snapshot) scan(ctx context.Context, mode scanMode) (*scan, error) {
	found := &scan{coverage: s.coverage, ctx: ctx, mode: mode, snapshot: s, limits: s.store.limits, listedAt: map[string]uint64{}}
	return found, found.run()
}

func (s *scan) run() error {
	tree, dirty := &s.snapshot.tree, s.snapshot.dirty
	s.entries.Store(tree.entries)
	s.bytes.Store(tree.bytes)
	s.helpers.SetLimit(parallel.Workers()) // this goroutine does not count: it hands the top folders over and then waits
	for rel := range dirty {
		if rel == "." {
			s.list(rel, s.rulesOf(rel))
		} else if siblings := tree.folders[path.Dir(rel)]; siblings != nil && !belowAny(dirty, rel) {
			s.visit(rel, siblings[path.Base(rel)], s.rulesOf(path.Dir(rel)))
		}
	}
	_ = s.helpers.Wait() // they return no errors
	sortUpdates(s.updates)
	if s.overLimits(1) {
		return errTooLarge
	}
	return s.ctx.Err()
}

func belowAny(folders map[string]bool, rel string) bool {
	for rel != "." {
		if rel = path.Dir(rel); folders[rel] {
			return true
		}
	}
	return false
}

// sortUpdates puts each folder before what it holds.
func sortUpdates(updates []update) {
	slices.SortFunc(updates, func(a, b update) int { return strings.Compare(a.path, b.path) })
}

// overLimits reports whether the workspace has passed a multiple of its limits.
func (s *scan) overLimits(times int64) bool {
	return s.mode != scanOverLimit && (s.entries.Load() > times*s.limits.entries || s.bytes.Load() > times*s.limits.bytes)
}

func (s *scan) inBackground() bool { return s.snapshot.store.background.Load() }

// list visits all that a folder holds or held. It reports whether the folder could be read.
func (s *scan) list(folder string, rules lazyRules) bool {
	s.snapshot.watcher.Add(s.workspace.abs(folder), folder)
	names, err := s.namesToVisit(folder)
	if err != nil {
		return false
	}
	known := s.snapshot.tree.folders[folder]
	prefix := strings.TrimPrefix(folder+"/", "./") // spares each name the cleaning that path.Join does
	for _, name := range names {
		if s.ctx.Err() != nil || s.overLimits(2) { // until the walk ends, a moved folder can count twice
			break
		}
		s.visit(prefix+name, known[name], rules)
	}
	return true
}

// namesToVisit returns a folder's names, sorted and without the regular files that have not changed. It adds an update
// for each name that has gone. While the folder's stamp is as in tree.listedAt, it takes the names from the snapshot.
func (s *scan) namesToVisit(folder string) (names []string, err error) {
	dir, err := os.OpenFile(s.workspace.abs(folder), openFlags, 0)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	tree := &s.snapshot.tree
	known, stamp := tree.folders[folder], folderStamp(dir)
	if stamp != 0 && stamp == tree.listedAt[folder] {
		names = slices.AppendSeq(make([]string, 0, len(known)), maps.Keys(known))
	} else if names, err = dir.Readdirnames(0); err != nil {
		return nil, err
	} else {
		s.compareNames(folder, names, stamp)
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		old := known[name]
		return old.version().Stored() && old.stamp != 0 && !old.linked && stillHolds(dir, name, old)
	})
	slices.Sort(names)
	return names, nil
}

// compareNames adds the updates for what has gone from a folder, and notes its stamp if nothing has come or gone.
func (s *scan) compareNames(folder string, names []string, stamp uint64) {
	known := s.snapshot.tree.folders[folder]
	same := len(names) == len(known)
	slices.Sort(names)
	for name, old := range known {
		if _, found := slices.BinarySearch(names, name); !found {
			s.add(update{path.Join(folder, name), old, nil})
			same = false
		}
	}
	if same {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.listedAt[folder] = stamp
	}
}

// visit compares one path with its old entry. The rules are those of the folder that holds it.
func (s *scan) visit(rel string, old *entry, rules lazyRules) {
	if old == nil && change.IsTemporary(path.Base(rel)) { // another step is in the middle of a write
		return
	}
	maxSize := s.limits.file
	if s.mode == scanOverLimit && old == nil {
		maxSize = noSize
	}
	now, err := s.workspace.stat(rel, old, maxSize)
	if err != nil || rel == s.snapshot.stateDir {
		return
	}
	if !now.version().Mode.IsDir() {
		s.add(update{rel, old, now})
		return
	}
	// A folder goes to a helper only if one is free: they offer folders too, so waiting for one could deadlock.
	handedOver := !s.inBackground() && s.helpers.TryGo(func() error {
		defer crash.Guard()
		s.visitFolder(rel, old, *now, rules)
		return nil
	})
	if !handedOver {
		s.visitFolder(rel, old, *now, rules)
	}
}

func (s *scan) visitFolder(rel string, old *entry, now entry, rules lazyRules) {
	decide := !old.version().Mode.IsDir() || s.mode == scanAtTurnStart || s.mode == scanBetweenSteps && old.excluded
	if decide {
		now.excluded = s.mode == scanOverLimit || s.excludes(rel, rules)
	}
	if !now.excluded {
		readable := s.list(rel, s.rulesInside(rel, rules))
		now.excluded = decide && !readable
	}
	if old != nil && now == *old {
		s.add(update{rel, old, old})
	} else {
		s.add(update{rel, old, &now})
	}
}

// add notes what was found at a path. The two entries are the same pointer if nothing has changed.
func (s *scan) add(u update) {
	if now := u.now; now != nil {
		if now.excluded {
			s.note(&s.excluded, u.path)
		}
		if now.Uncovered && now.Size > s.limits.file {
			s.note(&s.large, u.path)
		}
		if now.linked {
			s.note(&s.revisit, u.path)
		}
	}
	if u.now == u.old {
		return
	}
	entries, bytes := u.growth()
	s.entries.Add(entries)
	s.bytes.Add(bytes)
	s.mu.Lock()
	s.updates = append(s.updates, u)
	s.mu.Unlock()
	if !u.now.coversContent() {
		for name, inner := range s.snapshot.tree.folders[u.path] {
			s.add(update{path.Join(u.path, name), inner, nil})
		}
	}
}

func (s *scan) note(list *[]string, rel string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	*list = append(*list, rel)
}

// saveContents saves the updated files: one by one while in the background, and the rest in parallel.
func (s *scan) saveContents() error {
	s.workspace.blobs.reserve.renew()
	rest := s.updates
	for ; len(rest) > 0 && s.inBackground() && s.ctx.Err() == nil; rest = rest[1:] {
		if err := s.save(rest[0]); err != nil {
			return err
		}
	}
	return parallel.Each(s.ctx, len(rest), func(i int) error { return s.save(rest[i]) })
}
