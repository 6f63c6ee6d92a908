// Package checkpoint records what each step did to the workspace's files, and takes it back.
package checkpoint

import (
	"io/fs"
	"slices"
	"strings"
)

// Version is the state of one path. The zero value means that nothing was there.
// Its JSON form is stored, in saved conversations too.
type Version struct {
	Mode fs.FileMode `json:"mode,omitempty"` // type and permissions
	Hash string      `json:"hash,omitempty"` // names a file's content in the store
	Size int64       `json:"size,omitempty"`
	Link string      `json:"link,omitempty"` // a symlink's target
}

// Change is what happened to one path, which is relative to the workspace and uses slashes.
type Change struct {
	Path   string  `json:"path"`
	Before Version `json:"before,omitzero"`
	After  Version `json:"after,omitzero"`
}

// Exists reports whether anything was there.
func (v Version) Exists() bool { return v != Version{} }

// Net merges changes, given oldest first, into one for each path, sorted by path. A path that ends as it began is left out.
func Net(changes []Change) []Change {
	byPath := make(map[string]Change, len(changes))
	for _, c := range changes {
		if earlier, ok := byPath[c.Path]; ok {
			c.Before = earlier.Before
		}
		byPath[c.Path] = c
	}
	var net []Change
	for _, c := range byPath {
		if c.Before != c.After {
			net = append(net, c)
		}
	}
	slices.SortFunc(net, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return net
}
