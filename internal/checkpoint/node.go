package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const (
	modeBits = fs.ModeType | fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky
	anySize  = math.MaxInt64
)

// node is what is known of one path. Nil stands for nothing there.
type node struct {
	Version
	stamp  uint64 // sums up the file's times and inode; 0 if a further edit might not change it
	inode  uint64
	linked bool // the file has other names
	opaque bool // a folder whose content is not covered
}

func (n *node) version() Version {
	if n == nil {
		return Version{}
	}
	return n.Version
}

// unread reports whether this is a file whose content has yet to be read.
func (n *node) unread() bool { return n != nil && n.Mode.IsRegular() && n.Hash == "" }

// weight is what the node adds to the size of the workspace.
func (n *node) weight() (entries int, bytes int64) {
	switch {
	case n == nil:
		return 0, 0
	case n.Uncovered:
		return 1, 0
	}
	return 1, n.Size
}

// changeOf describes the way from one node to another.
func changeOf(path string, before, after *node) Change {
	c := Change{Path: path, Before: before.version(), After: after.version()}
	c.inPlace = c.Before.Hash != "" && c.After.Hash != "" && before.inode == after.inode
	c.Before.Uncovered = c.Before.Uncovered || before != nil && before.opaque && !c.After.Mode.IsDir()
	return c
}

// disk reads the workspace, saving the contents that it reads.
type disk struct {
	root  string
	blobs *blobs
}

func (d disk) abs(path string) string {
	if path == "." {
		return d.root
	}
	return strings.TrimSuffix(d.root, string(filepath.Separator)) + string(filepath.Separator) + filepath.FromSlash(path)
}

// stat returns the node at path, or old itself if that still holds. It leaves a file of up to maxSize bytes unread.
func (d disk) stat(path string, old *node, maxSize int64) (*node, error) {
	info, err := os.Lstat(d.abs(path))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	n := node{Version: Version{Mode: info.Mode() & modeBits}}
	switch n.Mode.Type() {
	case fs.ModeDir:
		n.opaque = old != nil && old.opaque
	case fs.ModeSymlink:
		if n.Link, err = os.Readlink(d.abs(path)); err != nil {
			return nil, err
		}
	case 0:
		var changed time.Time
		n.inode, n.linked, changed = identity(info)
		n.Size = info.Size()
		if settled(changed) {
			n.stamp = (uint64(changed.UnixNano())*0x9E3779B97F4A7C15^uint64(info.ModTime().UnixNano()))*0xC2B2AE3D27D4EB4F + n.inode | 1
		}
		if old != nil && old.stamp == n.stamp && n.stamp != 0 && old.Size == n.Size && old.Mode == n.Mode {
			return old, nil
		}
		if n.Size > maxSize {
			n.uncover(info)
		}
	default:
		n.Uncovered = true
	}
	if old != nil && *old == n {
		return old, nil
	}
	return new(n), nil
}

// settled reports whether the file system's clock has ticked since a change, so that the next one will get another time.
func settled(changed time.Time) bool {
	tick := 50 * time.Millisecond
	if changed.Nanosecond()%int(10*time.Millisecond) == 0 { // FAT and its like
		tick = 2100 * time.Millisecond
	}
	return time.Since(changed) > tick
}

// uncover names a file by its time, since its content is not to be had.
func (n *node) uncover(info fs.FileInfo) {
	n.Uncovered, n.Hash = true, fmt.Sprintf("@%d", info.ModTime().UnixNano())
}

// read saves the content of an unread file. An error comes from the store or from ctx; an unreadable file is just uncovered.
func (d disk) read(ctx context.Context, path string, n *node) error {
	file, err := os.OpenFile(d.abs(path), openFlags, 0)
	if err == nil {
		defer file.Close()
		var hash string
		var size int64
		if hash, size, err = d.blobs.put(ctx, file, n.Size); err == nil {
			n.Hash, n.Size = hash, size
			return nil
		}
	}
	if failure := new(fs.PathError); !errors.As(err, &failure) || failure.Path != d.abs(path) {
		return err
	}
	n.Uncovered, n.Hash, n.stamp = true, "@", 0
	if info, err := os.Lstat(d.abs(path)); err == nil {
		n.uncover(info)
	}
	return nil
}

// look returns the node at path with its content saved.
func (d disk) look(ctx context.Context, path string, old *node, maxSize int64) (*node, error) {
	n, err := d.stat(path, old, maxSize)
	if n.unread() {
		err = d.read(ctx, path, n)
	}
	return n, err
}
