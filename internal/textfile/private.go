package textfile

import (
	"errors"
	"os"
	"path/filepath"
)

// ReplacePrivate gives one of rein's own files a new content, all of it or none, for the user alone to read.
func ReplacePrivate(path string, data []byte) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".new-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
