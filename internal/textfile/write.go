package textfile

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// ErrChanged says that a file is no longer what a write was worked out from.
var ErrChanged = errors.New("it changed while this write was waiting, so nothing was written. Read it again")

// Write replaces the content of one file, wholly or not at all.
type Write struct {
	Root     string
	Name     string // relative to Root, and cannot lead out of it
	Old, New []byte
	Create   bool // the file must not exist yet
}

// Apply writes the file if it still holds w.Old. What [Recover] would need after a kill is kept in backups meanwhile.
func (w Write) Apply(backups string) error {
	root, err := os.OpenRoot(w.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	if w.Create {
		if err := root.MkdirAll(filepath.Dir(w.Name), 0o777); err != nil {
			return err
		}
		return w.byRename(root, nil, backups)
	}
	file, err := root.OpenFile(w.Name, os.O_RDWR|syscall.O_NONBLOCK, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return ErrChanged
	} else if err != nil {
		return err
	}
	defer file.Close()
	if replaceable(file) {
		// A new file cannot take the place of one in a read-only folder, of one with another owner, or of a mount point.
		if err := w.byRename(root, file, backups); !errors.Is(err, fs.ErrPermission) && !errors.Is(err, syscall.EBUSY) {
			return err
		}
	}
	return w.inPlace(root, file, backups)
}

// check fails unless the file is as the write expects it.
func (w Write) check(root *os.Root) error {
	info, err := root.Lstat(w.Name)
	if w.Create && errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if w.Create || err != nil || !isRegular(info) || info.Size() != int64(len(w.Old)) {
		return ErrChanged
	}
	now, err := root.ReadFile(w.Name)
	if err == nil && !bytes.Equal(now, w.Old) {
		return ErrChanged
	}
	return err
}

// byRename writes a temporary file and renames it over the original, which is nil for a new file.
func (w Write) byRename(root *os.Root, original *os.File, backups string) error {
	name := filepath.Join(filepath.Dir(w.Name), tempPrefix+rand.Text()+".tmp")
	// Without the note a kill leaves a stray file but loses nothing, so the write goes on.
	if saved, err := saveNote(backups, note{Root: w.Root, Name: w.Name, Temp: name}); err == nil {
		defer saved.discard()
	}
	mode := fs.FileMode(0o600)
	if original == nil {
		mode = 0o666
	}
	temp, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	err = cmp.Or(w.fill(temp, original), temp.Close())
	if err == nil {
		err = w.check(root)
	}
	if err == nil {
		err = root.Rename(name, w.Name)
	}
	if err != nil {
		_ = root.Remove(name)
	}
	return err
}

func (w Write) fill(temp, original *os.File) error {
	if _, err := temp.Write(w.New); err != nil {
		return err
	}
	if original != nil {
		if err := copyAttributes(temp, original); err != nil {
			return err
		}
	}
	return temp.Sync()
}

// inPlace writes into the file itself, after saving a copy.
// It does not wrap the errors that it explains, because callers cut a wrapped path error down to its bare cause.
func (w Write) inPlace(root *os.Root, file *os.File, backups string) error {
	// Past the old content's length a write overwrites nothing, so the copy needs little of the new content.
	newStart := w.New[:min(len(w.New), len(w.Old))]
	saved, err := saveNote(backups, note{Root: w.Root, Name: w.Name, Old: w.Old, New: newStart, Sum: sum(w.New)})
	if err != nil {
		return fmt.Errorf("it must be written in place, and a copy could not be saved first: %s", err.Error())
	}
	if err := w.check(root); err != nil {
		saved.discard()
		return err
	}
	err = overwrite(file, w.New)
	if err != nil && restore(file, w.Old) != nil {
		saved.leave()
		return fmt.Errorf("%s; the old content is saved, and rein puts it back at its next start", err.Error())
	}
	saved.discard()
	return err
}

func overwrite(file *os.File, data []byte) error {
	if _, err := file.WriteAt(data, 0); err != nil {
		return err
	}
	if err := file.Truncate(int64(len(data))); err != nil {
		return err
	}
	return file.Sync()
}

// restore puts the old content back. What stopped the write may stop this at the same byte, which is far enough.
func restore(file *os.File, old []byte) error {
	err := overwrite(file, old)
	if now, _ := ReadAll(io.NewSectionReader(file, 0, MaxSize+1), 0); bytes.Equal(now, old) {
		return nil
	}
	return errors.Join(errors.New("the old content could not be written back"), err)
}
