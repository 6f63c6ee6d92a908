//go:build unix

package e2e

import (
	"testing"

	"rein/internal/testkit/llmtest"
)

// afterTwoFiles is a finished turn in which a command, unasked, has changed a.txt and b.txt.
func afterTwoFiles(t *testing.T) desk {
	t.Helper()
	f := newFixture(t, llmtest.Calling("", llmtest.Run("seq 40 >a.txt; echo new >b.txt")), llmtest.Say("All done."), llmtest.Say("Noted."))
	f.write("a.txt", "old a\n")
	f.write("b.txt", "old b\n")
	d := f.sit(120, 40, "--approve", "all", "go")
	d.waitIdle("All done.")
	d.WaitFor("- old a", "… 35 more lines", "+ new")
	return d
}

func openLastChange(t *testing.T, hit func(desk)) {
	d := afterTwoFiles(t)
	hit(d)
	d.WaitFor("Changed by step 1", "+ 20")
}

func TestScreenOpensAChangeOnAClick(t *testing.T) {
	t.Parallel()
	openLastChange(t, func(d desk) { d.Click(d.Find("old a")) })
}
