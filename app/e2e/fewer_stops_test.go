//go:build unix

package e2e

import (
	"testing"

	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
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
