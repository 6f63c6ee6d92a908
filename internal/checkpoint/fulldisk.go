package checkpoint

import (
	"context"
	"fmt"
	"slices"
)

// BeginRemoval is Begin for a command that only removes files, which a full disk must not stop. Files that there is no
// room to copy are left uncovered. Where not even the records fit, it fails as Begin does.
func (s *Store) BeginRemoval(ctx context.Context, mark Mark) (*Step, error) {
	return s.begin(ctx, &Step{Mark: mark, store: s, removal: true})
}

// save stores an updated file. On a full disk a scan before an ordinary command fails, so that the command does not run.
// Any other goes on without the file: what a command has already done must be recorded, or it could not be undone.
func (s *scan) save(u update) error {
	if !u.now.unsaved() {
		return nil
	}
	duringStep := s.mode == scanDuringStep || s.mode == scanOverLimit
	if duringStep && s.isStillUncovered(u) {
		return nil
	}
	err := s.workspace.save(s.ctx, u.path, u.now)
	if !s.workspace.blobs.reserve.releaseIf(err) || !duringStep && !s.snapshot.beforeRemoval {
		return err
	}
	s.workspace.leaveUnsaved(u.path, u.now)
	s.note(&s.unsaved, u.path)
	s.note(&s.revisit, u.path)
	return nil
}

// isStillUncovered leaves a file as it was if the step has not changed it. To save it now would look like a change.
func (s *scan) isStillUncovered(u update) bool {
	if !u.old.version().Uncovered {
		return false
	}
	now := *u.now
	if s.workspace.leaveUnsaved(u.path, &now); !now.Same(u.old.Version) {
		return false
	}
	*u.now = now
	s.note(&s.revisit, u.path)
	return true
}

func (w *warnings) addUnsaved(paths []string) {
	paths = slices.DeleteFunc(slices.Clone(paths), func(rel string) bool { return !w.isNew("unsaved " + rel) })
	if len(paths) > 0 {
		w.add(fmt.Sprintf("The disk is too full for a copy of %s, so undo does not cover what commands do to it.", firstFew(paths)))
	}
}
