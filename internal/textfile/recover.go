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

	"rein/internal/change/diff"
	"rein/internal/stored"
)

const (
	noteVersion = 1
	noteSuffix  = ".json"
	tempPrefix  = ".rein-"
)

// note is the stored record of a write that is under way. A write by rename sets Temp; one in place sets Old, New and Sum.
type note struct {
	Version int    `json:"Version"`
	Root    string `json:"Root"`
	Name    string `json:"Name"`
	Old     []byte `json:"Old"`
	New     []byte `json:"New"` // may be only the start of the new content
	Sum     string `json:"Sum"` // of all of it
	Temp    string `json:"Temp"`
}

func sum(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// writersLock is shared by writes under way, so that another rein's start leaves them alone.
func writersLock(backups string) *flock.Flock { return flock.New(filepath.Join(backups, "lock")) }

// savedNote is a note on disk. Its write ends with discard or leave.
type savedNote struct {
	path string
	lock *flock.Flock
}

func saveNote(backups string, n note) (savedNote, error) {
	if err := os.MkdirAll(backups, 0o700); err != nil {
		return savedNote{}, err
	}
	lock := writersLock(backups)
	_ = lock.RLock() // where files cannot be locked, the copy is still worth having
	file, err := os.CreateTemp(backups, "write-*"+noteSuffix)
	if err != nil {
		return savedNote{}, errors.Join(err, lock.Close())
	}
	saved := savedNote{path: file.Name(), lock: lock}
	n.Version = noteVersion
	err = json.NewEncoder(file).Encode(n)
	if err == nil && n.Temp == "" { // it is about to hold the only copy of the old content
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err != nil {
		saved.discard()
		return savedNote{}, err
	}
	return saved, nil
}

func (n savedNote) discard() {
	_ = os.Remove(n.path)
	n.leave()
}

// leave keeps the note for [Recover].
func (n savedNote) leave() { _ = n.lock.Close() }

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
		notice, err := recoverNote(path)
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

func recoverNote(path string) (notice string, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	var n note
	err = json.Unmarshal(data, &n)
	if n.Version > noteVersion {
		return "", stored.OtherFormat("it", n.Version, noteVersion)
	}
	if err != nil { // cut short itself, so its write never began
		return "", nil
	}
	root, err := os.OpenRoot(n.Root)
	if err != nil {
		return "", err
	}
	defer root.Close()
	if n.Temp == "" {
		return n.recoverInPlace(root, strings.TrimSuffix(path, noteSuffix)+".saved")
	}
	if err := root.Remove(n.Temp); !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	return "", nil
}

// recoverInPlace puts the old content back into a half-written file. The content that the file does not get goes to aside.
func (n note) recoverInPlace(root *os.Root, aside string) (notice string, err error) {
	var now []byte
	file, err := root.OpenFile(n.Name, os.O_RDWR, 0)
	if err == nil {
		defer file.Close()
		now, err = ReadAll(file, 0)
	}
	if err == nil && (bytes.Equal(now, n.Old) || sum(now) == n.Sum) {
		return "", nil
	}
	if err != nil || !n.halfWritten(now) {
		notice = fmt.Sprintf("A write to %s was interrupted, and the file has changed since. Its old content is in %s.", n.Name, aside)
		return notice, os.WriteFile(aside, n.Old, 0o600)
	}
	if err := os.WriteFile(aside, now, 0o600); err != nil {
		return "", err
	}
	notice = fmt.Sprintf("A write to %s was interrupted; its old content is back. What it held is in %s.", n.Name, aside)
	return notice, restore(file, n.Old)
}

// halfWritten reports whether now is the start of the new content followed by the rest of the old.
func (n note) halfWritten(now []byte) bool {
	written, _ := diff.SameEnds(now, n.New)
	return written >= len(n.Old) || bytes.Equal(now[written:], n.Old[written:])
}
