package mcp

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"rein/internal/safetext"
)

const (
	maxMessage = 16 << 20
	lineCost   = 4 << 10 // what a line counts as beyond its bytes, for the work that it causes
	tailSize   = 2 << 10
	tailLines  = 12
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

// meter watches how fast a server sends.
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

// tail keeps the last of what is written to it.
type tail struct {
	mu   sync.Mutex
	data []byte
}

func (t *tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, data[max(0, len(data)-tailSize):]...)
	t.data = slices.Delete(t.data, 0, max(0, len(t.data)-tailSize))
	return len(data), nil
}

// lastLines returns the end as indented plain text.
func (t *tail) lastLines() string {
	t.mu.Lock()
	text := safetext.Clean(strings.ToValidUTF8(string(t.data), ""))
	t.mu.Unlock()
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
	if len(lines) == 0 {
		return ""
	}
	return "  " + strings.Join(lines[max(0, len(lines)-tailLines):], "\n  ")
}
