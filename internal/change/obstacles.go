package change

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"syscall"
)

// ErrInUse says that removing a file would leave a program writing to one that has no name.
var ErrInUse = errors.New("a running program has it open for writing")

// Obstacles returns a function that says why one of a restore's changes cannot be made, or nil. It changes nothing.
func (w Writer) Obstacles() func(Change) error {
	folders := map[string]error{}
	return func(c Change) error {
		folder := path.Dir(c.Path)
		if _, known := folders[folder]; !known {
			folders[folder] = checkFolder(w.abs(folder))
		}
		return w.obstacle(c, folders[folder])
	}
}

func (w Writer) abs(rel string) string { return filepath.Join(w.Root, filepath.FromSlash(rel)) }

// checkFolder fails if names cannot be added to a folder or taken from it. One that is yet to be made passes.
func checkFolder(name string) error {
	info, err := os.Lstat(name)
	if err != nil || !info.IsDir() {
		return nil
	}
	if err := checkOpenable(name, info, ownerBits); err != nil {
		return fmt.Errorf("its folder cannot be written: %w", err)
	}
	return nil
}

// checkOpenable is checkWritable that allows for an owner who can give the missing permissions to itself.
func checkOpenable(name string, info fs.FileInfo, needed fs.FileMode) error {
	err := checkWritable(name)
	if errors.Is(err, syscall.EACCES) && isOwn(info) && info.Mode()&needed != needed {
		return nil
	}
	return err
}

func (w Writer) obstacle(c Change, inFolder error) error {
	if !c.Before.Exists() {
		return inFolder
	}
	name := w.abs(c.Path)
	info, err := os.Lstat(name)
	if err != nil {
		return nil // in a read-only folder that the job unlocks
	}
	errNotOwn := errors.New("it belongs to another user")
	switch mayOverwrite := c.rewrites() && !c.mustBeReplaced(); {
	case c.Before.Mode.IsDir() && c.After.Mode.IsDir():
		if !isOwn(info) {
			return errNotOwn
		}
		return nil
	case mayOverwrite && (inFolder != nil || c.Before.Attrs == c.After.Attrs):
		if c.Before.Mode != c.After.Mode && !isOwn(info) {
			return errNotOwn
		}
		if err := checkOpenable(name, info, 0o200); err != nil && !errors.Is(err, syscall.ETXTBSY) {
			return fmt.Errorf("it cannot be written: %w", err)
		}
		return nil
	case inFolder != nil:
		return inFolder
	case !isOwn(info) && isOthersStickyFolder(filepath.Dir(name)):
		return errNotOwn
	case !mayOverwrite && c.Before.isFile() && IsBeingWritten(name):
		return ErrInUse
	}
	return nil
}

func isOthersStickyFolder(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && info.Mode()&fs.ModeSticky != 0 && !isOwn(info)
}

// IsIdle reports whether a file has one name and is not known to be open for writing, so that it stays as it is once
// that name is gone.
func IsIdle(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && !hasOtherNames(info) && !IsBeingWritten(name)
}

// IsBeingWritten is true only if some program is known to have a file open for writing.
func IsBeingWritten(name string) bool {
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer file.Close()
	return isBeingWritten(file)
}
