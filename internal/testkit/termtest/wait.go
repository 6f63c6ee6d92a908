package termtest

import (
	"fmt"
	"strings"
	"time"
)

// WaitFor waits until all the texts are on the screen together, and returns that screen.
func (term *Terminal) WaitFor(texts ...string) string {
	term.t.Helper()
	return term.wait(fmt.Sprintf("%q", texts), func(screen string) bool {
		for _, text := range texts {
			if !strings.Contains(screen, text) {
				return false
			}
		}
		return true
	})
}

// WaitGone waits until text is not on the screen, and returns that screen.
func (term *Terminal) WaitGone(text string) string {
	term.t.Helper()
	return term.wait(fmt.Sprintf("%q to go", text), func(screen string) bool { return !strings.Contains(screen, text) })
}

// WaitUntil waits until done is true, and returns that screen.
// done may look at anything else too, such as a file or the cursor.
func (term *Terminal) WaitUntil(done func(screen string) bool) string {
	term.t.Helper()
	return term.wait("the condition", done)
}

func (term *Terminal) wait(what string, done func(screen string) bool) string {
	term.t.Helper()
	deadline := time.After(patience)
	poll := time.NewTicker(10 * time.Millisecond)
	defer poll.Stop()
	for {
		over := closed(term.exited) && closed(term.drained)
		changed := term.nextOutput()
		screen := term.Screen()
		if done(screen) {
			return screen
		}
		if over {
			term.fail("the program ended (%s) while waiting for %s", term.cmd.ProcessState, what)
		}
		select {
		case <-changed:
		case <-poll.C:
		case <-deadline:
			term.fail("waited %s for %s", patience, what)
		}
	}
}

// Wait waits for the program to end and returns its exit status, or -1 if a signal killed it.
func (term *Terminal) Wait() int {
	term.t.Helper()
	select {
	case <-term.exited:
	case <-time.After(patience):
		term.fail("waited %s for the program to end", patience)
	}
	select {
	case <-term.drained:
	case <-time.After(2 * time.Second): // something that it started still holds the terminal
	}
	return term.cmd.ProcessState.ExitCode()
}

// settle waits for a pause in the output, so that a picture does not show half a frame.
func (term *Terminal) settle() {
	limit := time.After(2 * time.Second)
	for {
		select {
		case <-term.nextOutput():
		case <-time.After(50 * time.Millisecond):
			return
		case <-limit:
			return
		}
	}
}

func (term *Terminal) nextOutput() <-chan struct{} {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.changed
}

func (term *Terminal) fail(format string, args ...any) {
	term.t.Helper()
	term.t.Fatalf("%s; the screen:\n%s", fmt.Sprintf(format, args...), term.Screen())
}

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
