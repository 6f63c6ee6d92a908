package checkpoint

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"rein/internal/change"
	"rein/internal/statedir"
)

// abandonedAfter is how long a store outlives its workspace, which may be on an unplugged disk or deleted by mistake.
const abandonedAfter = 30 * 24 * time.Hour

// deleteAbandonedStores looks at the stores beside this one. It runs when a store is made, since only that adds to them.
func (s *Store) deleteAbandonedStores() {
	all := filepath.Dir(filepath.Dir(s.dir))
	states, _ := os.ReadDir(all)
	for _, state := range states {
		if dir := filepath.Join(all, state.Name(), filepath.Base(s.dir)); abandoned(dir) {
			_ = os.RemoveAll(dir) // the next new store tries again
		}
	}
}

// abandoned reports whether dir is a store that has long been unused, and whose workspace is gone and not just moved.
func abandoned(dir string) bool {
	files, err := os.ReadDir(dir)
	recent := func(file fs.DirEntry) bool {
		info, err := file.Info()
		return err != nil || time.Since(info.ModTime()) < abandonedAfter
	}
	return err == nil && !slices.ContainsFunc(files, recent) && statedir.Orphaned(filepath.Dir(dir))
}

// prune drops the oldest turns once the store has passed a limit, down to half of it. The newest turn that changed
// files always stays, and so does what is kept for `rein recover`, which does not count against these limits.
// Contents move, so it does nothing while another process has the store open. The caller holds all three locks.
func (s *Store) prune() error {
	if err := errors.Join(s.expireKept(), s.trimMovedFiles()); err != nil {
		return err
	}
	tree := &s.recorder.snapshot.tree
	withinLimits := func(needed int64) bool {
		return s.journal.size() <= s.limits.journal && s.blobs.size()-needed <= s.limits.past
	}
	if withinLimits(tree.bytes) {
		return nil
	}
	if living, err := s.recoverKilled(s.ctx); len(living) > 0 || err != nil {
		return err
	}
	keep := &neededBlobs{blobs: s.blobs, hashes: map[string]bool{}}
	for _, entries := range tree.folders {
		for _, e := range entries {
			keep.addVersion(e.Version)
		}
	}
	if err := keep.addKept(s.kept); err != nil || withinLimits(keep.bytes) {
		return err
	}
	records, err := s.newestRecords(keep)
	if err != nil {
		return err
	}
	if err := s.journal.replace(records); err != nil {
		return err
	}
	if s.blobs.size()-keep.bytes < s.limits.past/4 { // not worth copying the rest
		return nil
	}
	err = s.blobs.repack(s.ctx, keep.hashes)
	if reopening := s.blobs.open(s.recorder.id); reopening != nil {
		s.closeFiles()
		return reopening
	}
	return err
}

// newestRecords returns the whole turns that fit into half the limits, and adds their contents to keep.
func (s *Store) newestRecords(keep *neededBlobs) ([]record, error) {
	records, err := s.journal.read()
	if err != nil {
		return nil, err
	}
	var newerStep *record
	journalBytes, snapshotBytes := int64(0), keep.bytes
	for i, r := range slices.Backward(records) {
		if r.Kind == kindStep {
			full := keep.bytes-snapshotBytes > s.limits.past/2 || journalBytes > s.limits.journal/2
			if full && newerStep != nil && !r.sameTurn(*newerStep) {
				return records[i+1:], nil
			}
			if newerStep != nil || r.Changes != "" {
				newerStep = &r
			}
		}
		changes, err := s.journal.changesUnlessLost(r)
		if err != nil {
			return nil, err
		}
		keep.add(r.Changes)
		keep.add(r.Ignored)
		keep.add(r.Times)
		for _, c := range changes {
			keep.addVersion(c.Before)
			keep.addVersion(c.After)
		}
		journalBytes += int64(r.length)
	}
	return records, nil
}

// neededBlobs is the set of contents that pruning keeps.
type neededBlobs struct {
	blobs  *blobs
	hashes map[string]bool
	bytes  int64
}

func (n *neededBlobs) add(hash string) {
	if hash == "" || n.hashes[hash] {
		return
	}
	if at, err := n.blobs.find(hash); err == nil {
		n.hashes[hash] = true
		n.bytes += at.size
	}
}

func (n *neededBlobs) addVersion(v change.Version) {
	if v.Stored() {
		n.add(v.Hash)
	}
	n.add(v.Attrs)
}

func (n *neededBlobs) addKept(kept journal) error {
	records, err := kept.read()
	for _, r := range records {
		changes, err := kept.changesUnlessLost(r)
		if err != nil {
			return err
		}
		n.add(r.Changes)
		for _, c := range changes {
			n.addVersion(c.Before)
		}
	}
	return err
}
