package checkpoint

import (
	"cmp"
	"context"
	"sync"
	"time"

	"rein/internal/crash"
)

// warmDelay lets a run that ends at once skip the snapshot, and keeps the first request ahead of it.
const warmDelay = 30 * time.Millisecond

// warming is one background scan.
type warming struct {
	hurry, done chan struct{}
	urge        func() // closes hurry
	err         error
}

// Warm snapshots the workspace in the background, and prunes the store. Call it when a turn starts.
func (s *Store) Warm() { s.warming(true) }

// Warmed is closed when the latest snapshot has ended, and so its [Store.Gaps] are known.
func (s *Store) Warmed() <-chan struct{} { return s.warming(false).done }

// warming returns the latest background scan. It starts one if there has been none that worked, or if again is set.
func (s *Store) warming(again bool) *warming {
	s.warmMu.Lock()
	defer s.warmMu.Unlock()
	if w := s.warm; w != nil && (!closed(w.done) || !again && w.err == nil) {
		return w
	}
	w := &warming{hurry: make(chan struct{}), done: make(chan struct{})}
	w.urge, s.warm = sync.OnceFunc(func() { close(w.hurry) }), w
	go func() {
		defer crash.Guard()
		defer close(w.done)
		select {
		case <-time.After(warmDelay):
		case <-w.hurry:
		case <-s.ctx.Done():
		}
		w.err = s.snapshot(w.hurry)
	}()
	return w
}

// snapshot walks the whole workspace without holding up writes. Each turn has one, in case the watcher missed something.
func (s *Store) snapshot(hurry <-chan struct{}) error {
	var r *recorder
	err := s.use(func() error {
		if s.own.command() == nil {
			r, s.treeBusy = s.own, true
		}
		return nil
	})
	if r == nil {
		return err
	}
	if !r.off && r.tree.folders == nil {
		err = r.tree.load(s.ctx, r.slot+".index", s.blobs)
	}
	r.forgetTracked()
	if r.dirty["."] = true; err == nil {
		err = cmp.Or(r.sync(s.ctx, nil, hurry), r.tree.compact())
	}
	if err != nil {
		r.tree.close() // the next snapshot loads it again
	}
	s.enterAnyway()
	defer s.leave()
	if s.treeBusy = false; err == nil && len(r.steps) == 0 {
		if err := s.locked(s.prune); err != nil && s.ctx.Err() == nil {
			s.gaps.say("Old undo data could not be pruned: %v.", err)
		}
	}
	return err
}

// awaitSnapshot hurries the latest snapshot and waits for it.
func (s *Store) awaitSnapshot(ctx context.Context) error {
	w := s.warming(false)
	w.urge()
	select {
	case <-w.done:
		return w.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// enterWithTree is enter for a command, which needs the tree loaded and no snapshot at work on it.
func (s *Store) enterWithTree(ctx context.Context) error {
	for {
		if err := s.awaitSnapshot(ctx); err != nil {
			return err
		}
		if err := s.enter(ctx); err != nil {
			return err
		}
		if s.own != nil && !s.treeBusy && (s.own.off || s.own.tree.folders != nil) {
			return nil
		}
		s.leave()
		s.Warm()
	}
}
