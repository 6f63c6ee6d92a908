// Package statedir finds the folder in which rein keeps a workspace's conversations, undo data and trust.
//
// That folder is named after the workspace's path. So that it can follow a workspace that is renamed or moved, it also
// holds a label that says which folder on disk the workspace is.
package statedir

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

const (
	labelFile    = "workspace.json"
	labelVersion = 1
)

// For returns a workspace's state folder under base. Its name is readable, and differs between workspaces of the same name.
func For(base, workspace string) string {
	name := []rune(filepath.Base(workspace))
	if filepath.Dir(workspace) == workspace {
		name = []rune("root")
	}
	return filepath.Join(base, fmt.Sprintf("%s-%.8x", string(name[:min(len(name), 40)]), sha256.Sum256([]byte(workspace))))
}

// identity stays with a folder when it is renamed, or moved within its disk. A copy has another.
// A device's number is no part of it, since that can change at a restart.
type identity struct {
	Inode uint64 `json:"inode"`
	Born  int64  `json:"born"` // in nanoseconds; 0 if the file system does not say
}

// isCertain is false without a time of birth, since a new folder often gets the inode of one that was just deleted.
func (id identity) isCertain() bool { return id.Inode != 0 && id.Born != 0 }

// label is the stored description of a state folder's workspace.
type label struct {
	Version int    `json:"version"`
	Path    string `json:"path"`
	identity
}

func labelOf(workspace string) label { return label{labelVersion, workspace, identityOf(workspace)} }

// readLabel returns a label with no path if nothing says whose state folder dir is.
func readLabel(dir string) (l label) {
	data, err := os.ReadFile(filepath.Join(dir, labelFile))
	if err == nil && json.Unmarshal(data, &l) == nil && l.Version == labelVersion {
		return l
	}
	path, _ := os.ReadFile(undoLabel(dir))
	return label{Path: string(path)}
}

// undoLabel is the file in which the undo store notes its workspace's path. Older state folders have no other label.
func undoLabel(dir string) string { return filepath.Join(dir, "undo", "workspace") }

// Label makes the state folder, if need be, and notes in it which folder the workspace is.
func Label(dir, workspace string) error {
	now := labelOf(workspace)
	if readLabel(dir) == now {
		return nil
	}
	data, err := json.Marshal(now)
	if err = errors.Join(err, os.MkdirAll(dir, 0o700)); err != nil {
		return err
	}
	// Not synced, which would slow a first start: a label that is lost is written again.
	return os.WriteFile(filepath.Join(dir, labelFile), data, 0o600)
}

func isGone(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}
