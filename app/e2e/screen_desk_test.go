//go:build unix

package e2e

import (
	"encoding/base64"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"rein/internal/testkit/llmtest"
	"rein/internal/testkit/termtest"
)

// desk is a user in front of the screen.
type desk struct {
	*fixture
	*termtest.Terminal
}

const emptyComposer = "› Ask for a change"

func (f *fixture) sit(width, height int, args ...string) desk {
	f.t.Helper()
	d := desk{f, f.open(width, height, args...)}
	d.WaitFor(" rein ")
	return d
}

func sitDown(t testing.TB, script ...llmtest.Reply) desk {
	t.Helper()
	return newFixture(t, script...).sit(120, 30)
}

// enter types a line and sends it once it is on the screen.
func (d desk) enter(text string) {
	d.t.Helper()
	d.Type(text)
	d.WaitFor("› " + text)
	d.Press("enter")
	d.WaitGone("› " + text)
}

// say sends a message and waits for the end of the turn that shows the answer.
func (d desk) say(text, answer string) {
	d.t.Helper()
	d.enter(text)
	d.waitIdle(answer)
}

func (d desk) waitIdle(text string) {
	d.t.Helper()
	d.WaitFor(text, emptyComposer)
}

func (d desk) waitCopied(text string) {
	d.t.Helper()
	d.WaitUntil(func(string) bool {
		_, rest, _ := strings.Cut(d.Raw(), "\x1b]52;c;")
		encoded, _, _ := strings.Cut(rest, "\a")
		copied, _ := base64.StdEncoding.DecodeString(encoded)
		return strings.Contains(string(copied), text)
	})
}

// waitSelected waits until the selected row of the steps pane or of a list holds the text.
func (d desk) waitSelected(text string) {
	d.t.Helper()
	d.WaitUntil(func(screen string) bool {
		for line := range strings.Lines(screen) {
			if at := strings.IndexAny(line, "▌▸"); at >= 0 && strings.Contains(line[at:], text) {
				return true
			}
		}
		return false
	})
}

// useEditor makes a shell script the editor; the file is its $1.
func (f *fixture) useEditor(script string) *fixture {
	f.write("../editor.sh", script)
	f.env = append(f.env, "EDITOR=sh "+filepath.Join(f.home, "editor.sh"))
	return f
}

func numberedRows(format string, count int) string {
	var text strings.Builder
	for n := 1; n <= count; n++ {
		fmt.Fprintf(&text, format+"\n", n)
	}
	return text.String()
}

var (
	listBefore = numberedRows("row %02d", 40)
	listAfter  = strings.NewReplacer("row 02", "top change", "row 38", "end change").Replace(listBefore)
)

// twoHunks is a model that proposes to change list.txt in two places.
func twoHunks(t testing.TB) *fixture {
	write := llmtest.Calling("Two rows are out of date.", llmtest.Write("list.txt", listAfter))
	f := newFixture(t, llmtest.Calling("", llmtest.Read("list.txt")), write, llmtest.Say("All done."))
	f.write("list.txt", listBefore)
	return f
}

// reviewing starts a turn and waits until its review takes keys.
func (f *fixture) reviewing(width, height int) desk {
	f.t.Helper()
	d := f.sit(width, height, "go")
	d.WaitFor("y accept")
	return d
}

// amongSteps is a finished turn of two reads and an answer, with the keyboard on the last step.
func amongSteps(t testing.TB) desk {
	t.Helper()
	f := newFixture(t, llmtest.Calling("", llmtest.Read("long.txt")), llmtest.Calling("", llmtest.Read("b.txt")), llmtest.Say("All done."))
	f.write("long.txt", numberedRows("row %02d", 90))
	f.write("b.txt", "a needle\n")
	d := f.sit(120, 30, "go")
	d.waitIdle("All done.")
	d.Press("tab")
	d.WaitFor("Steps 3 of 3")
	return d
}
