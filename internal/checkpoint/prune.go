package checkpoint

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// abandonedAfter is how long a store outlives its workspace, which may be on an unplugged disk or deleted by mistake.
const abandonedAfter = 30 * 24 * time.Hour

// sweep deletes the stores, beside this one, whose workspace is gone. It runs when a store is made, since only that adds to them.
func (s *Store) sweep() {
	all := filepath.Dir(filepath.Dir(s.dir))
	states, _ := os.ReadDir(all)
	for _, state := range states {
		dir := filepath.Join(all, state.Name(), filepath.Base(s.dir))
		root, err := os.ReadFile(filepath.Join(dir, "workspace"))
		if _, missing := os.Lstat(string(root)); err != nil || !errors.Is(missing, fs.ErrNotExist) {
			continue
		}
		files, err := os.ReadDir(dir)
		if err == nil && !slices.ContainsFunc(files, func(file fs.DirEntry) bool {
			info, err := file.Info()
			return err != nil || time.Since(info.ModTime()) < abandonedAfter
		}) {
			_ = os.RemoveAll(dir) // the next new store tries again
		}
	}
}

// prune drops the oldest turns once the store has passed a limit, down to half of it. The newest turn always stays.
// Contents move, so it waits until no other process has the store open. The caller holds the lock.
func (s *Store) prune() error {
	if s.journal.size() <= s.limits.journal && s.blobs.size()-s.own.tree.bytes <= s.limits.past {
		return nil
	}
	if living, err := s.recoverKilled(s.ctx); len(living) > 0 || err != nil {
		return err
	}
	keep, live := map[string]bool{}, int64(0)
	need := func(hash string) {
		if at, err := s.blobs.find(hash); err == nil && !keep[hash] {
			keep[hash], live = true, live+at.size
		}
	}
	for _, entries := range s.own.tree.folders {
		for _, n := range entries {
			if n.stored() {
				need(n.Hash)
			}
		}
	}
	kept, err := s.newestRecords(need, &live)
	if err != nil {
		return err
	}
	if err := replaceFile(s.journal.name, kept); err != nil {
		return err
	}
	if s.blobs.size()-live < s.limits.past/4 { // not worth copying the rest
		return nil
	}
	return s.repack(keep)
}

// newestRecords returns the lines of the journal that fit, and calls need for their contents, which adds to live.
func (s *Store) newestRecords(need func(hash string), live *int64) ([]byte, error) {
	records, err := s.journal.read(true)
	if err != nil {
		return nil, err
	}
	var lines [][]byte
	var newer *record // the step after this record
	length, base := int64(0), *live
	for _, r := range slices.Backward(records) {
		if r.Kind == kindStep {
			if newer != nil && !r.sameTurn(*newer) && (*live-base > s.limits.past/2 || length > s.limits.journal/2) {
				break
			}
			newer = &r
		}
		changes, err := s.journal.changes(r)
		if err != nil && !errors.Is(err, errMissing) {
			return nil, err
		}
		if r.Changes != "" {
			need(r.Changes)
		}
		for _, c := range changes {
			for _, v := range []Version{c.Before, c.After} {
				if v.stored() {
					need(v.Hash)
				}
			}
		}
		line, err := json.Marshal(r)
		if err != nil {
			return nil, err
		}
		lines, length = append(lines, append(line, '\n')), length+int64(len(line))
	}
	slices.Reverse(lines)
	return slices.Concat(lines...), nil
}

// repack copies the contents to keep into a new pack, and deletes the others only when that is safely on disk.
func (s *Store) repack(keep map[string]bool) error {
	fresh := &blobs{dir: s.dir, name: "kept-" + rand.Text()[:8], extents: map[string]extent{}, packs: map[string]*pack{}}
	p, err := fresh.pack(fresh.name)
	if err != nil {
		return err
	}
	for hash := range keep {
		if at, missing := s.blobs.find(hash); err == nil {
			_, _, err = fresh.put(s.ctx, io.NewSectionReader(at.pack.data, at.offset, at.size), at.size)
			err = cmp.Or(missing, err, s.ctx.Err())
		}
	}
	if err == nil {
		err = cmp.Or(fresh.flush(), p.data.Sync(), p.keys.Sync())
	}
	fresh.close()
	s.blobs.close()
	copied := err == nil
	files, _ := os.ReadDir(s.dir) // sorted, so a pack's keys go before it
	for _, file := range files {
		if name, ending, _ := strings.Cut(file.Name(), "."); (ending == "keys" || ending == "pack") && (name == fresh.name) != copied {
			err = errors.Join(err, os.Remove(filepath.Join(s.dir, file.Name())))
		}
	}
	if failure := s.blobs.open(); failure != nil {
		s.release()
		return failure
	}
	return err
}
