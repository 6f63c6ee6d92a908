// Package checkpoint records what each step did to the workspace's files, and takes it back.
package checkpoint

import "io/fs"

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
