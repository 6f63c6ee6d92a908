package checkpoint

import (
	"context"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"rein/internal/ignore"
	"rein/internal/watch"
)

// snapshot is the covered part of the workspace as the last scan found it, and what may have changed since.
type snapshot struct {
	store    *Store
	stateDir string // relative to the workspace; scans pass over it

	tree  tree // loaded from the index at the first scan
	index index

	watcher watch.Watcher
	dirty   map[string]bool // the paths for the next scan to visit, with all below them

	coverage      coverage // made anew for each turn
	newTurn       bool     // its first scan is yet to come
	beforeRemoval bool     // the scan is for a command that may run with files left unsaved
	coverageStale bool     // the next scan between steps must decide again which folders are covered
}

func newSnapshot(store *Store, indexName string) (*snapshot, error) {
	stateDir, err := filepath.EvalSymlinks(filepath.Dir(store.dir))
	if err != nil {
		return nil, err
	}
	s := &snapshot{store: store, index: index{name: indexName}, dirty: map[string]bool{}}
	if rel, err := filepath.Rel(store.workspace.root, stateDir); err == nil {
		s.stateDir = filepath.ToSlash(rel)
	}
	s.startTurn(store.ctx)
	return s, nil
}

// startTurn makes the next scan visit everything and ask git again.
func (s *snapshot) startTurn(ctx context.Context) {
	s.dirty["."], s.newTurn = true, true
	s.coverage = newCoverage(ctx, s.store.workspace)
}

// compare finds how the workspace differs from the snapshot, and saves the new contents.
// Between steps it fails with errTooLarge if the workspace has passed its limits.
func (s *snapshot) compare(ctx context.Context, duringStep bool) (*scan, error) {
	if err := s.load(ctx); err != nil {
		return nil, err
	}
	events, complete := s.watcher.Take()
	for event := range events {
		s.dirty[event.Path] = true
	}
	if !complete {
		s.dirty["."] = true
	}
	mode := scanBetweenSteps
	if duringStep {
		mode = scanDuringStep
	} else if s.newTurn {
		mode = scanAtTurnStart
	}
	found, err := s.scan(ctx, mode)
	if err == nil && !s.dirty["."] && s.reachesFurther(found) {
		s.dirty["."] = true
		found, err = s.scan(ctx, mode)
	}
	if duringStep && errors.Is(err, errTooLarge) { // what the step did to the older files can still be recorded
		found, err = s.scan(ctx, scanOverLimit)
	}
	if err != nil {
		return nil, err
	}
	if err := found.saveContents(); err != nil {
		return nil, err
	}
	return found, s.store.blobs.flush()
}

// reachesFurther reports whether what a scan found at the dirty paths has effects elsewhere.
func (s *snapshot) reachesFurther(found *scan) bool {
	if found.mode == scanBetweenSteps && (s.coverageStale || slices.ContainsFunc(found.updates, update.changesIgnoreRules)) {
		return true
	}
	return slices.ContainsFunc(found.updates, update.addsHardLink)
}

func (u update) changesIgnoreRules() bool { return path.Base(u.path) == ignore.FileName }

func (u update) addsHardLink() bool {
	return u.now != nil && u.now.linked && (u.old == nil || !u.old.linked || u.old.inode != u.now.inode)
}

// commit takes in what compare found. If it fails, the snapshot is as it was.
func (s *snapshot) commit(found *scan) error {
	if err := s.index.append(found.updates); err != nil {
		return err
	}
	maps.Copy(s.tree.listedAt, found.listedAt)
	for _, u := range found.updates {
		s.tree.set(u.path, u.now)
	}
	s.dirty = map[string]bool{}
	for _, rel := range found.revisit {
		s.dirty[rel] = true
	}
	switch {
	case found.mode == scanAtTurnStart, found.mode == scanBetweenSteps:
		s.coverageStale, s.newTurn = false, false
	case found.mode == scanOverLimit, slices.ContainsFunc(found.updates, update.changesIgnoreRules):
		s.coverageStale = true
	}
	return nil
}

// load fills the tree from the index, unless that has been done.
func (s *snapshot) load(ctx context.Context) error {
	if s.tree.folders != nil {
		return nil
	}
	s.tree = tree{folders: map[string]map[string]*entry{".": {}}, listedAt: map[string]uint64{}}
	s.dirty["."] = true
	err := s.index.open(ctx, func(rel string, e *entry) {
		if e.version().Stored() && !s.store.blobs.has(e.Hash) {
			e.stamp = 0 // so that it is saved again
		}
		s.tree.set(rel, e)
	})
	if err != nil {
		s.unload()
	}
	return err
}

// compact rewrites an index that is mostly out of date. No command is open, so a kill costs only a slower start.
func (s *snapshot) compact() error {
	if s.index.entries < 2*s.tree.entries+1000 {
		return nil
	}
	var all []update
	for folder, entries := range s.tree.folders {
		for name, e := range entries {
			all = append(all, update{path: path.Join(folder, name), now: e})
		}
	}
	sortUpdates(all)
	err := s.index.rewrite(all)
	if err != nil {
		s.unload() // the index no longer leads to this tree
	}
	return err
}

func (s *snapshot) unload() {
	s.index.close()
	s.tree = tree{}
}

func (s *snapshot) close() {
	s.watcher.Close()
	s.unload()
}
