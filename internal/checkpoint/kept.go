package checkpoint

import (
	"slices"

	"rein/internal/change"
)

// isKeepable reports whether v is a file or a symlink that can be put back from the store.
func isKeepable(v change.Version) bool { return v.Stored() || v.Link != "" }

// keep notes that the Before of each change is to stay in the store for `rein recover`. The caller holds the file lock.
func (s *Store) keep(kind string, changes []change.Change) error {
	if !slices.ContainsFunc(changes, func(c change.Change) bool { return isKeepable(c.Before) }) {
		return nil
	}
	return s.kept.append(&record{Kind: kind}, changes)
}
