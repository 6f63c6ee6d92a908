// Package stored has what the files that rein keeps for itself share: they are private, never half written, and carry a format version.
package stored

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Replace gives a file a new content, all of it or none, for the user alone to read.
func Replace(path string, data []byte) error {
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

// OtherFormat is the error for a file whose format this rein does not know. Such a file is left as it is.
func OtherFormat[V int | string](path string, found V, known int) error {
	return fmt.Errorf("%s has format %#v, and this rein reads format %d: upgrade rein to open it", path, found, known)
}

// ErrLocked says that another process kept a lock for all of the wait.
var ErrLocked = errors.New("another rein is using it")

// Lock takes the lock file at path, and makes its folder if need be. Closing the result lets it go.
func Lock(path string, wait time.Duration) (io.Closer, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), wait)
	defer cancel()
	lock := flock.New(path)
	if _, err := lock.TryLockContext(ctx, time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, ErrLocked
	} else if err != nil {
		return nil, err
	}
	return lock, nil
}
