package checkpoint

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"rein/internal/change"
)

const (
	clockTick = 50 * time.Millisecond // the most that the times on a local file system lag the clock

	// Limits on the size of the files that are covered.
	anySize = math.MaxInt64
	noSize  = -1
)

// entry is what is known of one path. Nil stands for nothing there.
type entry struct {
	change.Version
	stamp    uint64 // see stampOf
	inode    uint64
	linked   bool // the file has other names
	excluded bool // a folder whose content is not covered
}

func (e *entry) version() change.Version {
	if e == nil {
		return change.Version{}
	}
	return e.Version
}

// unsaved reports whether this is a file whose content has yet to be saved.
func (e *entry) unsaved() bool { return e != nil && e.Mode.IsRegular() && e.Hash == "" }

// coversContent reports whether this is a folder whose entries belong in the snapshot.
func (e *entry) coversContent() bool { return e != nil && e.Mode.IsDir() && !e.excluded }

// uncover names a file by its time, since its content is not to be had.
func (e *entry) uncover(info fs.FileInfo) {
	e.Uncovered, e.Hash = true, change.TimeHash(info)
}

// changeOf describes the way from one entry to another.
func changeOf(rel string, before, after *entry) change.Change {
	c := change.Change{Path: rel, Before: before.version(), After: after.version()}
	c.InPlace = c.Before.Hash != "" && c.After.Hash != "" && before.inode == after.inode
	if before != nil && before.excluded && !c.After.Mode.IsDir() {
		c.Before.Uncovered = true // what the folder held went with it
	}
	return c
}

// workspace reads the user's files, and saves the contents that it reads.
type workspace struct {
	root  string
	blobs *blobs
}

// abs is filepath.Join without the cleaning, which no path here needs and which would slow every scan.
func (w workspace) abs(rel string) string {
	const separator = string(filepath.Separator)
	if rel == "." {
		return w.root
	}
	return strings.TrimSuffix(w.root, separator) + separator + filepath.FromSlash(rel)
}

// names lists a folder in no order. A limit above zero stops it after that many.
func (w workspace) names(folder string, limit int) ([]string, error) {
	dir, err := os.OpenFile(w.abs(folder), openFlags, 0)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(limit)
	if errors.Is(err, io.EOF) {
		return nil, nil
	}
	return names, err
}

// read is stat and then save, for a file of any size.
func (w workspace) read(ctx context.Context, rel string) (*entry, error) {
	e, err := w.stat(rel, nil, anySize)
	if err != nil {
		return nil, err
	}
	return e, w.save(ctx, rel, e)
}

// stat returns the entry at a path, or old itself if that still holds. It reads no content: a new or changed file
// comes back unsaved, or uncovered if it is larger than maxSize.
func (w workspace) stat(rel string, old *entry, maxSize int64) (*entry, error) {
	info, err := os.Lstat(w.abs(rel))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	e := entry{Version: change.Version{Mode: info.Mode() & change.ModeBits}}
	switch e.Mode.Type() {
	case fs.ModeDir:
		e.excluded = old != nil && old.excluded
	case fs.ModeSymlink:
		if e.Link, err = os.Readlink(w.abs(rel)); err != nil {
			return nil, err
		}
	case 0: // a regular file
		var changed time.Time
		e.inode, e.linked, changed = identity(info)
		e.Size, e.stamp = info.Size(), stampOf(changed, info.ModTime(), e.inode)
		if old != nil && e.stamp != 0 && old.stamp == e.stamp && old.Size == e.Size && old.Mode == e.Mode {
			return old, nil
		}
		if e.Size > maxSize {
			e.uncover(info)
		}
	default:
		e.Uncovered = true
	}
	if attributes := change.ReadAttributes(w.abs(rel), info); attributes != nil {
		e.Attrs, _ = w.blobs.putBytes(attributes) // on a full disk undo does without them
	}
	if old != nil && *old == e {
		return old, nil
	}
	return new(e), nil // a copy, so that the returns above allocate nothing
}

// stampOf hashes a file's times and inode, so that an unchanged file need not be read again. Stamps are stored.
// It returns 0 until the file system's clock has ticked since the change, because a further edit could get the same times.
func stampOf(changed, modified time.Time, inode uint64) uint64 {
	tick := clockTick
	if changed.Nanosecond()%int(10*time.Millisecond) == 0 { // FAT and its like
		tick = 2100 * time.Millisecond
	}
	if time.Since(changed) <= tick {
		return 0
	}
	hash := uint64(changed.UnixNano()) * 0x9E3779B97F4A7C15
	hash = (hash ^ uint64(modified.UnixNano())) * 0xC2B2AE3D27D4EB4F
	return (hash + inode + 2*format) | 1 // so a new format reads each file again, for what the old one did not record
}

// save stores the content of an unsaved file, and leaves any other entry alone.
// An error comes from the store or from ctx; a file that cannot be read is just uncovered.
func (w workspace) save(ctx context.Context, rel string, e *entry) error {
	if !e.unsaved() {
		return nil
	}
	name := w.abs(rel)
	hash, size, err := w.blobs.putFile(ctx, name, e.Size)
	if err == nil {
		e.Hash, e.Size = hash, size
		return nil
	}
	if failure, ok := errors.AsType[*fs.PathError](err); !ok || failure.Path != name {
		return err
	}
	w.leaveUnsaved(rel, e)
	return nil
}

// leaveUnsaved makes a file uncovered until a scan next visits it.
func (w workspace) leaveUnsaved(rel string, e *entry) {
	e.Uncovered, e.Hash, e.stamp = true, "@", 0
	if info, err := os.Lstat(w.abs(rel)); err == nil {
		e.uncover(info)
	}
}

// realFolders returns a test of whether a path is a folder with no symlink on the way to it. It remembers its answers.
func (w workspace) realFolders() func(rel string) bool {
	known := map[string]bool{".": true}
	var isFolder func(string) bool
	isFolder = func(rel string) bool {
		is, ok := known[rel]
		if !ok && isFolder(path.Dir(rel)) {
			info, err := os.Lstat(w.abs(rel))
			is = err == nil && info.IsDir() || errors.Is(err, fs.ErrPermission)
		}
		known[rel] = is
		return is
	}
	return isFolder
}
