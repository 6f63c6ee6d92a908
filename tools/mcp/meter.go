package mcp

import (
	"bytes"
	"errors"
	"fmt"
	"sync"
	"time"
)

const (
	maxMessage = 16 << 20
	lineCost   = 4 << 10 // what a line counts as beyond its bytes, for the work that it causes
)

var (
	errTooLong = fmt.Errorf("it sent a message of more than %d MB", maxMessage>>20)
	errFlood   = errors.New("it flooded rein with output and was stopped")
)

// rate is the most that a server may send in a period.
type rate struct {
	size   int
	period time.Duration
}

var defaultRate = rate{128 << 20, 10 * time.Second}

// meter watches how fast a server sends. The SDK bounds the size of one message, but not their number.
type meter struct {
	limit   rate
	flooded func(error)

	mu    sync.Mutex
	since time.Time
	used  int
}

func (m *meter) Write(data []byte) (int, error) {
	m.add(len(data) + lineCost*bytes.Count(data, []byte("\n")))
	return len(data), nil
}

func (m *meter) add(cost int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if time.Since(m.since) > m.limit.period {
		m.since, m.used = time.Now(), 0
	}
	if m.used += cost; m.used > m.limit.size {
		m.flooded(errFlood)
	}
}
