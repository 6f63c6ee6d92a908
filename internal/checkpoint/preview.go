package checkpoint

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"rein/internal/change"
)

// Preview is what a restore would do to the files.
type Preview struct {
	Changes   []change.Change  // Before is now, After is what it will be; the conflicts are not among them, and a group is one folder
	Retimed   []string         // files that only get their times back
	Conflicts []string         // paths that have changed since, which stay as they are
	Obstacles map[string]error // the conflicts that have not changed but cannot be restored, and why
	Notes     []string         // what else cannot be put back and why, a sentence each
}

// ChangedSince returns the conflicts that are the user's own changes, which is all but the obstacles.
func (p Preview) ChangedSince() []string {
	return slices.DeleteFunc(slices.Clone(p.Conflicts), func(rel string) bool { return p.Obstacles[rel] != nil })
}

// ObstacleNotes has a sentence for each reason. They are among the Notes.
func (r *Restore) ObstacleNotes() (notes []string) {
	paths := map[string][]string{}
	for rel, why := range r.Obstacles {
		paths[why.Error()] = append(paths[why.Error()], rel)
	}
	for _, why := range slices.Sorted(maps.Keys(paths)) {
		notes = append(notes, fmt.Sprintf("Cannot %s %s (%s).", r.kind, firstFew(paths[why]), why))
	}
	return notes
}

// obstacleError is an ErrConflict in which the user has changed nothing.
type obstacleError struct{ reasons string }

func (e obstacleError) Error() string { return "nothing was changed. " + e.reasons }
func (obstacleError) Unwrap() error   { return ErrConflict }

func (r *Restore) conflictError() error {
	if changed := r.ChangedSince(); len(changed) > 0 {
		return fmt.Errorf("%w: %s", ErrConflict, firstFew(changed))
	}
	return obstacleError{strings.Join(r.ObstacleNotes(), " ")}
}
