package checkpoint

import (
	"context"
	"fmt"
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
	Held    []Change `json:"held,omitempty"`    // a write's path and the folders that it lacks, as they were

	store   *Store
	stop    context.CancelFunc // ends the heartbeat
	cut     time.Time          // when it was last known to be running, if it could not end then
	changes []Change
}

// Begin opens a step. With a path, which is absolute and real, a file tool is about to write just that.
// With "", anything may change, and Begin waits for the snapshot. After an error the step must not run.
func (s *Store) Begin(ctx context.Context, mark Mark, path string) (*Step, error) {
	if path != "" {
		rel, err := filepath.Rel(s.root, path)
		if err != nil || !filepath.IsLocal(rel) {
			return nil, fmt.Errorf("cannot save %s for undo: it is outside the workspace", path)
		}
		path = filepath.ToSlash(rel)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.ctx, cancel)()

	step := &Step{Mark: mark, store: s}
	if err := s.begin(ctx, step, path); err != nil {
		return nil, fmt.Errorf("cannot save a checkpoint for undo: %w", err)
	}
	return step, nil
}

func (s *Store) begin(ctx context.Context, step *Step, path string) error {
	enter := s.enter
	if path == "" {
		enter = s.enterWithTree
	}
	if err := enter(ctx); err != nil {
		return err
	}
	defer s.leave()
	if err := s.ready(ctx); err != nil {
		return err
	}
	if err := s.own.begin(ctx, step, path); err != nil {
		return err
	}
	step.stop = s.beat(s.own.open.Name())
	return nil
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
