//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

// agreeable is a user whose model answers anything.
func agreeable(t *testing.T) *fixture {
	return bareFixture(t).talkTo(llmtest.Serve(t, func(r llmtest.Request) llmtest.Reply { return llmtest.Say(fmt.Sprint("Answer ", r.N+1)) }))
}

func TestCommandFilesAreExpanded(t *testing.T) {
	t.Parallel()
	f := agreeable(t)
	f.write(".claude/commands/fix.md", "\uFEFF---\r\ndescription: Fix: an issue\r\n---\r\nFix $ARGUMENTS.\r\nTest $ARGUMENTS.\r\n")
	f.write(".claude/commands/git/提交.MD", "Give $2 to $1 for $50, $ARGUMENTS[0].")
	f.write(".claude/commands/status.md", "Status: !`touch ran`")
	f.write("../.config/rein/commands/fix.md", "My own fix.")
	f.write("../.config/rein/commands/my notes.md", "Take notes.")
	for message, want := range map[string]string{
		"/fix $1 and\n$ARGUMENTS": "Fix $1 and\n$ARGUMENTS.\nTest $1 and\n$ARGUMENTS.",
		"/FIX":                    "Fix .\nTest .",
		`/git:提交 "Li Wei" it's`:   "Give it's to Li Wei for $50, Li Wei.",
		"/提交 a b c":               "Give b to a for $50, a.\n\nArguments: a b c",
		"/status":                 "Status: !`touch ran`",
		"/user:fix":               "My own fix.",
		"/my-notes briefly":       "Take notes.\n\nArguments: briefly",
		"/fixed it":               "/fixed it",
	} {
		f.run(0, "--approve", "all", "-p", message)
		testkit.Equal(t, typed(f.model.Last()), want)
	}
	f.expect("ran", absent)
}

func TestCommandFilesKeepToTheLimitsOnLinks(t *testing.T) {
	t.Parallel()
	f := agreeable(t)
	f.write(".env", "APP=private words\n")
	f.write("../outside/far.md", "private words")
	f.write(".claude/commands/open.md", "---\ndescription: never closed\n")
	for name, target := range map[string]string{"env.md": "../../.env", "far.md": "../../../outside/far.md", "away": "../../../outside", "loop": "."} {
		testkit.Must(t, os.Symlink(target, filepath.Join(f.dir, ".claude/commands", name)))
	}
	for _, message := range []string{"/env", "/far", "/away:far"} {
		notices := f.run(0, "-p", message).stderr
		testkit.Contains(t, notices, "env.md is not loaded", "far.md is not loaded", "away is not loaded", "no closing ---")
		testkit.Lacks(t, f.model.Last().Body, "private words")
	}
}

func TestCommandFilesOnTheScreen(t *testing.T) {
	t.Parallel()
	f := agreeable(t)
	f.write("a.txt", "the attached line\n")
	f.write(".claude/commands/fix.md", "---\ndescription: 修复问题\nargument-hint: [number]\n---\nFix $ARGUMENTS in @a.txt")
	f.write(".claude/commands/undo.md", "Say sorry.")
	d := f.sit(90, 30, "/fix 1")
	d.waitIdle("Answer 1")
	d.WaitFor("/undo is taken, so .claude/commands/undo.md is /project:undo.")
	testkit.Contains(t, d.model.Last().LastUser(), "Fix 1 in @a.txt", "the attached line")
	d.Type("/fi")
	d.WaitFor("/fix [number]", "修复问题")
	d.Press("tab")
	d.Type("2\r")
	d.waitIdle("Answer 2")
	testkit.Contains(t, d.model.Last().LastUser(), "Fix 2 in")
	d.say("/project:undo", "Answer 3")
	testkit.Contains(t, d.model.Last().LastUser(), "Say sorry.")
	d.enter("/help")
	d.Press("G")
	d.WaitFor("Your commands", "/fix [number]", "/project:undo")
}
