//go:build unix

package e2e

import (
	"strings"
	"testing"

	"rein/internal/testkit"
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

func takeBackOneFile(t *testing.T, hit func(desk)) {
	d := afterTwoFiles(t)
	d.Press("ctrl+o")
	d.WaitFor("u take back")
	hit(d)
	d.waitSelected("All 2 files")
	d.Type("a.t\r")
	d.WaitFor("Take back a.txt of step 1?", "y go ahead")
	d.Press("y")
	d.waitIdle("Took back the changes to a.txt")
	d.expect("a.txt", "old a\n")
	d.expect("b.txt", "new\n")
	d.say("go on", "Noted.")
	testkit.Contains(t, d.model.Last().LastUser(), "they are gone: a.txt")
}

func takeBackAStep(t *testing.T, hit func(desk)) {
	d := afterTwoFiles(t)
	d.Press("tab", "g")
	d.WaitFor("u take back")
	hit(d)
	d.waitSelected("All 2 files")
	d.Press("enter")
	d.WaitFor("Take back step 1?", "y go ahead")
	d.Press("y")
	d.WaitFor("Took back the changes to a.txt, b.txt", "All done.")
	d.expect("a.txt", "old a\n")
	d.expect("b.txt", "old b\n")
}

func TestScreenTakesBackARealCommandWhileTheNextReviewWaits(t *testing.T) {
	t.Parallel()
	f := newFixture(t, llmtest.Calling("", llmtest.Run("echo new >a.txt")), llmtest.Calling("", llmtest.Run("cp a.txt b.txt")), llmtest.Say("All done."))
	f.write("a.txt", "old\n")
	d := f.sit(80, 24, "--no-sandbox", "go")
	d.answer("y", "$ echo new")
	d.WaitFor("- old", "+ new", "$ cp a.txt", "y accept")
	d.Press("ctrl+o")
	d.WaitFor("u take back")
	d.Press("u")
	d.WaitFor("y go ahead")
	d.Press("y")
	d.answer("y", "$ cp a.txt", "Took back")
	d.waitIdle("All done.")
	d.expect("b.txt", "old\n")
}

func TestScreenEditsAFileOfARehearsal(t *testing.T) {
	d := sealedFixture(t, "sed -i s/one/two/ a.txt src/b.txt").useEditor(`echo mine > "$1"`).reviewing(80, 24)
	d.Press("e")
	d.answer("y", "edited by you", "+ mine")
	d.waitIdle("All done.")
	d.expect("a.txt", "mine\n")
	d.expect("src/b.txt", "two\n")
}

func TestScreenTakesBackARehearsedCommitAndItsBuild(t *testing.T) {
	d := sealedFixture(t, "echo two >a.txt; mkdir dist; cp a.txt dist; git commit -qam second").reviewing(120, 40)
	d.answer("y", "to main: second", "dist will land too", "y accept all of it")
	d.waitIdle("All done.")
	d.Press("ctrl+o")
	d.WaitFor("u take back")
	d.Press("u")
	preview := d.WaitFor("git's own state · commits", "build output deleted", "- two", "y go ahead")
	testkit.Lacks(t, preview, "deleted · build output")
	d.Press("y")
	d.waitIdle("Took back")
	d.expect("dist/a.txt", absent)
	testkit.Equal(t, strings.TrimSpace(d.bash("git log --format=%s; git status --short")), "first")
}
