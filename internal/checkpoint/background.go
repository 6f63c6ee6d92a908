package checkpoint

import (
	"context"
	"fmt"
	"time"

	"rein/internal/crash"
)

// scanDelay lets a run that ends at once skip the scan, and keeps the first request ahead of it.
const scanDelay = 30 * time.Millisecond

// StartScan scans the whole workspace in the background, and then prunes the store. Call it when a turn starts.
// The first scan takes the snapshot; later ones find what the watcher may have missed.
func (s *Store) StartScan() {
	s.scanDue.Store(true)
	s.background.Store(true)
	time.AfterFunc(scanDelay, s.scanIfDue)
}

// ScanDone is closed when this turn's scan has ended, and so its [Store.Warnings] are known.
func (s *Store) ScanDone() <-chan struct{} {
	done := make(chan struct{})
	go func() {
		defer close(done)
		s.scanIfDue()
	}()
	return done
}

// awaitScan gives this turn's scan every core, and waits for it. If ctx ends first, the scan goes on.
func (s *Store) awaitScan(ctx context.Context) error {
	s.background.Store(false)
	select {
	case <-s.ScanDone():
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// scanIfDue returns when no full scan is due or running. It drops errors: the next command scans again and reports them.
func (s *Store) scanIfDue() {
	defer crash.Guard()
	_ = s.withLock(s.ctx, s.scanMu, func() error {
		if s.scanDue.Swap(false) && s.scanAll() != nil {
			s.scanDue.Store(true)
		}
		return nil
	})
}

// scanAll walks without holding mu, so that writes need not wait for it. The caller holds scanMu.
func (s *Store) scanAll() error {
	defer s.background.Store(false)
	var idle *recorder
	err := s.withStore(s.ctx, func() error {
		if s.recorder.runningCommand() == nil { // otherwise that command has the snapshot
			idle = s.recorder
		}
		return nil
	})
	if idle == nil {
		return err
	}
	idle.snapshot.startTurn(s.ctx)
	if err := idle.refresh(s.ctx, nil); err != nil {
		return err
	}
	if err := idle.snapshot.compact(); err != nil {
		return err
	}
	return s.withLock(s.ctx, s.mu, func() error {
		if len(idle.steps) > 0 {
			return nil
		}
		if err := s.withFileLock(s.prune); err != nil && s.ctx.Err() == nil && s.warnings.isNew(err.Error()) {
			s.warnings.add(fmt.Sprintf("Old undo data could not be pruned: %v.", err))
		}
		return nil
	})
}
