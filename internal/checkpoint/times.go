package checkpoint

import (
	"context"
	"os"
	"path"
	"slices"
	"time"

	"rein/internal/change"
)

// Touch changes a file's time of modification and nothing else. Build tools go by that time, so undo takes it back.
type Touch struct {
	Path   change.Name `json:"path"`
	Before time.Time   `json:"before"`
	After  time.Time   `json:"after"`
}

// Touch records the new times as a step, and gives them to the files.
func (s *Store) Touch(ctx context.Context, mark Mark, touches []Touch) error {
	return s.asStep(ctx, func() (_ []change.Change, err error) {
		step := record{Kind: kindStep, Mark: mark, Write: true}
		if step.Times, err = putList(s.blobs, touches); err == nil {
			err = s.journal.write(step)
		}
		if err == nil {
			s.setTimes(touches)
		}
		return nil, err
	})
}

// setTimes carries out the touches, and returns the paths whose time it has set.
func (s *Store) setTimes(touches []Touch) []string {
	return s.eachStillAtBefore(touches, func(name string, after time.Time) bool { return os.Chtimes(name, time.Time{}, after) == nil }) // only its owner may
}

// eachStillAtBefore calls do for each file that still has its touch's Before time, and returns the paths for which do succeeded.
func (s *Store) eachStillAtBefore(touches []Touch, do func(name string, after time.Time) bool) (paths []string) {
	isFolder := s.workspace.realFolders()
	for _, touch := range touches {
		rel := string(touch.Path)
		name := s.workspace.abs(rel)
		info, err := os.Lstat(name)
		isAtBefore := err == nil && info.Mode().IsRegular() && info.ModTime().Equal(touch.Before) && isFolder(path.Dir(rel))
		if isAtBefore && do(name, touch.After) {
			paths = append(paths, rel)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

// reversedTouches returns what takes back the touches of some records, newest first.
func (j journal) reversedTouches(records ...record) (reversed []Touch, err error) {
	for _, r := range records {
		touches, err := readList[Touch](j.blobs, r.Times)
		if err != nil {
			return nil, err
		}
		for _, touch := range touches {
			reversed = append(reversed, Touch{touch.Path, touch.After, touch.Before})
		}
	}
	slices.Reverse(reversed)
	return reversed, nil
}
