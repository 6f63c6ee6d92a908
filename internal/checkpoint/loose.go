package checkpoint

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"rein/internal/change"
)

// looseFiles is the folder for kept contents that are in no pack, which are mostly large. Each is a file named by its
// hash, so that deleting it frees its room at once.
type looseFiles string

func (l looseFiles) name(hash string) string { return filepath.Join(string(l), hash) }

func (l looseFiles) open(hash string) (io.ReadCloser, error) {
	file, err := os.Open(l.name(hash))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, change.ErrMissing
	} else if err != nil {
		return nil, err
	}
	return file, nil
}

// copyIn keeps a copy of all that is left to read in a file.
func (l looseFiles) copyIn(ctx context.Context, file *os.File) (hash string, size int64, err error) {
	if err := os.MkdirAll(string(l), 0o700); err != nil {
		return "", 0, err
	}
	temp, err := os.CreateTemp(string(l), "new-")
	if err != nil {
		return "", 0, err
	}
	defer os.Remove(temp.Name())
	hash, size, err = copyHashed(ctx, temp, file)
	if err == nil {
		err = temp.Sync() // it is about to be the only copy
	}
	if err = errors.Join(err, temp.Close()); err != nil {
		return "", 0, err
	}
	return hash, size, os.Rename(temp.Name(), l.name(hash))
}

// linkIn gives a file a second name here, which takes no room. The caller then takes away its first name.
func (l looseFiles) linkIn(name, hash string) error {
	if !change.IsIdle(name) {
		return change.ErrInUse
	}
	return os.Link(name, l.name(hash))
}

func (l looseFiles) size() (total int64) {
	files, _ := os.ReadDir(string(l))
	for _, file := range files {
		if info, err := file.Info(); err == nil {
			total += max(info.Size(), 1)
		}
	}
	return total
}

func (l looseFiles) deleteAllBut(needed map[string]int64) error {
	files, err := os.ReadDir(string(l))
	for _, file := range files {
		if _, stays := needed[file.Name()]; !stays {
			err = errors.Join(err, os.Remove(l.name(file.Name())))
		}
	}
	return err
}
