//go:build unix

package e2e

import (
	"flag"
	"os"
	"strings"
	"testing"

	"rein/app/demo"
)

// answer presses key on the review that shows all the texts, and waits until it has closed.
func (d desk) answer(key string, texts ...string) {
	d.t.Helper()
	d.WaitFor(append(texts, "y accept")...)
	d.Press(key)
	d.WaitUntil(func(screen string) bool {
		return !strings.Contains(screen, "y accept") || !strings.Contains(screen, texts[0])
	})
}

// startDemo plays the demo up to its first diff, and reports whether commands are rehearsed.
func startDemo(t *testing.T, width, height int) (d desk, sealed bool) {
	f := bareFixture(t)
	f.env = append(f.env, "TMPDIR="+f.dir)
	d = f.sit(width, height, "demo")
	d.WaitFor("recorded model", demo.Prompt)
	sealed = strings.Contains(d.WaitFor("plan mode · "), "plan mode · seal")
	d.Press("enter")
	d.answer("y", "Approve this plan", "Run the tests")
	d.WaitFor("hunk 1 of 2", "y accept")
	return d, sealed
}

func TestTheDemoNeedsNoKeyAndLeavesNothing(t *testing.T) {
	t.Parallel()
	for key, conclusion := range map[string]string{"y": "the tests pass", "n": "not proven"} {
		t.Run(key, func(t *testing.T) {
			t.Parallel()
			d, sealed := startDemo(t, 160, 40)
			d.answer(key, "hunk 1 of 2")
			d.answer("y", "hides what is done")
			if sealed { // the tests change nothing, so they need no key
				d.answer("y", "Keep what this command changed", "bash docs.sh", "+ Checks in test.sh: 2")
			} else {
				d.answer("y", "$ bash test.sh")
				d.answer("y", "$ bash docs.sh")
			}
			d.waitIdle(conclusion)
			d.WaitFor("+ Checks in test.sh: 2")
			d.enter("/quit")
			if status := d.Wait(); status != 0 {
				t.Errorf("exit status %d", status)
			}
			home, _ := os.ReadDir(d.home)
			if temporary, _ := os.ReadDir(d.dir); len(temporary) > 0 || len(home) > 1 {
				t.Errorf("it left %v and %v", temporary, home)
			}
		})
	}
}

var picture = flag.Bool("picture", false, "draw the README's picture again")

func TestPicture(t *testing.T) {
	if !*picture {
		t.Skip("only with -picture")
	}
	d, _ := startDemo(t, 132, 50)
	d.answer("y", "hunk 1 of 2")
	d.answer("y", "hides what is done")
	d.WaitFor("Keep what this command changed", "y accept")
	d.Press("j", "space")
	d.WaitFor("dropped")
	d.PNG("../../docs/review.png")
}
