//go:build unix

package e2e

import (
	"strings"
	"testing"

	"rein/internal/testkit/llmtest"
)

func threeFiles(t *testing.T) *fixture {
	writes := llmtest.Calling("", llmtest.Write("a.txt", "a\n"), llmtest.Write("b.txt", "b\n"), llmtest.Write("c.txt", "c\n"))
	return newFixture(t, writes, llmtest.Say("All done."))
}

func inChangeSet(t *testing.T) desk { return threeFiles(t).reviewing(120, 40) }

func TestScreenEditsOneFileOfAChangeSet(t *testing.T) {
	t.Parallel()
	d := threeFiles(t).useEditor(`echo mine > "$1"`).reviewing(120, 40)
	d.Press("]")
	d.WaitFor("file 2 of 3")
	d.Press("e")
	d.WaitFor("edited by you", "+ mine", "y accept")
	d.Press("y")
	d.waitIdle("All done.")
	d.WaitUntil(func(screen string) bool { return strings.Count(screen, "approved") == 3 })
	d.expect("a.txt", "a\n")
	d.expect("b.txt", "mine\n")
	d.expect("c.txt", "c\n")
}

func TestScreenAcceptsNothingInAWindowTooSmallToShowIt(t *testing.T) {
	t.Parallel()
	d := twoHunks(t).reviewing(80, 24)
	d.Resize(20, 6)
	d.WaitFor("Window too small", "n reject")
	d.Press("y")
	d.WaitFor("Window too small: …")
	d.Resize(80, 24)
	d.WaitFor("top change")
	d.expect("list.txt", listBefore)
	d.Press("n")
	d.waitIdle("list.txt · rejected")
}

func TestScreenDiffShowsAMoveAsARename(t *testing.T) {
	t.Parallel()
	f := newFixture(t, llmtest.Calling("", llmtest.Run("mv old.txt 新.txt; mv list.txt rows.txt; echo last >> rows.txt")), llmtest.Say("All done."))
	f.write("old.txt", "text\n")
	f.write("list.txt", listBefore)
	d := f.sit(100, 30, "--approve", "all", "go")
	d.waitIdle("All done.")
	d.enter("/diff")
	d.WaitFor("conversation: 2 files", "rows.txt  renamed from list.txt · +1 −0", "新.txt    renamed from old.txt", "+ last")
}
