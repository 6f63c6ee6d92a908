package secret

import (
	"context"
	"time"

	"rein/internal/crash"
)

// task is one piece of work in the background.
type task struct {
	started, ended time.Time
	done           chan struct{}
}

func startTask(work func()) *task {
	t := &task{started: time.Now(), done: make(chan struct{})}
	go func() {
		defer crash.Guard()
		work()
		t.ended = time.Now()
		close(t.done)
	}()
	return t
}

func (t *task) finished() bool {
	select {
	case <-t.done:
		return true
	default:
		return false
	}
}

// rested reports whether the task has been over for factor times as long as it took, so that repeating it stays cheap.
func (t *task) rested(factor time.Duration) bool {
	return t.finished() && time.Since(t.ended) > factor*t.ended.Sub(t.started)
}

// wait reports whether the task was done before ctx ended.
func (t *task) wait(ctx context.Context) bool {
	select {
	case <-t.done:
	case <-ctx.Done():
	}
	return t.finished()
}

// waitBriefly gives up once the task has run for longer than [patience].
func (t *task) waitBriefly(ctx context.Context) {
	ctx, cancel := context.WithDeadline(ctx, t.started.Add(patience))
	defer cancel()
	t.wait(ctx)
}
