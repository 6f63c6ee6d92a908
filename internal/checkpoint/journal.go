package checkpoint

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"
)

// The kinds of record.
const (
	kindStep   = "step"
	kindUndo   = "undo"
	kindRedo   = "redo"
	kindRewind = "rewind"
	kindDone   = "done" // the restore just before it was finished
	kindCut    = "cut"  // the restore just before it was cut short, and tidied up after
)

// record is one line of the journal. A restore is written before it touches a file.
type record struct {
	Kind string    `json:"kind"`
	ID   string    `json:"id"`
	Time time.Time `json:"time"`
	Mark
	Changes string   `json:"changes,omitempty"` // the hash of a JSON list
	Steps   []string `json:"steps,omitempty"`   // the records that a restore takes back or applies again
	Late    bool     `json:"late,omitempty"`    // found after a kill, or after an error at the step's end
	Write   bool     `json:"write,omitempty"`   // by a file tool, so that these changes are certainly the step's
	// Disputed changes are late and younger than the kill, so they may be the user's.
	Disputed bool `json:"disputed,omitempty"`
}

func (r record) restores() bool {
	return r.Kind == kindUndo || r.Kind == kindRedo || r.Kind == kindRewind
}

func (r record) sameTurn(other record) bool {
	return r.Conversation == other.Conversation && r.Turn == other.Turn
}

// journal is the list of steps and restores, shared by every process in the workspace. Writers hold the store's lock.
type journal struct {
	name  string
	blobs *blobs
}

// append gives r its ID and time, and writes it with its changes.
func (j journal) append(r *record, changes []Change) error {
	r.ID, r.Time = rand.Text()[:12], time.Now().UTC()
	if len(changes) > 0 {
		list, err := json.Marshal(changes)
		if err != nil {
			return err
		}
		if r.Changes, _, err = j.blobs.put(context.Background(), bytes.NewReader(list), int64(len(list))); err != nil {
			return err
		}
	}
	line, err := json.Marshal(r)
	if err = errors.Join(err, j.blobs.flush()); err != nil {
		return err
	}
	file, err := openPrivate(j.name)
	if err != nil {
		return err
	}
	end, last := sizeOf(file), []byte{0}
	if n, _ := file.ReadAt(last, end-1); n == 1 && last[0] != '\n' { // a torn line stays on its own
		line = slices.Insert(line, 0, '\n')
	}
	if _, err = file.WriteAt(append(line, '\n'), end); err != nil {
		err = errors.Join(err, file.Truncate(end))
	}
	return errors.Join(err, file.Close())
}

// size is 0 for a journal that has yet to be written.
func (j journal) size() int64 {
	info, err := os.Stat(j.name)
	if err != nil {
		return 0
	}
	return info.Size()
}

// read returns the records, oldest first. Leaving out the steps, which are most of them, makes it quick.
func (j journal) read(withSteps bool) ([]record, error) {
	data, err := os.ReadFile(j.name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var records []record
	for line := range bytes.Lines(data) {
		var r record
		if (withSteps || !bytes.HasPrefix(line, []byte(`{"kind":"step"`))) && json.Unmarshal(line, &r) == nil {
			records = append(records, r)
		}
	}
	return records, err
}

func (j journal) changes(r record) (changes []Change, err error) {
	if r.Changes == "" {
		return nil, nil
	}
	list, err := j.blobs.read(r.Changes)
	if err == nil {
		err = json.Unmarshal(list, &changes)
	}
	return changes, err
}

// withoutWrites takes out of a command's changes what file tools have written since a time, as another process's may have.
func (j journal) withoutWrites(since time.Time, changes []Change) []Change {
	records, _ := j.read(true) // what cannot be read stays the command's, and so can be undone
	for _, r := range records {
		if !r.Write || r.Time.Before(since) {
			continue
		}
		written, _ := j.changes(r)
		for _, w := range written {
			if i, found := slices.BinarySearchFunc(changes, w, byPath); found && changes[i].Before.same(w.Before) {
				changes[i].Before = w.After
			}
		}
	}
	return Net(changes)
}

// ledger is the state that the journal leads to.
type ledger struct {
	applied  []record // the steps in force, in the order in which they were applied
	undone   []record // the undos and rewinds that can be redone, the next one last
	restores []record // all that were finished
	last     string   // the ID of the newest record
	running  bool     // some process has a step open
}

func replay(records []record) ledger {
	var l ledger
	steps := map[string]record{}
	for i, r := range records {
		l.last = r.ID
		if r.Kind == kindStep {
			steps[r.ID], l.applied, l.undone = r, append(l.applied, r), nil
		}
		if r.Kind != kindDone || i == 0 {
			continue
		}
		restore := records[i-1]
		l.restores = append(l.restores, restore)
		if restore.Kind != kindRedo {
			l.applied = slices.DeleteFunc(l.applied, func(step record) bool { return slices.Contains(restore.Steps, step.ID) })
			l.undone = append(l.undone, restore)
			continue
		}
		l.undone = l.undone[:max(0, len(l.undone)-1)]
		for _, id := range restore.Steps {
			if step, kept := steps[id]; kept {
				l.applied = append(l.applied, step)
			}
		}
	}
	return l
}
