package textfile

import (
	"bytes"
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
	Root   string `json:"Root"`
	Name   string `json:"Name"` // relative to Root, and cannot lead out of it
	Old    []byte `json:"Old"`
	New    []byte `json:"New"`
	Create bool   `json:"-"` // the file must not exist yet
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
		return w.swap(root, nil, backups)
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
		if err := w.swap(root, file, backups); !errors.Is(err, fs.ErrPermission) && !errors.Is(err, syscall.EBUSY) {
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
	if w.Create || err != nil || info.Mode()&^fs.ModeIrregular&fs.ModeType != 0 || info.Size() != int64(len(w.Old)) {
		return ErrChanged
	}
	now, err := root.ReadFile(w.Name)
	if err == nil && !bytes.Equal(now, w.Old) {
		return ErrChanged
	}
	return err
}

// swap writes a temporary file and renames it over the original, which is nil for a new file.
func (w Write) swap(root *os.Root, original *os.File, backups string) error {
	name := filepath.Join(filepath.Dir(w.Name), tempPrefix+rand.Text()+".tmp")
	// Without the note a kill leaves a stray file but loses nothing, so the write goes on.
	if done, err := (note{Write: Write{Root: w.Root, Name: w.Name}, Temp: name}).keep(backups); err == nil {
		defer done(true)
	}
	mode := fs.FileMode(0o600)
	if original == nil {
		mode = 0o666
	}
	temp, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if _, err = temp.Write(w.New); err == nil && original != nil {
		err = copyAttributes(temp, original)
	}
	if err == nil {
		err = temp.Sync()
	}
	if closing := temp.Close(); err == nil {
		err = closing
	}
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

// inPlace writes into the file itself, after saving a copy.
// It does not wrap the errors that it explains, because callers cut a wrapped path error down to its bare cause.
func (w Write) inPlace(root *os.Root, file *os.File, backups string) error {
	// Past the old content's length a write overwrites nothing, so the copy needs little of the new content.
	done, err := note{Write: Write{Root: w.Root, Name: w.Name, Old: w.Old, New: w.New[:min(len(w.New), len(w.Old))]}, Sum: sum(w.New)}.keep(backups)
	if err != nil {
		return fmt.Errorf("it must be written in place, and a copy could not be saved first: %s", err.Error())
	}
	if err := w.check(root); err != nil {
		done(true)
		return err
	}
	if err = overwrite(file, w.New); err == nil {
		done(true)
		return nil
	}
	restored := w.restore(file) == nil
	if done(restored); !restored {
		return fmt.Errorf("%s; the old content is saved, and rein puts it back at its next start", err.Error())
	}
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
func (w Write) restore(file *os.File) error {
	err := overwrite(file, w.Old)
	if now, _ := ReadAll(io.NewSectionReader(file, 0, MaxSize+1), 0); bytes.Equal(now, w.Old) {
		return nil
	}
	return errors.Join(errors.New("the old content could not be written back"), err)
}
