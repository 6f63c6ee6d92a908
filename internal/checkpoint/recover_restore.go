package checkpoint

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"rein/internal/change"
)

// recoverRestore clears up after a restore that was cut short, so that each path is as it was or as it was to become.
// The caller holds the file lock, so that restore is not running.
func (s *Store) recoverRestore() error {
	records, err := s.journal.readWithoutSteps()
	if err != nil || len(records) == 0 {
		return err
	}
	last := records[len(records)-1]
	if !last.isRestore() {
		return nil
	}
	changes, err := s.journal.changes(last)
	if err == nil {
		err = s.withWriter(last, func(w writer) error { return w.repairAll(changes) })
	}
	if err != nil && !errors.Is(err, errMissing) {
		return fmt.Errorf("cannot clear up after an interrupted %s: %w", last.Kind, err)
	}
	return s.journal.append(&record{Kind: kindAborted}, nil)
}

func (w writer) repairAll(changes []change.Change) error {
	isFolder, cleaned := w.workspace.realFolders(), map[string]bool{}
	for _, c := range slices.Backward(changes) {
		folder := path.Dir(c.Path)
		if !isFolder(folder) {
			continue
		}
		if !cleaned[folder] {
			cleaned[folder] = true
			_ = w.root.Remove(path.Join(folder, w.temp)) // most have none
		}
		if err := w.repair(c); err != nil {
			return err
		}
	}
	return nil
}

// repair completes a change that was caught between two of the passes of apply, or in a write in place.
func (w writer) repair(c change.Change) error {
	now, err := w.workspace.stat(c.Path, nil, anySize)
	if err != nil {
		return nil // in a folder that was locked again, or not yet unlocked
	}
	removedOnly := now == nil && changesKind(c)
	switch {
	case removedOnly && c.After.Mode.IsDir():
		if err := w.root.Mkdir(c.Path, ownerBits); err != nil {
			return err
		}
		return w.root.Chmod(c.Path, c.After.Mode)
	case removedOnly, w.mustWriteInPlace(c) && w.halfWritten(c):
		return w.writeSiblings(c)
	case now.version().Mode.IsDir():
		return w.repairFolderMode(c, now.Version)
	}
	return nil
}

// repairFolderMode takes away the mode that apply gives a folder while it works in it. Any other mode is the user's.
func (w writer) repairFolderMode(c change.Change, now change.Version) error {
	goal := c.After.Mode
	if !goal.IsDir() {
		goal = c.Before.Mode
	}
	temporary := now.Mode == c.Before.Mode|ownerBits || now.Mode.Perm() == ownerBits
	if !goal.IsDir() || now.Mode == goal || !temporary {
		return nil
	}
	return w.root.Chmod(c.Path, goal)
}

// halfWritten reports whether overwriting the file loses nothing: it holds the start of its new content,
// or its old content with another mode.
func (w writer) halfWritten(c change.Change) bool {
	e, err := w.workspace.read(context.Background(), c.Path, nil, anySize)
	if err != nil || !e.version().Stored() || e.Version == c.Before {
		return false
	}
	now, err := w.workspace.blobs.read(e.Hash)
	if err != nil {
		return false
	}
	goal, err := w.workspace.blobs.read(c.After.Hash)
	return err == nil && (e.Hash == c.Before.Hash || bytes.HasPrefix(goal, now))
}
