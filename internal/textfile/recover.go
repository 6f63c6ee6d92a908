package textfile

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

const (
	noteVersion = 1
	noteSuffix  = ".json"
	tempPrefix  = ".rein-"
)

// note records a write that is under way: the temporary file that it made, or else the content before and after.
type note struct {
	Version int `json:"Version"`
	Write
	Sum  string `json:"Sum"` // of all the new content, of which New may be only the start
	Temp string `json:"Temp"`
}

func sum(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// writersLock is shared by writes under way, so that another rein's start leaves them alone.
func writersLock(backups string) *flock.Flock { return flock.New(filepath.Join(backups, "lock")) }

// keep saves the note. Calling done ends the write, and drops the note if all is settled.
func (n note) keep(backups string) (done func(settled bool), err error) {
	if err := os.MkdirAll(backups, 0o700); err != nil {
		return nil, err
	}
	lock := writersLock(backups)
	_ = lock.RLock() // where files cannot be locked, the copy is still worth having
	file, err := os.CreateTemp(backups, "write-*"+noteSuffix)
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	done = func(settled bool) {
		if settled {
			_ = os.Remove(file.Name())
		}
		_ = lock.Close()
	}
	n.Version = noteVersion
	if err = json.NewEncoder(file).Encode(n); err == nil && n.Temp == "" {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err != nil {
		done(true)
		return nil, err
	}
	return done, nil
}

// Recover clears up after writes that a kill cut short, and returns what the user should know.
func Recover(backups string) (notices []string) {
	entries, _ := os.ReadDir(backups)
	if len(entries) == 0 {
		return nil
	}
	lock := writersLock(backups)
	defer lock.Close()
	if alone, err := lock.TryLock(); !alone && err == nil {
		return nil
	}
	for _, entry := range entries {
		path := filepath.Join(backups, entry.Name())
		if !strings.HasSuffix(path, noteSuffix) {
			continue
		}
		notice, err := settle(path)
		if err != nil {
			notice = fmt.Sprintf("An interrupted write, noted in %s, could not be cleared up: %v.", path, err)
		} else {
			_ = os.Remove(path)
		}
		if notice != "" {
			notices = append(notices, notice)
		}
	}
	return notices
}

func settle(notePath string) (notice string, err error) {
	data, err := os.ReadFile(notePath)
	if err != nil {
		return "", err
	}
	var n note
	err = json.Unmarshal(data, &n)
	if n.Version > noteVersion {
		return "", fmt.Errorf("it has format version %d, and this rein knows only version %d; update rein", n.Version, noteVersion)
	}
	if err != nil { // cut short itself, so its write never began
		return "", nil
	}
	root, err := os.OpenRoot(n.Root)
	if err != nil {
		return "", err
	}
	defer root.Close()
	if n.Temp != "" {
		if err := root.Remove(n.Temp); !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
		return "", nil
	}
	if file, err := root.OpenFile(n.Name, os.O_RDWR, 0); err == nil {
		defer file.Close()
		switch now, err := ReadAll(file, 0); {
		case err != nil:
		case bytes.Equal(now, n.Old) || sum(now) == n.Sum:
			return "", nil
		case n.torn(now):
			saved, err := setAside(notePath, now)
			if err == nil {
				err = n.restore(file)
			}
			return fmt.Sprintf("A write to %s was interrupted; its old content is back. What it held is in %s.", n.Name, saved), err
		}
	}
	saved, err := setAside(notePath, n.Old)
	return fmt.Sprintf("A write to %s was interrupted, and the file has changed since. Its old content is in %s.", n.Name, saved), err
}

func setAside(notePath string, content []byte) (path string, err error) {
	path = strings.TrimSuffix(notePath, noteSuffix) + ".saved"
	return path, os.WriteFile(path, content, 0o600)
}

// torn reports whether now is the start of the new content followed by the rest of the old.
func (w Write) torn(now []byte) bool {
	written, _ := sharedEnds(now, w.New)
	return written == len(w.Old) || bytes.Equal(now[written:], w.Old[written:])
}
