//go:build unix

package e2e

import (
	"strings"
	"testing"

	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

func TestPrintAttachesWhatThePromptMentions(t *testing.T) {
	t.Parallel()
	f := newFixture(t, llmtest.Say("Read."), llmtest.Say("Read."), llmtest.Say("Read."))
	f.write("a.py", "one\ntwo\nthree\nfour\n")
	f.write("说明.md", "the notes\n")
	f.write("piped.txt", "named by the pipe\n")
	f.write("../outside.txt", "not the project's\n")
	f.write(".claude/commands/explain.md", "Explain @说明.md and $ARGUMENTS")

	cmd := f.command("-p", "compare @a.py:2-3 with @说明.md里的, ask me@piped.txt and @nobody")
	cmd.Stdin = strings.NewReader("see @piped.txt")
	testkit.Equal(t, f.finish(0, cmd).stdout, "Read.\n")
	testkit.Contains(t, f.model.Last().LastUser(), "two", "three", "the notes", "see @piped.txt")
	testkit.Lacks(t, f.model.Last().LastUser(), "four", "named by the pipe")

	f.run(0, "-p", "/explain @a.py:4")
	testkit.Contains(t, f.model.Last().LastUser(), "the notes", "four")

	testkit.Contains(t, f.run(3, "-p", "read @../outside.txt").stderr, "Refused read_file")
	testkit.Lacks(t, f.model.Last().LastUser(), "not the project's")
}

func TestACommandShowsAsItWasTyped(t *testing.T) {
	t.Parallel()
	f := newFixture(t, llmtest.Say("Reviewed."))
	f.bash("git init -q; echo new >a.txt")
	d := f.sit(120, 40)
	d.say("/review", "Reviewed.")
	d.WaitFor("┃ /review")
	d.WaitGone("Nothing can be changed")
	testkit.Contains(t, f.model.Last().LastUser(), "Nothing can be changed")
	d.Close()
	f.sit(120, 40, "-c").WaitFor("┃ /review")
}

func TestAReplysEditsToAFileAreOneChange(t *testing.T) {
	t.Parallel()
	f := newFixture(t,
		llmtest.Calling("", llmtest.Edit("a.txt", "one", "ONE")),
		llmtest.Calling("", llmtest.Write("b.txt", "new\n"), llmtest.Edit("a.txt", "two", "2"), llmtest.Write("c.txt", "new\n"), llmtest.Edit("a.txt", "2", "TWO")),
		llmtest.Say("Edited."))
	f.write("a.txt", "one\ntwo\n")
	d := f.sit(140, 50, "--approve", "edits", "go")
	d.waitIdle("Edited.")
	d.WaitFor("╰ step 1", "╰ step 2", "╰ steps 3, 5", "╰ step 4", "TWO")
	d.Press("ctrl+o")
	d.WaitFor("Changed by steps 3, 5")
	d.Press("u")
	d.WaitFor("Take back steps 3, 5?", "y go ahead")
	d.Press("y")
	d.WaitFor("Took back")
	d.expect("a.txt", "ONE\ntwo\n")
	d.expect("c.txt", "new\n")
}

func TestAWideChatShowsCommits(t *testing.T) {
	f := sealedFixture(t, "git commit -q --allow-empty -m 排练", "git checkout -qb side")
	f.configure("[rules]\nallow = ['run(git checkout -qb *)']\n")
	d := f.sit(160, 40, "go")
	d.answer("y", "Keep this change to git")
	d.WaitFor("checkout: moving from main to side")
	commit := "git " + f.bash("git rev-parse HEAD")[:7] + " commit: 排练"
	d.WaitFor(commit)
	d.Close()
	f.sit(160, 40, "-c").WaitFor(commit)
}

func TestStagingShowsItsDiffAndOneRuleEndsEachQuestion(t *testing.T) {
	f := sealedFixture(t, "git add new.txt", "git add -A", "git checkout -b one", "git checkout -b two")
	f.write("new.txt", "a new line\n")
	f.write("a.txt", "two\n")
	d := f.sit(80, 24, "go")
	d.WaitFor("new.txt · new to git", "Left unstaged: a.txt", "ctrl+o diff")
	d.Press("ctrl+o")
	d.WaitFor("What goes into git", "a new line")
	d.Press("esc")
	for _, stop := range [][2]string{{"new to git", "run(git add *)"}, {"comes along: a.txt, new.txt", "run(git checkout -b *)"}} {
		d.WaitFor(stop[0], "y accept")
		d.Press("a")
		d.WaitFor("› " + stop[1])
		d.Press("enter")
		d.answer("y", "Always allow "+stop[1], "save 1 rule")
	}
	d.waitIdle("All done.")
	testkit.Equal(t, f.bash("git status -sb"), "## two\nM  a.txt\nA  new.txt\n")
}
