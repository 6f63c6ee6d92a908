package checkpoint

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// Mark says which step of which conversation changes files.
type Mark struct {
	Conversation string `json:"conversation,omitempty"`
	Turn         int    `json:"turn,omitempty"`
	Step         int    `json:"step,omitempty"`
}

// Step is an open checkpoint. Its exported fields are what the next run needs to finish it after a kill.
type Step struct {
	Mark
	Command bool     `json:"command,omitempty"` // anything may change
	Held    []Change `json:"held,omitempty"`    // a write's paths, as they were

	store   *Store
	stop    context.CancelFunc // ends the heartbeat
	cut     time.Time          // when it was last known to be running, if it could not end then
	changes []Change
}

// Begin opens a step. With paths, which are absolute and real, a file tool is about to write just those.
// Without, anything may change, and Begin waits for the first snapshot. After an error the step must not run.
func (s *Store) Begin(ctx context.Context, mark Mark, paths ...string) (*Step, error) {
	var inside []string
	for _, path := range paths {
		rel, err := filepath.Rel(s.root, path)
		if err != nil || !filepath.IsLocal(rel) {
			return nil, fmt.Errorf("cannot save %s for undo: it is outside the workspace", path)
		}
		inside = append(inside, filepath.ToSlash(rel))
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.ctx, cancel)()

	step := &Step{Mark: mark, store: s}
	err := s.use(ctx, len(paths) == 0, func() error {
		if err := s.own.begin(ctx, step, inside); err != nil {
			return err
		}
		step.stop = s.beat(s.own.open.Name())
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("cannot save a checkpoint for undo: %w", err)
	}
	return step, nil
}

// beat keeps touching a file, so that its time tells when this process died.
func (s *Store) beat(name string) (stop context.CancelFunc) {
	ctx, stop := context.WithCancel(s.ctx)
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case now := <-time.After(heartbeat):
				_ = os.Chtimes(name, now, now) // a missed beat only makes undo more careful
			}
		}
	}()
	return stop
}

// End closes the step and returns what it changed, sorted by path. If it fails, the store's next use tries again.
func (st *Step) End() ([]Change, error) {
	defer st.stop()
	s := st.store
	err := s.enter(s.ctx)
	if err == nil {
		defer s.leave()
		if slices.Contains(s.own.steps, st) {
			err = s.own.finish(s.ctx, st)
		}
		if err != nil {
			st.cut = time.Now()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot record this step's changes for undo yet: %w", err)
	}
	return Net(st.changes), nil
}

func (st *Step) holds(path string) bool {
	return slices.ContainsFunc(st.Held, func(c Change) bool { return c.Path == path })
}
