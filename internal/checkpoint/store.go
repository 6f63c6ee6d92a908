package checkpoint

import (
	"context"
	"errors"
	"time"
)

// ErrNothing says that there is nothing to undo, redo or rewind.
var ErrNothing = errors.New("no file changes to restore")

// ErrConflict is what Apply returns when it changed nothing because of Restore.Conflicts.
var ErrConflict = errors.New("files have changed since")

// Store is one workspace's undo data. So far it only fixes the API and records nothing.
type Store struct{}

// Mark says which step of which conversation changes files.
type Mark struct {
	Conversation string
	Turn, Step   int
}

// Step is an open checkpoint.
type Step struct{}

// Restore is a planned undo, redo or rewind.
type Restore struct {
	Changes      []Change // Before is now, After is what it will be
	Conflicts    []string // paths that the user has changed since
	Notes        []string // what stays as it is and why, a sentence each
	Conversation string
	Turn         int
}

// Restored is an undo, redo or rewind that was applied.
type Restored struct {
	Kind  string // "undo", "redo" or "rewind"
	Time  time.Time
	Paths []string
}

// Open returns the store of a workspace.
func Open(stateDir, workspace string) *Store { return &Store{} }

// Warm starts the first snapshot in the background.
func (*Store) Warm() {}

// Close stops all work.
func (*Store) Close() {}

// Begin opens a step.
func (*Store) Begin(context.Context, Mark, ...string) (*Step, error) { return &Step{}, nil }

// End closes the step.
func (*Step) End() ([]Change, error) { return nil, nil }

// Gaps returns what undo cannot cover.
func (*Store) Gaps() []string { return nil }

// Undo plans an undo.
func (*Store) Undo() (*Restore, error) { return nil, ErrNothing }

// Redo plans a redo.
func (*Store) Redo() (*Restore, error) { return nil, ErrNothing }

// Rewind plans a rewind.
func (*Store) Rewind(conversation string, step int) (*Restore, error) { return nil, ErrNothing }

// Apply carries out the plan.
func (*Restore) Apply(skipConflicts bool) error { return ErrNothing }

// Changes returns the conversation's net changes.
func (*Store) Changes(conversation string) ([]Change, error) { return nil, nil }

// Restores lists the conversation's applied restores, oldest first.
func (*Store) Restores(conversation string) ([]Restored, error) { return nil, nil }

// Content returns a file's bytes.
func (*Store) Content(Version) ([]byte, error) { return nil, nil }
