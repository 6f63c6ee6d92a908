package change

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// TimeHash stands in for the hash of a file that is not read, which is then known by its size and time.
func TimeHash(info fs.FileInfo) string { return fmt.Sprint("@", info.ModTime().UnixNano()) }

func (w Writer) movedName(v Version) string {
	return filepath.Join(w.Moved, filepath.FromSlash(v.Moved))
}

// HasMoved reports whether a version has been moved out of the workspace and is still to be had.
func (w Writer) HasMoved(v Version) bool {
	if v.Moved == "" {
		return false
	}
	_, err := os.Lstat(w.movedName(v))
	return err == nil
}

// mustBeReplaced reports whether writing into the old file would spoil the kept one, or let git read half of it.
func (c Change) mustBeReplaced() bool {
	return c.Before.Moved != "" || c.After.Moved != "" || c.Git != ""
}

// moveOut gives the old file its name in the folder for moved files. Removing or replacing it then completes the move.
func (r *run) moveOut(folder *os.Root, name string, t *task) error {
	from, to := filepath.Join(folder.Name(), name), r.writer.movedName(t.Before)
	err := os.Link(from, to)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrExist) {
		_ = os.Remove(to) // what a kill left
		if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
			return err
		}
		err = os.Link(from, to)
	}
	if err == nil || r.job.CopiesNothing {
		return nil
	}
	return copyFile(from, to)
}

// moveFolderOut moves a deleted folder with one rename. Where it cannot, or the folder holds something that the job
// does not know, its files go one by one.
func (r *run) moveFolderOut(folder *os.Root, name string, t *task) error {
	first, end := Below(r.job.Changes, t.Path)
	tasks, entries := append([]*task{t}, r.tasks[first:end]...), 0
	for _, inner := range tasks {
		if inner.Before.Mode.IsDir() {
			entries += len(namesIn(r.root, inner.Path))
		}
	}
	to := r.writer.movedName(Version{Moved: r.job.MovedFolders[t.Path]})
	if entries == end-first && os.MkdirAll(filepath.Dir(to), 0o700) == nil && os.Rename(filepath.Join(folder.Name(), name), to) == nil {
		for _, inner := range tasks {
			inner.state, inner.touched = movedAway, true
		}
	}
	return nil
}

// sourceOf returns the file that is to become a task's new version, or "" if that is to be written from its content.
func (r *run) sourceOf(t *task) string {
	if source := r.job.Sources[t.Path]; source != "" || t.After.Moved == "" {
		return source
	}
	return r.writer.movedName(t.After)
}

// stageSource makes the temporary file another name of source, which keeps its times, attributes and hard links.
// Source keeps its own name until the job is recorded, so that a job that fails can run again.
func (r *run) stageSource(source string, folder *os.Root, name string, t *task) error {
	temp := filepath.Join(folder.Name(), t.temp)
	if os.Link(source, temp) != nil {
		// On another file system, the names that share a source share its first copy.
		first, _ := r.copies.LoadOrStore(source, sync.OnceValues(func() (string, error) { return temp, copyFile(source, temp) }))
		copied, err := first.(func() (string, error))()
		if err == nil && copied != temp && os.Link(copied, temp) != nil {
			err = copyFile(source, temp)
		}
		if err != nil {
			return err
		}
	}
	info, err := folder.Lstat(t.temp)
	if err != nil {
		return err
	}
	if t.After.Uncovered && t.After.isFile() {
		t.After.Hash = TimeHash(info) // a file system may round the time
	}
	if !r.job.Restores && t.rewrites() {
		if err := readyToReplace(folder, name, t, info); err != nil {
			return err
		}
	}
	if info.Mode()&ModeBits == t.After.Mode && t.After.Mode&(fs.ModeSetuid|fs.ModeSetgid) == 0 {
		return nil
	}
	return folder.Chmod(t.temp, t.After.Mode)
}

// readyToReplace gives a temporary file the owner of the file that it replaces, and makes it outlast a power cut.
func readyToReplace(folder *os.Root, name string, t *task, info fs.FileInfo) error {
	old, err := folder.Lstat(name)
	if err != nil {
		return ErrChanged
	}
	user, group := ownerOf(old)
	if u, g := ownerOf(info); (u != user || g != group) && folder.Lchown(t.temp, user, group) != nil && !t.mustBeReplaced() {
		return fs.ErrPermission
	}
	if t.Build != "" {
		return nil
	}
	temp, err := folder.Open(t.temp)
	if err != nil {
		return err
	}
	return errors.Join(temp.Sync(), temp.Close())
}

// copyTime gives a path that was written, and not moved, the time of its source.
func (r *run) copyTime(folder *os.Root, name string, t *task) {
	if source := r.job.Sources[t.Path]; source != "" {
		if info, err := os.Lstat(source); err == nil {
			_ = folder.Chtimes(name, time.Time{}, info.ModTime()) // only its owner may
		}
	}
}

// copyFile makes a file or a FIFO like another, with its mode, time and attributes.
func copyFile(from, to string) (err error) {
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}
	if info.Mode()&fs.ModeNamedPipe != 0 {
		return errors.Join(makeFIFO(to), os.Chmod(to, info.Mode()))
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	_ = attributesOfFile(source).giveTo(target) // as far as the user may
	return errors.Join(err, target.Chmod(info.Mode()), target.Close(), os.Chtimes(to, time.Time{}, info.ModTime()))
}

// DropMoved takes from the folder for moved files the name of a version that is in the workspace.
func (w Writer) DropMoved(v Version) {
	if v.Moved != "" {
		_ = os.Remove(w.movedName(v)) // one that stays goes when the store is pruned
	}
}
