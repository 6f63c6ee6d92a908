package checkpoint

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	fast "github.com/segmentio/encoding/json"

	"rein/internal/change"
	"rein/internal/stored"
)

// The kinds of record. An undo, a redo, a rewind and a take back are restores, and each is followed by a done.
const (
	kindStep     = "step"
	kindUndo     = "undo"
	kindRedo     = "redo"
	kindRewind   = "rewind"
	kindTakeBack = "take back"
	kindRecover  = "recover" // follows the step of a `rein recover`, with the same changes
	kindDone     = "done"    // the restore just before it was finished
	kindAborted  = "cut"     // the restore just before it, of format 1, was cut short and has been cleared up
)

// record is one line of the journal.
type record struct {
	Kind string    `json:"kind"` // first, for readWithoutSteps
	ID   string    `json:"id"`
	Time time.Time `json:"time"`
	Mark
	Changes   string      `json:"changes,omitempty"`   // the hash of a JSON list
	Ignored   string      `json:"ignored,omitempty"`   // the same for what a command changed in ignored folders, with no contents
	Times     string      `json:"times,omitempty"`     // the hash of a JSON list of touches
	Steps     []string    `json:"steps,omitempty"`     // the records that a restore takes back or applies again
	Late      bool        `json:"late,omitempty"`      // found after a kill, or after an error at the step's end
	Write     bool        `json:"write,omitempty"`     // by a file tool or from a rehearsal, so that these changes are certainly the step's
	Disputed  bool        `json:"disputed,omitempty"`  // late and younger than the kill, so they may be the user's
	Unscanned bool        `json:"unscanned,omitempty"` // a command ran where commands are not covered
	Git       []gitChange `json:"git,omitempty"`
	Job       jobPhase    `json:"job,omitempty"`
	OnlyBuild bool        `json:"only_build,omitempty"` // the step changed nothing but build output
	Partial   bool        `json:"partial,omitempty"`    // the restore is of its own paths only, and the rest of its step stays

	without []string // of a step in a history: the Changes of the partial restores that have taken paths out of it
	length  int      // of the line that it was read from
}

func (r record) isRestore() bool {
	return r.Kind == kindUndo || r.Kind == kindRedo || r.Kind == kindRewind || r.Kind == kindTakeBack
}

func (r record) sameTurn(other record) bool { return r.turn() == other.turn() }

// journal is the list of steps and restores, shared by every process in the workspace. Writers hold the file lock.
type journal struct {
	name  string
	blobs *blobs
}

// append writes a record with its changes.
func (j journal) append(r record, changes []change.Change) (err error) {
	if r.Changes, err = putList(j.blobs, changes); err != nil {
		return err
	}
	return j.write(r)
}

// write gives records their time, and an ID if they have none, and adds all of them or none.
func (j journal) write(records ...record) error {
	for i, r := range records {
		records[i].ID, records[i].Time = cmp.Or(r.ID, rand.Text()[:12]), time.Now().UTC()
	}
	lines, err := encodeRecords(records)
	if err = errors.Join(err, j.blobs.flush()); err != nil {
		return err
	}
	file, err := openPrivate(j.name)
	if err != nil {
		return err
	}
	end, last := sizeOf(file), []byte{0}
	if n, _ := file.ReadAt(last, end-1); n == 1 && last[0] != '\n' { // a torn line stays on its own
		lines = slices.Insert(lines, 0, '\n')
	}
	if _, err = file.WriteAt(lines, end); err != nil {
		err = errors.Join(err, file.Truncate(end))
	}
	return errors.Join(err, file.Close())
}

func (j journal) replace(records []record) error {
	lines, err := encodeRecords(records)
	if err != nil {
		return err
	}
	return stored.Replace(j.name, lines)
}

func encodeRecords(records []record) ([]byte, error) {
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	for _, r := range records {
		if err := encoder.Encode(r); err != nil {
			return nil, err
		}
	}
	return lines.Bytes(), nil
}

// size is 0 for a journal that has yet to be written.
func (j journal) size() int64 {
	info, err := os.Stat(j.name)
	if err != nil {
		return 0
	}
	return info.Size()
}

// read returns the records, oldest first.
func (j journal) read() ([]record, error) {
	return j.readLines(func([]byte) bool { return true })
}

// readWithoutSteps is quick, since most records are steps.
func (j journal) readWithoutSteps() ([]record, error) {
	return j.readLines(func(line []byte) bool { return !bytes.HasPrefix(line, []byte(`{"kind":"step"`)) })
}

// readLines passes over torn lines.
func (j journal) readLines(wanted func(line []byte) bool) ([]record, error) {
	data, err := os.ReadFile(j.name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var records []record
	for line := range bytes.Lines(data) {
		if !wanted(line) {
			continue
		}
		r := record{length: len(line)}
		if json.Unmarshal(line, &r) == nil {
			records = append(records, r)
		}
	}
	return records, err
}

func (j journal) changes(r record) ([]change.Change, error) {
	changes, err := readList[change.Change](j.blobs, r.Changes)
	for _, hash := range r.without {
		takenBack, failed := readList[change.Change](j.blobs, hash)
		err = errors.Join(err, failed)
		changes = slices.DeleteFunc(changes, func(c change.Change) bool {
			_, found := change.Index(takenBack, c.Path)
			return found
		})
	}
	return changes, err
}

// changesUnlessLost is changes, but a list that is no longer in the store counts as empty.
func (j journal) changesUnlessLost(r record) ([]change.Change, error) {
	changes, err := j.changes(r)
	if errors.Is(err, change.ErrMissing) {
		return changes, nil
	}
	return changes, err
}

func (j journal) readStep(r record) (stepChanges, error) {
	covered, err := j.changes(r)
	if err != nil {
		return stepChanges{}, err
	}
	ignored, err := readList[change.Change](j.blobs, r.Ignored)
	return stepChanges{r, covered, ignored}, err
}

// putList stores a list that a record names, and returns its hash, which is empty for an empty list.
func putList[T change.Change | Touch](b *blobs, list []T) (hash string, err error) {
	if len(list) == 0 {
		return "", nil
	}
	data, err := fast.Marshal(list)
	if err != nil {
		return "", err
	}
	return b.putBytes(data)
}

func readList[T change.Change | Touch](b *blobs, hash string) (list []T, err error) {
	if hash == "" {
		return nil, nil
	}
	data, err := b.read(hash)
	if err == nil {
		err = fast.Unmarshal(data, &list)
	}
	return list, err
}

// history is the state that the journal's records lead to.
type history struct {
	applied  []record // the steps in force, in the order in which they were applied
	undone   []record // the undos and rewinds that can be redone, the next one last
	restores []record // all that were finished, and each recover
	lastID   string   // of the newest record
}

func replay(records []record) history {
	var h history
	steps := map[string]record{}
	for i, r := range records {
		h.lastID = r.ID
		switch {
		case r.Kind == kindStep:
			steps[r.ID] = r
			h.applied = append(h.applied, r)
			if r.Changes != "" && !r.OnlyBuild { // running the tests after an undo leaves redo possible
				h.undone = nil
			}
		case r.Kind == kindRecover:
			h.restores = append(h.restores, r)
		case r.Kind == kindDone && i > 0:
			h.addRestore(records[i-1], steps)
		}
	}
	return h
}

// addPartial takes a restore's paths out of its step, or for a redo gives them back.
func (h *history) addPartial(restore record, isItsStep func(record) bool, steps map[string]record) {
	redo := restore.Kind == kindRedo
	if redo {
		h.undone = h.undone[:max(0, len(h.undone)-1)]
	} else {
		h.undone = append(h.undone, restore)
	}
	for i, step := range h.applied {
		if !isItsStep(step) {
			continue
		}
		if redo {
			step.without = step.without[:max(0, len(step.without)-1)]
		} else {
			step.without = append(slices.Clip(step.without), restore.Changes)
		}
		h.applied[i], steps[step.ID] = step, step
	}
}

func (h *history) addRestore(restore record, steps map[string]record) {
	h.restores = append(h.restores, restore)
	isItsStep := func(step record) bool { return slices.Contains(restore.Steps, step.ID) }
	if restore.Partial {
		h.addPartial(restore, isItsStep, steps)
		return
	}
	if restore.Kind != kindRedo {
		h.applied = slices.DeleteFunc(h.applied, isItsStep)
		hasChanges := func(id string) bool { step, kept := steps[id]; return !kept || step.Changes != "" || step.Times != "" }
		if slices.ContainsFunc(restore.Steps, hasChanges) {
			h.undone = append(h.undone, restore)
		}
		return
	}
	// Pruning may have dropped the undo, or its steps.
	h.undone = h.undone[:max(0, len(h.undone)-1)]
	for _, id := range restore.Steps {
		if step, kept := steps[id]; kept {
			h.applied = append(h.applied, step)
		}
	}
}
