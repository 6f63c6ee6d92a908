package agent

import (
	"sync"
	"time"
)

// workClock times a sub-agent, but stands still while it waits for the user.
type workClock struct {
	mu      sync.Mutex
	timer   *time.Timer
	left    time.Duration
	since   time.Time
	waiting int
}

func startClock(limit time.Duration, expired func()) *workClock {
	return &workClock{timer: time.AfterFunc(limit, expired), left: limit, since: time.Now()}
}

func (c *workClock) pause() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.waiting++; c.waiting == 1 {
		c.timer.Stop()
		c.left -= time.Since(c.since)
	}
}

func (c *workClock) resume() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.waiting--; c.waiting == 0 {
		c.since = time.Now()
		c.timer.Reset(c.left)
	}
}

// extend gives it more time, for a wait whose length is known.
func (c *workClock) extend(by time.Duration) {
	c.pause()
	defer c.resume()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.left += by
}

// wait waits for the user, or for another loop that does.
func (l *loop) wait(until func() error) error {
	if l.sub != nil {
		l.sub.clock.pause()
		defer l.sub.clock.resume()
	}
	return until()
}
