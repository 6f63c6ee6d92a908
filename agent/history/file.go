// Package history keeps each conversation in one versioned JSON Lines file. Only its title is ever rewritten.
package history

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"

	"rein/internal/stored"
)

const (
	format    = "rein-conversation"
	version   = 1
	extension = ".jsonl"
	maxTitle  = 200 // characters

	// lockWait outlasts a command that a killed rein was just starting, which holds its lock for a moment.
	lockWait = time.Second
)

// header is a file's first line.
type header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	Title   string `json:"title"`
}

// File is a conversation that is open for writing, in this process alone.
// It reaches the disk once it has a title, so a conversation in which nothing was said leaves no file.
type File struct {
	ID      string
	Path    string
	Title   string
	titled  bool   // it has its header
	unsaved []byte // kept through a failed write, so that a disk with room again loses nothing
	file    *os.File
	lock    io.Closer
}

// New names a new conversation in dir.
func New(dir string) *File {
	id := time.Now().Format("20060102-1504-") + strings.ToLower(rand.Text()[:6])
	return &File{ID: id, Path: filepath.Join(dir, id+extension)}
}

// Resume opens the conversation at path to add to it, and returns what it holds.
func Resume[R Record](path string) (*File, Contents[R], error) {
	f := &File{ID: ID(path), Path: path, titled: true}
	var contents Contents[R]
	err := f.open()
	if err == nil {
		contents, err = Read[R](path)
	}
	if err == nil {
		err = os.Truncate(path, contents.intactSize) // drops a torn last line
	}
	if err != nil {
		return nil, contents, errors.Join(err, f.Close())
	}
	f.Title = contents.title
	if contents.unterminated {
		f.unsaved = []byte{'\n'}
	}
	return f, contents, nil
}

func (f *File) open() (err error) {
	if f.lock == nil { // else an earlier try holds it still
		// The lock has a file of its own, because on Windows a locked file cannot be read.
		f.lock, err = stored.Lock(strings.TrimSuffix(f.Path, extension)+".lock", lockWait)
	}
	if errors.Is(err, stored.ErrLocked) {
		return fmt.Errorf("conversation %s is open in another rein: close it there, or start a new conversation", f.ID)
	} else if err != nil {
		return err
	}
	f.file, err = os.OpenFile(f.Path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	return err
}

// Entitle gives the conversation its title, unless it has one.
func (f *File) Entitle(text string) {
	if f.titled {
		return
	}
	f.Title = cmp.Or(f.Title, oneLine(fmt.Sprintf("%.*s", maxTitle, text)))
	f.unsaved, f.titled = append(headerLine(f.Title), f.unsaved...), true
}

// Rename replaces the title. A conversation in which nothing was said still leaves no file.
func (f *File) Rename(title string) error {
	if title = oneLine(title); utf8.RuneCountInString(title) > maxTitle {
		return fmt.Errorf("a title may have at most %d characters", maxTitle)
	}
	if f.titled {
		if err := f.replaceHeader(title); err != nil {
			return err
		}
	}
	f.Title = title
	return nil
}

// replaceHeader writes the file anew in one step, so that a crash leaves one title or the other, and every line.
func (f *File) replaceHeader(title string) error {
	if err := f.flush(); err != nil {
		return err
	}
	data, err := os.ReadFile(f.Path)
	if err != nil {
		return err
	}
	err, f.file = f.file.Close(), nil // Windows cannot replace an open file
	if err == nil {
		_, records, _ := bytes.Cut(data, []byte{'\n'})
		err = stored.Replace(f.Path, append(headerLine(title), records...))
	}
	return errors.Join(err, f.open())
}

func headerLine(title string) []byte {
	line, _ := json.Marshal(header{format, version, title}) // cannot fail
	return append(line, '\n')
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// Saved reports whether the conversation has a file.
func (f *File) Saved() bool { return f.file != nil }

// Append adds one line of JSON.
func (f *File) Append(line []byte) error {
	f.unsaved = append(append(f.unsaved, line...), '\n')
	return f.flush()
}

func (f *File) flush() error {
	if !f.titled {
		return nil
	}
	if f.file == nil {
		if err := f.open(); err != nil {
			return err
		}
	}
	written, err := f.file.Write(f.unsaved)
	f.unsaved = bytes.Clone(f.unsaved[written:])
	return err
}

// Close saves what it still can and lets another process open the conversation.
func (f *File) Close() (err error) {
	if len(f.unsaved) > 0 {
		err = f.flush()
	}
	if f.file != nil {
		err = errors.Join(err, f.file.Close())
	}
	if f.lock != nil {
		err = errors.Join(err, f.lock.Close())
	}
	return err
}

// ID returns the id of the conversation at path.
func ID(path string) string { return strings.TrimSuffix(filepath.Base(path), extension) }
