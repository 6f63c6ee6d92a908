//go:build unix

package ui

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"rein/agent"
	"rein/internal/crash"
	"rein/internal/testkit/termtest"
)

// brittle panics on Esc, on Shift+Tab and on a message.
type brittle struct {
	idle
	events chan []agent.Event
}

func (b brittle) Events() <-chan []agent.Event { return b.events }
func (brittle) Branch() string                 { return "" }
func (brittle) JobsChanged() <-chan struct{}   { return nil }
func (brittle) Interrupt() []agent.Prompt      { panic("in Update") }
func (brittle) SetPlanning(bool)               { panic("in a command") }

func (brittle) Send(agent.Prompt) {
	go func() {
		defer crash.Guard()
		panic("in the background")
	}()
}

func TestPanicRestoresTheTerminal(t *testing.T) {
	const child = "REIN_TEST_SCREEN"
	if os.Getenv(child) != "" {
		b := brittle{events: make(chan []agent.Event, 1)}
		b.events <- []agent.Event{{Kind: agent.Loaded}}
		t.Fatal(Run(t.Context(), Options{Agent: b, Host: b, Suggestion: "go"}))
	}
	for key, cause := range map[string]string{"esc": "in Update", "shift+tab": "in a command", "enter": "in the background"} {
		cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = []string{child + "=1", "TERM=xterm-256color"}
		terminal := termtest.Start(t, cmd, 120, 100)
		terminal.WaitFor("? help")
		terminal.Press(key)
		terminal.Wait()
		if _, _, cursor := terminal.Cursor(); terminal.AltScreen() || terminal.RawMode() || !cursor || !strings.Contains(terminal.Raw(), cause) {
			t.Errorf("after %s the terminal was left as:\n%s", key, terminal.Screen())
		}
	}
}
