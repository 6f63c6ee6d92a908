package checkpoint

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"rein/internal/change"
	"rein/internal/stored"
)

// This file clears up what a rein of format 1 left when it was killed.

// recoverFormat1 must come before anything is added to the journal. The caller holds the file lock.
func (s *Store) recoverFormat1() error {
	if last, unfinished := s.oldRestore(); unfinished {
		changes, err := s.journal.changes(last)
		if err == nil {
			err = s.rollBack(change.Job{ID: "undo-" + last.ID, Name: last.Kind, Changes: changes, Restores: true})
		}
		if err != nil && !errors.Is(err, change.ErrMissing) {
			return err
		}
		if err := s.journal.append(record{Kind: kindAborted}, nil); err != nil {
			return err
		}
	}
	for _, name := range s.oldNotes() {
		if err := s.recoverOldNote(name); err != nil {
			s.warnings.add(fmt.Sprintf("An interrupted write, noted in %s, could not be cleared up: %v.", name, err))
		}
	}
	return nil
}

// oldRestore returns an unfinished restore, which format 1 wrote to the journal before it touched a file.
func (s *Store) oldRestore() (last record, unfinished bool) {
	if found, _ := s.readFormat(); found != "1" {
		return record{}, false
	}
	records, _ := s.journal.readWithoutSteps()
	if len(records) > 0 {
		last = records[len(records)-1]
	}
	return last, last.isRestore()
}

// oldNotes lists the records of edits under way, which were in a folder beside the store.
func (s *Store) oldNotes() (names []string) {
	dir := filepath.Join(filepath.Dir(s.dir), "backups")
	bases, _ := namesWith(dir, ".json")
	for _, base := range bases {
		names = append(names, filepath.Join(dir, base+".json"))
	}
	return names
}

// oldNote describes a write by rename if it has Temp, and otherwise one in place.
type oldNote struct {
	Version    int
	Name, Temp string
	Old, New   []byte // New may be only the start of the new content
	Sum        string // of all of it
}

func (s *Store) recoverOldNote(name string) error {
	data, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	var note oldNote
	err = json.Unmarshal(data, &note)
	if note.Version > 1 {
		return stored.OtherFormat("it", note.Version, 1)
	}
	if err == nil { // otherwise the note was cut short, and its write never began
		if err := s.rollBackOldNote(note); err != nil {
			return err
		}
	}
	return os.Remove(name)
}

func (s *Store) rollBackOldNote(note oldNote) error {
	c := change.Change{Path: filepath.ToSlash(note.Name), InPlace: true}
	if note.Temp != "" {
		if change.IsTemporary(filepath.Base(note.Temp)) {
			_ = os.Remove(s.workspace.abs(note.Temp)) // most are gone
		}
		return nil
	}
	now, _ := os.ReadFile(s.workspace.abs(c.Path))
	if fmt.Sprintf("%x", sha256.Sum256(now)) == note.Sum {
		return nil
	}
	if len(note.New) == len(note.Old) && bytes.HasPrefix(now, note.New) { // the write had got past the part that is noted
		note.New = now
	}
	mode := fs.FileMode(0o600)
	if info, err := os.Lstat(s.workspace.abs(c.Path)); err == nil {
		mode = info.Mode().Perm()
	}
	var set change.Set
	c.Before, c.After = set.Add(note.Old, mode), set.Add(note.New, mode)
	for _, content := range [][]byte{note.Old, note.New} {
		if _, err := s.blobs.putBytes(content); err != nil {
			return err
		}
	}
	return s.rollBack(change.Job{ID: "old", Name: "write", Changes: []change.Change{c}})
}

// endOldWrites records the edits that were open steps, as they were in format 1, when their process was killed.
func (r *recorder) endOldWrites() error {
	for _, step := range slices.Clone(r.steps) {
		if len(step.Targets) == 0 {
			continue
		}
		for i, target := range step.Targets {
			now, err := r.store.workspace.read(r.store.ctx, target.Path)
			if err != nil {
				return err
			}
			step.Targets[i].After = now.version()
		}
		r.steps = slices.DeleteFunc(r.steps, func(open *Step) bool { return open == step })
		if err := r.record(step, change.Net(step.Targets), uncoveredChanges{}); err != nil {
			return err
		}
		if err := r.saveSteps(); err != nil {
			return err
		}
	}
	return nil
}
