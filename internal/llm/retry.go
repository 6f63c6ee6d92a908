package llm

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"time"
)

const (
	maxRetries = 6
	// LongWait is the longest pause that a server may ask for, unless the request is [Request.Watched].
	LongWait = 5 * time.Minute
	// maxLimitWait has room for a weekly limit.
	maxLimitWait = 8 * 24 * time.Hour
)

// patience is the most retries, and the longest pause before one, that a caller puts up with.
type patience struct {
	retries int
	wait    time.Duration
}

var (
	patient = patience{retries: maxRetries, wait: LongWait}
	watched = patience{retries: maxRetries, wait: maxLimitWait}
	hurried = patience{retries: 1, wait: 2 * time.Second} // someone is waiting who can try again
)

// persist repeats an attempt while its faults may pass, and adapts the dialect to those that will not.
// A change of dialect is kept and announced only once it has worked.
func (c *Client) persist(ctx context.Context, request Request, emit func(Delta), limit patience, attempt func(dialect) error) error {
	d := c.known()
	var notices []string // one for each change, and empty for one that needs none
	var wrongPath *Error // at the URL that the user gave
	retries := 0
	for err := attempt(d); err != nil; err = attempt(d) {
		fault, ok := errors.AsType[*Error](err)
		if ctx.Err() != nil || !ok {
			return cmp.Or(ctx.Err(), err)
		}
		if notice, adapted := d.adapt(fault, request); adapted {
			notices = append(notices, notice)
			if fault.wrongPath {
				wrongPath = fault
			}
			if fault.midStream {
				emit(Delta{Kind: RetryDelta, Text: fault.summary(), Spent: fault.spent})
			}
			continue
		}
		if fault.wrongPath {
			return cmp.Or(wrongPath, fault)
		}
		wait := cmp.Or(fault.wait, c.backoff<<retries+rand.N(c.backoff/4))
		if retries >= min(fault.retries, limit.retries) || wait > limit.wait {
			return fault
		}
		if retries++; wait > LongWait {
			retries = 0 // the limit has started afresh
		}
		emit(Delta{Kind: RetryDelta, Text: fault.summary(), Wait: wait, Spent: fault.spent})
		if err := sleep(ctx, wait); err != nil {
			return err
		}
	}
	if len(notices) > 0 {
		d.reminder = nil
		c.learn(d)
	}
	for _, notice := range notices {
		if notice != "" {
			emit(Delta{Kind: NoticeDelta, Text: notice})
		}
	}
	return nil
}

// sleep looks at the wall clock now and then, since a timer stands still while a laptop is closed.
func sleep(ctx context.Context, wait time.Duration) error {
	for end := time.Now().Round(0).Add(wait); wait > 0; wait = min(time.Until(end), wait) {
		nap := min(wait, 10*time.Second)
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(nap):
			wait -= nap
		}
	}
	return nil
}
