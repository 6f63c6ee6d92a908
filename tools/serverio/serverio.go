// Package serverio has what MCP servers and language servers share: how the program is started,
// how fast it may send, and the end of what it printed, which explains a failure.
package serverio

import (
	"bytes"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"rein/internal/safetext"
)

// Command returns a program that starts in dir, with its own variables on top of env. A nil env means rein's.
func Command(name string, args []string, dir string, env []string, own map[string]string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = dir, env
	cmd.Env = cmd.Environ()
	for variable, value := range own {
		cmd.Env = append(cmd.Env, variable+"="+value)
	}
	return cmd
}

// Rate is the most that a server may send in a period.
type Rate struct {
	Bytes    int
	Period   time.Duration
	LineCost int // what a line counts as beyond its bytes, for the work that it causes
}

// Meter counts what is written to it, and calls Flooded when that passes the limit.
type Meter struct {
	Limit   Rate
	Flooded func()

	mu    sync.Mutex
	since time.Time
	used  int
}

func (m *Meter) Write(data []byte) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if time.Since(m.since) > m.Limit.Period {
		m.since, m.used = time.Now(), 0
	}
	if m.used += len(data) + m.Limit.LineCost*bytes.Count(data, []byte("\n")); m.used > m.Limit.Bytes {
		m.Flooded()
	}
	return len(data), nil
}

// Reset forgets what was counted.
func (m *Meter) Reset() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.used = 0
}

const tailSize = 8 << 10

// Tail keeps the last of what is written to it.
type Tail struct {
	mu   sync.Mutex
	data []byte
	cut  bool // something came before data
}

func (t *Tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.cut = t.cut || len(t.data)+len(data) > tailSize
	t.data = append(t.data, data[max(0, len(data)-tailSize):]...)
	t.data = slices.Delete(t.data, 0, max(0, len(t.data)-tailSize))
	return len(data), nil
}

// Lines returns the whole lines that are kept and not blank, plain and masked.
// Control codes go before the masking, since one could split a secret.
func (t *Tail) Lines(mask func(string) string) []string {
	t.mu.Lock()
	text := string(t.data)
	if t.cut { // half a secret could not be masked
		_, text, _ = strings.Cut(text, "\n")
	}
	t.mu.Unlock()
	lines := strings.Split(mask(safetext.Clean(strings.ToValidUTF8(text, ""))), "\n")
	return slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" })
}
