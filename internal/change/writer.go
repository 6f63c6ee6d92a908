package change

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	fast "github.com/segmentio/encoding/json"

	"rein/internal/stored"
)

const (
	noteFormat = 2 // format 1 described one file, and held its contents
	tempPrefix = ".rein-"
	tempSuffix = ".tmp"
)

// ErrChanged says that a path is no longer what a change was worked out from.
var ErrChanged = errors.New("it changed while this write was waiting, so nothing was written. Read it again")

// IsTemporary reports whether a file's name, without its folder, is one that a [Writer] uses while it works.
func IsTemporary(name string) bool {
	return strings.HasPrefix(name, tempPrefix) && strings.HasSuffix(name, tempSuffix)
}

// Writer is the only thing in rein that changes the user's files. One job runs at a time: the caller holds a lock.
type Writer struct {
	Root     string   // the workspace; no symlink leads a write out of it
	Note     string   // the private file that describes the job under way
	Contents Contents // holds every Before and After of a job
	Moved    string   // the private folder for the versions that are moved
}

// Job is changes that are made together. It is stored in the note.
type Job struct {
	ID      string   `json:"id"`      // unique, and part of the temporary files' names
	Name    string   `json:"name"`    // what the user calls it, such as "undo"
	Changes []Change `json:"changes"` // sorted by path, one for each, with the folders that are made or removed

	// Restores says that the job brings back what was recorded, and is not an edit. Every mode is then exact, where
	// an edit's 0 is the default. A file that a program has open keeps its inode. New contents are not synced.
	Restores bool `json:"restores,omitempty"`

	// Locks are git's lock files, which are held while the job runs. Write sets them.
	Locks []string `json:"locks,omitempty"`

	// Sources has, by path, the files that are the new versions already. Unless it is nil, every mode is exact.
	Sources map[string]string `json:"-"`
	// MovedFolders has, by path, the deleted folders that can be moved at once, with their names among the moved files.
	MovedFolders map[string]string `json:"-"`
	// CopiesNothing gives up an old version that is to be moved, if the file system would only let it be copied.
	CopiesNothing bool `json:"-"`
}

type note struct {
	Format int `json:"format"`
	Job
}

// Write makes all of a job's changes, or none. When the files are in place it passes the changes, with their real
// modes, to commit, which records them. If that fails too, they are taken back.
func (w Writer) Write(job Job, commit func([]Change) error) error {
	root, err := w.openTree(job)
	if err != nil {
		return err
	}
	defer root.Close()
	job.Locks = gitLocks(job.Changes)
	if err := w.saveNote(job); err != nil {
		return errors.Join(err, w.Forget())
	}
	run := w.newRun(root, job)
	if err = root.lock(job); err == nil {
		err = run.apply()
	}
	if err == nil {
		err = commit(changesOf(run.tasks))
	}
	if err == nil {
		w.finish(root, job)
	} else {
		touched := changesOf(run.where(func(t *task) bool { return t.touched }))
		if _, failed := w.rollBack(root, job, touched, nil); failed != nil {
			return fmt.Errorf("%w. Some files could not be put back yet (%w): rein tries again when it is next used", err, failed)
		}
	}
	_ = w.Forget() // a note that stays is found to be out of date
	return err
}

// Finish clears up after a job that was committed just before a kill.
func (w Writer) Finish(job Job) error {
	root, err := w.openTree(job)
	if err != nil {
		return err
	}
	w.finish(root, job)
	return root.Close()
}

func (w Writer) finish(root tree, job Job) {
	root.unlock(job)
	for _, c := range job.Changes {
		if job.Sources[c.Path] == "" {
			w.DropMoved(c.After)
		}
	}
}

func (w Writer) saveNote(job Job) error {
	data, err := fast.Marshal(note{noteFormat, job})
	if err != nil {
		return err
	}
	return os.WriteFile(w.Note, data, 0o600)
}

// syncNote makes all that a rollback needs outlast a power cut.
func (w Writer) syncNote() error {
	file, err := os.OpenFile(w.Note, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(w.Contents.Sync(), file.Sync(), file.Close())
}

// Unfinished returns the job that a kill cut short, or nil. The caller rolls it back, or finishes it if it was committed, and then
// calls Forget.
func (w Writer) Unfinished() (*Job, error) {
	data, err := os.ReadFile(w.Note)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var n note
	err = json.Unmarshal(data, &n)
	switch {
	case n.Format > noteFormat:
		return nil, stored.OtherFormat(w.Note, n.Format, noteFormat)
	case err != nil: // the note itself was cut short, so its job never began
		return nil, w.Forget()
	}
	return &n.Job, nil
}

// Forget removes the note.
func (w Writer) Forget() error {
	if err := os.Remove(w.Note); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
