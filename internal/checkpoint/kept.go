package checkpoint

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"rein/internal/change"
	"rein/internal/paths"
)

// keptFor is how long a version stays after a restore has overwritten or removed it, whatever else is pruned.
const keptFor = 30 * 24 * time.Hour

// Kept is a file or a symlink that a restore overwrote or removed.
type Kept struct {
	Path string
	change.Version
	Time   time.Time
	By     string // what took it away, such as "undo"
	Number int    // among its path's versions; the oldest is 1
}

// isKeepable reports whether v is a file or a symlink that can be put back from the store.
func isKeepable(v change.Version) bool {
	return v.Stored() || v.Link != "" || v.Moved != "" && v.Mode.IsRegular()
}

// keep notes that the Before of each change is to stay in the store. The caller holds the file lock.
func (s *Store) keep(kind string, changes []change.Change) error {
	if !slices.ContainsFunc(changes, func(c change.Change) bool { return c.Group() == "" && isKeepable(c.Before) }) {
		return nil
	}
	return s.kept.append(record{Kind: kind}, change.Ordinary(changes))
}

// Kept returns the kept versions at a path or below it, newest first. With "." that is all of them.
func (s *Store) Kept(rel string) (kept []Kept, err error) {
	if s.unused() {
		return nil, nil
	}
	err = s.withStore(s.ctx, func() (err error) {
		kept, err = s.readKept()
		return err
	})
	return slices.DeleteFunc(kept, func(k Kept) bool { return !paths.Contains(rel, k.Path) }), err
}

// readKept returns the versions that have not expired, newest first.
func (s *Store) readKept() ([]Kept, error) {
	records, err := s.kept.read()
	if err != nil {
		return nil, err
	}
	var batches [][]Kept
	counts := map[string]int{}
	for _, r := range slices.DeleteFunc(records, isExpired) {
		changes, err := s.kept.changesUnlessLost(r)
		if err != nil {
			return nil, err
		}
		var batch []Kept
		for _, c := range changes {
			if isKeepable(c.Before) && (c.Before.Moved == "" || s.writer().HasMoved(c.Before)) { // one that was moved back is gone
				counts[c.Path]++
				batch = append(batch, Kept{Path: c.Path, Version: c.Before, Time: r.Time, By: r.Kind, Number: counts[c.Path]})
			}
		}
		batches = append(batches, batch)
	}
	slices.Reverse(batches)
	return slices.Concat(batches...), nil
}

func isExpired(r record) bool { return time.Since(r.Time) > keptFor }

// Latest picks from versions, given newest first, the latest of each path. It prefers those that an undo, a redo or a
// rewind took away, or else recovering a file twice would take it away again.
func Latest(kept []Kept) (latest []Kept) {
	picked := map[string]bool{}
	for _, byRecover := range []bool{false, true} {
		for _, k := range kept {
			if !picked[k.Path] && (k.By == kindRecover) == byRecover {
				picked[k.Path], latest = true, append(latest, k)
			}
		}
	}
	return latest
}

// sizesOf gives the size of each content once, by its hash.
func sizesOf(kept []Kept) (sizes map[string]int64, total int64) {
	sizes = map[string]int64{}
	for _, k := range kept {
		name := cmp.Or(k.Moved, k.Hash)
		total += k.Size - sizes[name]
		sizes[name] = k.Size
	}
	return sizes, total
}

// admitToKept returns the paths whose old versions would take what is kept past its limit. It lets the smallest in first.
// Nothing makes way for them: a version was promised its 30 days.
func (s *Store) admitToKept(changes []change.Change) (refused map[string]error, err error) {
	most := s.blobs.size() + s.blobs.loose.size()
	for _, c := range changes {
		most += c.Before.Size
	}
	refused = map[string]error{}
	if most <= s.limits.kept {
		return refused, nil
	}
	kept, err := s.readKept()
	sizes, total := sizesOf(kept)
	changes = change.Ordinary(changes)
	slices.SortFunc(changes, func(a, b change.Change) int { return cmp.Compare(a.Before.Size, b.Before.Size) })
	for _, c := range changes {
		if extra := c.Before.Size - sizes[c.Before.Hash]; extra > 0 && total+extra > s.limits.kept {
			refused[c.Path] = fmt.Errorf("a copy would take what rein keeps past %d GB; `rein recover --forget PATH` makes room", s.limits.kept>>30)
		} else if c.Before.Stored() {
			total, sizes[c.Before.Hash] = total+extra, c.Before.Size
		} else {
			total += extra
		}
	}
	return refused, err
}

// Forget stops keeping the versions at a path or below it.
func (s *Store) Forget(rel string) error {
	return s.withHistory(func(history, bool) error {
		if err := s.dropLooseFiles(func(k Kept) bool { return paths.Contains(rel, k.Path) }); err != nil { // first, since a full disk has no room for the new lists
			return err
		}
		records, err := s.kept.read()
		if err != nil {
			return err
		}
		for i, r := range records {
			changes, _ := s.kept.changes(r) // a list that is lost keeps nothing
			changes = slices.DeleteFunc(changes, func(c change.Change) bool {
				unwanted := paths.Contains(rel, c.Path)
				if unwanted {
					s.writer().DropMoved(c.Before)
				}
				return unwanted
			})
			if records[i].Changes, err = putList(s.blobs, changes); err != nil {
				return err
			}
		}
		if err := s.blobs.flush(); err != nil {
			return err
		}
		return s.replaceKept(slices.DeleteFunc(records, func(r record) bool { return r.Changes == "" }))
	})
}

// expireKept drops the versions whose time is up. The caller holds the file lock.
func (s *Store) expireKept() error {
	records, err := s.kept.read()
	if err != nil || !slices.ContainsFunc(records, isExpired) {
		return err
	}
	return s.replaceKept(slices.DeleteFunc(records, isExpired))
}

func (s *Store) replaceKept(records []record) error {
	if err := s.kept.replace(records); err != nil {
		return err
	}
	return s.dropUnlistedFiles()
}

// dropUnlistedFiles deletes the loose files that no kept version needs. The caller holds the file lock.
func (s *Store) dropUnlistedFiles() error { return s.dropLooseFiles(func(Kept) bool { return false }) }

func (s *Store) dropLooseFiles(unwanted func(Kept) bool) error {
	if s.blobs.loose.size() == 0 {
		return nil
	}
	kept, err := s.readKept()
	if err != nil {
		return err
	}
	needed, _ := sizesOf(slices.DeleteFunc(kept, unwanted))
	return s.blobs.loose.deleteAllBut(needed)
}
