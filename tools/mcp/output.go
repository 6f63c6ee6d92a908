package mcp

import (
	"slices"
	"strings"
	"sync"

	"rein/internal/safetext"
)

const (
	tailSize  = 2 << 10
	tailLines = 12
	// tailKept is more than is shown, so that a secret across the start of what is shown can still be masked.
	tailKept = 2 * tailSize
)

// tail keeps the last of what is written to it.
type tail struct {
	mu   sync.Mutex
	data []byte
}

func (t *tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, data[max(0, len(data)-tailKept):]...)
	t.data = slices.Delete(t.data, 0, max(0, len(t.data)-tailKept))
	return len(data), nil
}

// lastLines returns the end as masked plain text, with a line break and an indent before each line.
func (t *tail) lastLines(mask func(string) string) string {
	t.mu.Lock()
	text := mask(safetext.Clean(strings.ToValidUTF8(string(t.data), "")))
	t.mu.Unlock()
	text = safetext.Tail(text, tailSize)
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
	if len(lines) == 0 {
		return ""
	}
	return "\n  " + strings.Join(lines[max(0, len(lines)-tailLines):], "\n  ")
}
