package checkpoint

import (
	"slices"
	"time"

	"rein/internal/change"
)

// Cause says how the user brought a change about.
type Cause int

// The causes. A rewind counts as an undo.
const (
	ByUndo Cause = iota
	ByRedo
	ByRecover
)

// Restoration is what restores have done to one path, and the kind of the last of them.
type Restoration struct {
	change.Change
	Cause Cause
}

// Restored returns the net effect of the restores that any process has made since a time, sorted by path.
// It leaves out a conversation's own rewinds. It is cheap when there are none.
func (s *Store) Restored(since time.Time, conversation string) ([]Restoration, error) {
	records, err := s.journal.readWithoutSteps()
	restores := slices.DeleteFunc(replay(records).restores, func(r record) bool {
		return !r.Time.After(since) || r.Kind == kindRewind && r.Conversation == conversation
	})
	if err != nil || len(restores) == 0 {
		return nil, err
	}
	var all []change.Change
	causes := map[string]Cause{}
	err = s.withStore(s.ctx, func() error {
		for _, r := range restores {
			changes, err := s.journal.changes(r)
			if err != nil {
				return err
			}
			for _, c := range change.Net(change.Ordinary(changes)) {
				all, causes[c.Path] = append(all, c), r.cause()
			}
		}
		return nil
	})
	var restored []Restoration
	for _, c := range change.Net(all) {
		restored = append(restored, Restoration{c, causes[c.Path]})
	}
	return restored, err
}

func (r record) cause() Cause {
	switch r.Kind {
	case kindRedo:
		return ByRedo
	case kindRecover:
		return ByRecover
	}
	return ByUndo
}
