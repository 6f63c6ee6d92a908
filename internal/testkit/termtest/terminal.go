// Package termtest runs a program in a real pseudo-terminal, so that a test can press its keys,
// read its screen and draw it as a picture.
package termtest

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"

	"rein/internal/testkit/termtest/picture"
)

// patience is how long a wait lasts before it fails the test. It is generous, for loaded machines.
const patience = 30 * time.Second

// Terminal is a program and the terminal that it runs in. Columns and rows count from 0.
type Terminal struct {
	t       testing.TB
	cmd     *exec.Cmd
	pty     *os.File
	exited  chan struct{} // the process has ended
	drained chan struct{} // all its output is on the screen

	mu       sync.Mutex
	emulator *vt.Emulator
	raw      []byte
	changed  chan struct{} // closed and replaced at each piece of output
}

// Start runs cmd in a dark terminal of the given size, and ends it with the test.
// cmd.Env should set TERM, such as xterm-256color. Streams that cmd already has are left as they are.
func Start(t testing.TB, cmd *exec.Cmd, width, height int) *Terminal {
	t.Helper()
	return Dark.Start(t, cmd, width, height)
}

// Start runs cmd in a terminal with these colours.
func (s Scheme) Start(t testing.TB, cmd *exec.Cmd, width, height int) *Terminal {
	t.Helper()
	emulator := s.emulator(width, height) // first, so that a benchmark does not count it as the program's start
	file, err := pty.StartWithSize(cmd, size(width, height))
	if err != nil {
		t.Fatalf("cannot start %s in a terminal: %v", cmd.Path, err)
	}
	term := &Terminal{
		t: t, cmd: cmd, pty: file, emulator: emulator,
		exited: make(chan struct{}), drained: make(chan struct{}), changed: make(chan struct{}),
	}
	go term.forwardInput()
	go term.showOutput()
	go func() {
		_ = cmd.Wait() // Wait reports the status
		close(term.exited)
	}()
	t.Cleanup(term.Close)
	return term
}

func size(width, height int) *pty.Winsize {
	return &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}
}

// forwardInput passes keys and the answers to queries to the program. The queue between
// keeps the screen going while the program is too busy drawing to read.
func (term *Terminal) forwardInput() {
	queue := make(chan string, 4096)
	defer close(queue)
	go func() {
		for input := range queue {
			_, _ = term.pty.WriteString(input) // fails once the program has ended
		}
	}()
	buffer := make([]byte, 32<<10)
	for {
		n, err := term.emulator.Read(buffer)
		if err != nil {
			return
		}
		queue <- string(buffer[:n])
	}
}

func (term *Terminal) showOutput() {
	defer close(term.drained)
	buffer := make([]byte, 64<<10)
	for shown := 0; ; {
		n, err := term.pty.Read(buffer)
		if err != nil {
			return
		}
		term.mu.Lock()
		term.raw = append(term.raw, buffer[:n]...)
		whole := wholeFrames(term.raw, shown)
		_, _ = term.emulator.Write(term.raw[shown:whole])
		shown = whole
		close(term.changed)
		term.changed = make(chan struct{})
		term.mu.Unlock()
	}
}

// wholeFrames returns how much of the output may be shown. As in a terminal with synchronized output, a frame
// that has begun waits for its end: a test must not see the top of one frame with the bottom of the last.
func wholeFrames(output []byte, shown int) int {
	from := max(shown-len(ansi.SetModeSynchronizedOutput), 0) // a read may have ended inside the mark
	begin := bytes.LastIndex(output[from:], []byte(ansi.SetModeSynchronizedOutput))
	if begin < 0 || bytes.Contains(output[from+begin:], []byte(ansi.ResetModeSynchronizedOutput)) {
		return len(output)
	}
	return max(from+begin, shown)
}

// Close kills the program, and only it, if it still runs. A benchmark calls it after each round.
func (term *Terminal) Close() {
	_ = term.cmd.Process.Kill()
	<-term.exited
	// The emulator's own Close races with its Read; closing the pipe does not.
	_ = term.emulator.InputPipe().(io.Closer).Close()
	_ = term.pty.Close()
}

// Resize changes the terminal's size and tells the program.
func (term *Terminal) Resize(width, height int) {
	term.t.Helper()
	term.mu.Lock()
	defer term.mu.Unlock()
	term.emulator.Resize(width, height)
	if err := pty.Setsize(term.pty, size(width, height)); err != nil {
		term.t.Fatalf("cannot resize the terminal: %v", err)
	}
}

// Screen returns the text on the screen: a line for each row, without trailing spaces.
func (term *Terminal) Screen() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.emulator.String()
}

// PNG draws the screen into a file.
func (term *Terminal) PNG(path string) {
	term.t.Helper()
	term.settle()
	term.mu.Lock()
	defer term.mu.Unlock()
	if err := picture.Save(term.emulator, path); err != nil {
		term.t.Fatalf("cannot draw %s: %v", path, err)
	}
}

// Raw returns every byte that the program has written.
func (term *Terminal) Raw() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return string(term.raw)
}

// Cursor returns where the cursor is and whether it shows.
func (term *Terminal) Cursor() (x, y int, visible bool) {
	term.mu.Lock()
	defer term.mu.Unlock()
	at := term.emulator.CursorPosition()
	return at.X, at.Y, !term.emulator.CursorHidden()
}

// AltScreen reports whether the alternate screen is on.
func (term *Terminal) AltScreen() bool {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.emulator.IsAltScreen()
}

// RawMode reports whether the terminal's line editing or echo is off. It works after the program has ended too.
func (term *Terminal) RawMode() bool {
	term.t.Helper()
	raw, err := isRaw(term.pty)
	if err != nil {
		term.t.Fatalf("cannot read the terminal's mode: %v", err)
	}
	return raw
}

// Find waits for text and returns the cell where it first starts.
func (term *Terminal) Find(text string) (x, y int) {
	term.t.Helper()
	before, _, _ := strings.Cut(term.WaitFor(text), text)
	return ansi.StringWidth(before[strings.LastIndexByte(before, '\n')+1:]), strings.Count(before, "\n")
}
