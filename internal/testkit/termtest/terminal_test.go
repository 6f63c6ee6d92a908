//go:build unix

package termtest

import (
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func script(text string) *exec.Cmd { return exec.Command("sh", "-c", text) }

// echoing sets the terminal up with a sequence, then shows what it reads with control characters spelt out.
func echoing(t *testing.T, scheme Scheme, setup string) *Terminal {
	term := scheme.Start(t, script(`stty raw -echo; printf '`+setup+`ready'; exec cat -uv`), 200, 5)
	term.WaitFor("ready")
	return term
}

func TestInputReachesTheProgram(t *testing.T) {
	term := echoing(t, Dark, `\033[?2004h\033[?1002h\033[?1006h\033[?1004h`)
	term.Press("y", "ctrl+c", "alt+b", "shift+tab", "up", "enter")
	term.Paste("text")
	term.Click(2, 3)
	term.Wheel(0, 0, -1)
	term.Blur()
	term.WaitFor("readyy^C^[b^[[Z^[[A^M^[[200~text^[[201~^[[<0;3;4M^[[<0;3;4m^[[<64;1;1M^[[O")
	if !term.RawMode() {
		t.Error("raw mode is not seen")
	}
}

func TestQueriesAreAnswered(t *testing.T) {
	echoing(t, Dark, `\033]11;?\007`).WaitFor("rgb:1616/1818/1d1d")
	echoing(t, Light, `\033]11;?\007`).WaitFor("rgb:fcfc/fcfc/fafa")
}

func TestAFrameIsShownOnlyWhenItIsWhole(t *testing.T) {
	echoing(t, Dark, `\033[?2026$p`).WaitFor("[?2026;2$y")
	term := Start(t, script(`printf 'old\033[?2026h top'; read x; printf 'bottom\033[?2026l'; read x`), 40, 5)
	term.WaitUntil(func(string) bool { return strings.Contains(term.Raw(), "top") })
	if screen := strings.TrimSpace(term.Screen()); screen != "old" {
		t.Errorf("half a frame is shown: %q", screen)
	}
	term.Press("enter")
	term.WaitFor("old top", "bottom")
}

func TestStateOfTheTerminal(t *testing.T) {
	term := Start(t, script(`printf '\033[?1049h\n中文 here'; read x; stty size; read x; printf '\033[?1049l\033[?25lbye'; exit 3`), 40, 10)
	if x, y := term.Find("here"); x != 5 || y != 1 {
		t.Errorf("found at %d,%d", x, y)
	}
	if x, y, visible := term.Cursor(); x != 9 || y != 1 || !visible || !term.AltScreen() {
		t.Errorf("cursor %d,%d visible %v, alternate screen %v", x, y, visible, term.AltScreen())
	}
	term.Resize(50, 12)
	term.Press("enter")
	term.WaitFor("12 50")
	term.Press("enter")
	term.WaitGone("here")
	if status := term.Wait(); status != 3 {
		t.Errorf("status %d", status)
	}
	if _, _, visible := term.Cursor(); visible || term.AltScreen() || term.RawMode() || !strings.HasSuffix(term.Raw(), "\x1b[?25lbye") {
		t.Errorf("wrong state after %q", term.Raw())
	}
}

// failing records a fatal failure in place of reporting it.
type failing struct {
	testing.TB
	message chan string
}

func (f failing) Fatalf(format string, args ...any) {
	f.message <- fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func TestAFailedWaitShowsTheScreen(t *testing.T) {
	f := failing{t, make(chan string)}
	go Start(f, script("echo last words; exit 2"), 40, 5).WaitFor("never")
	if message := <-f.message; !strings.Contains(message, "exit status 2") || !strings.Contains(message, "last words") {
		t.Errorf("message: %s", message)
	}
}
