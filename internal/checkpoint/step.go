package checkpoint

import (
	"context"
	"fmt"
	"slices"
	"time"

	"rein/internal/change"
)

// Mark says which step of which conversation changes files.
type Mark struct {
	Conversation string `json:"conversation,omitempty"`
	Turn         int    `json:"turn,omitempty"`
	Step         int    `json:"step,omitempty"`
}

// turn returns the mark that all steps of m's turn share.
func (m Mark) turn() Mark { return Mark{Conversation: m.Conversation, Turn: m.Turn} }

// Step is an open checkpoint. Its exported fields are stored, so that the next run can end it after a kill.
type Step struct {
	Mark
	Command bool            `json:"command,omitempty"` // scans find its changes; false where commands are not covered
	Targets []change.Change `json:"held,omitempty"`    // only in format 1: a write's path and the folders that it lacked
	Job     jobPhase        `json:"job,omitempty"`     // set if this step follows a background job

	store         *Store
	onlyReads     bool
	removal       bool // see BeginRemoval
	stopHeartbeat context.CancelFunc
	interruptedAt time.Time       // when it was last known to be running, if a kill or an error kept it from ending
	changes       []change.Change // recorded so far
}

// Begin opens a step in which anything may change. It waits for the snapshot. After an error the step must not run.
func (s *Store) Begin(ctx context.Context, mark Mark) (*Step, error) {
	return s.begin(ctx, &Step{Mark: mark, store: s})
}

func (s *Store) begin(ctx context.Context, step *Step) (*Step, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.ctx, cancel)()

	if err := s.beginCommand(ctx, step); err != nil {
		return nil, noCheckpoint(err)
	}
	return step, nil
}

func noCheckpoint(err error) error { return fmt.Errorf("cannot save a checkpoint for undo: %w", err) }

func (s *Store) beginCommand(ctx context.Context, step *Step) error {
	if err := s.awaitScan(ctx); err != nil {
		return err
	}
	return s.withLock(ctx, s.scanMu, func() error {
		return s.withStore(ctx, func() error { return s.recorder.beginCommand(ctx, step) })
	})
}

// ExpectNoChange says that the command only reads. If no change is found, undo then passes over it.
func (st *Step) ExpectNoChange() { st.onlyReads = true }

// End closes the step and returns what it changed, sorted by path. If it fails, the store's next use tries again.
func (st *Step) End() ([]change.Change, error) {
	defer st.stopHeartbeat()
	s := st.store
	err := s.withLock(s.ctx, s.mu, func() error {
		if !slices.Contains(s.recorder.steps, st) {
			return nil
		}
		err := s.recorder.end(s.ctx, st)
		if err != nil {
			st.interruptedAt = time.Now()
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot record this step's changes for undo yet: %w", err)
	}
	return change.Net(st.changes), nil
}

func (st *Step) interrupted() bool { return !st.interruptedAt.IsZero() }
