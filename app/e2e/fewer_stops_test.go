//go:build unix

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
	"rein/internal/words"
)

func writing(name string) llmtest.Reply { return llmtest.Calling("", llmtest.Write(name, "new\n")) }

func running(command string) llmtest.Reply { return llmtest.Calling("", llmtest.Run(command)) }

func acceptTheTurnsEdits(t *testing.T, hit func(desk)) {
	f := newFixture(t,
		writing("a"), writing("b"),
		llmtest.Calling("", llmtest.Delegate("write c")), writing("c"), llmtest.Say("Written."),
		writing(".env"), writing("migrations/1.sql"), running("touch made"), llmtest.Say("All done."),
		writing("d"))
	f.configure(askFirst + "[rules]\nask = ['write(migrations/**)']\n")
	d := f.reviewing(120, 40)
	d.WaitFor("A all edits")
	hit(d)
	d.answer("n", "Create .env", "edits this turn")
	d.answer("n", "Create migrations/1.sql")
	d.answer("n", "Run this command")
	d.waitIdle("3 files changed: a, b, c")
	d.WaitGone("edits this turn")
	d.enter("more")
	d.WaitFor("Create d", "y accept")
	d.expect("d", absent)
}

func TestAcceptingAPlanCanAcceptItsEdits(t *testing.T) {
	t.Parallel()
	f := newFixture(t, llmtest.Calling("", llmtest.Plan(0, "Write a")), writing("a"), llmtest.Say("All done."))
	d := f.sit(80, 24, "--plan", "go")
	d.answer("A", "Approve this plan", "A all edits")
	d.waitIdle("1 file changed: a")
}

func TestAcceptedEditsCoverARehearsedCommandButNotGit(t *testing.T) {
	f := sealedFixture(t, "echo two >a.txt", "echo two >src/b.txt", "git commit -qam second")
	d := f.sit(120, 40, "go")
	d.answer("A", "Keep what this command changed", "A all edits")
	d.WaitFor("git's own state", "y accept")
	d.expect("src/b.txt", "two\n")
	testkit.Equal(t, f.bash("git log --format=%s"), "first\n")
}

func TestChoosingAModeEndsTheAcceptanceOfEdits(t *testing.T) {
	t.Parallel()
	hold, second := make(chan struct{}), writing("b")
	second.Hold = hold
	d := newFixture(t, writing("a"), second).reviewing(100, 30)
	d.Press("A")
	d.WaitFor("edits this turn")
	d.enter("/approve ask")
	d.WaitGone("edits this turn")
	close(hold)
	d.WaitFor("Create b")
}

func TestOneRuleCoversLaterCommits(t *testing.T) {
	commit := func(message string) string {
		return "git commit -q --allow-empty -m \"$(cat <<'EOF'\n" + message + "\nEOF\n)\""
	}
	const message = "fix(ui): don't run `a` or $(b)\n\n修复 \"it\""
	f := sealedFixture(t, commit("second"), commit(message))
	d := f.reviewing(100, 30)
	d.Press("a")
	d.WaitFor("› run(git commit *)")
	d.Press("enter")
	d.answer("y", "Always allow run(git commit *)")
	d.waitIdle("All done.")
	testkit.Equal(t, f.bash("git log -1 --format=%B"), message+"\n\n")
}

func allowForTheConversation(t *testing.T, hit func(desk)) {
	f := newFixture(t, running("mkdir a"), running("mkdir b"), llmtest.Say("All done."), running("mkdir c"))
	f.configure(askFirst)
	d := f.reviewing(80, 24)
	d.Press("a")
	d.WaitFor("› run(mkdir *)", "only this conversation")
	hit(d)
	d.WaitFor("Allow for this conversation")
	d.Press("enter")
	d.answer("y", "Allow for now run(mkdir *)")
	d.waitIdle("All done.")
	testkit.Contains(t, f.run(0, "check", "mkdir c").stdout, "ask")
	d.enter("/permissions")
	d.waitSelected("this conversation")
	d.Press("esc")
	d.WaitGone("Choose a rule")
	d.say("/clear", "See every step")
	d.enter("again")
	d.WaitFor("mkdir c", "y accept")
}

func TestNoRuleIsOfferedForADroppedFile(t *testing.T) {
	t.Parallel()
	for name, dropped := range map[string][]string{"by name": {"[id].txt"}, "by folder": strings.Fields("v/1 v/2 v/3 v/4 v/5 v/6 v/7 v/8")} {
		t.Run(name, func(t *testing.T) {
			reply := writing("kept.txt")
			for _, path := range dropped {
				reply.Calls = append(reply.Calls, llmtest.Write(path, "new\n"))
			}
			f := newFixture(t, reply, llmtest.Say("All done."))
			d := f.reviewing(160, 45)
			for i := range dropped {
				d.Press("]")
				d.WaitFor(fmt.Sprintf("file %d of", i+2))
				d.Press("x")
				d.WaitFor(words.Count(i+1, "file") + " dropped")
			}
			d.Press("a")
			d.WaitFor("› write(kept.txt)")
			d.Press("enter")
			d.answer("y", "Always allow write(kept.txt)")
			d.waitIdle("All done.")
			d.enter("/permissions")
			testkit.Equal(t, strings.Count(d.WaitFor("Choose a rule", "allow  write(kept.txt)"), "allow  write("), 1)
		})
	}
}

// removeRule goes through /permissions to remove the first rule that holds a text.
func (d desk) removeRule(text, result string) {
	d.t.Helper()
	d.enter("/permissions")
	d.WaitFor("Choose a rule")
	d.Type(text + "\r")
	d.waitSelected("Keep it")
	d.Press("down", "enter")
	d.waitIdle(result)
}

func TestPermissionsListsRulesAndRemovesThem(t *testing.T) {
	t.Parallel()
	f := newFixture(t, running("mkdir a"), llmtest.Say("All done."), running("touch b"), running("mkdir c"))
	f.configure(askFirst + "[rules]\ndeny = ['run(touch *)', 'read(vault/**)'] # mine\n")
	f.write(".rein/config.toml", "[rules]\nask = ['write(migrations/**)']\n")
	d := f.reviewing(160, 45)
	d.Press("a")
	d.WaitFor("› run(mkdir *)")
	d.Press("enter")
	d.answer("y", "Always allow")
	d.waitIdle("All done.")

	d = f.sit(160, 45)
	d.enter("/permissions")
	d.WaitFor("deny   run(touch *)", "~/.config/rein/config.toml", "ask    write(migrations/**)", ".rein/config.toml:2", "allow  run(mkdir *)", "saved rules")
	d.Press("enter")
	d.waitSelected("Keep it")
	d.Press("enter")
	d.WaitFor("1 of 4")
	d.Press("esc")
	d.WaitGone("Choose a rule")

	d.removeRule("migrations", "at .rein/config.toml:2")
	d.removeRule("mkdir", "Removed the allow rule run(mkdir *)")
	d.removeRule("touch", "Removed the deny rule run(touch *)")
	d.expect("../.config/rein/config.toml", askFirst+"[rules]\ndeny = ['read(vault/**)'] # mine\n")
	testkit.Contains(t, f.run(0, "check", "mkdir c").stdout, "ask")
	d.enter("again")
	d.answer("n", "touch b", "Run this command")
	d.WaitFor("mkdir c", "y accept")
}
