//go:build unix

package e2e

import (
	"os/exec"
	"strings"
	"testing"

	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

func TestScreenRewindsToAMessage(t *testing.T) {
	t.Parallel()
	write := func(name string) llmtest.Reply { return llmtest.Calling("", llmtest.Write(name, "x\n")) }
	d := newFixture(t, write("a"), llmtest.Say("Made a."), write("b"), llmtest.Say("Made b."), llmtest.Say("Nothing made.")).sit(120, 30, "--approve", "edits")
	d.say("make a", "Made a.")
	d.say("make b", "Made b.")
	d.say("just talk", "Nothing made.")
	again := func(text string) {
		d.WaitFor("› " + text)
		d.Press("ctrl+u")
		d.WaitFor(emptyComposer)
	}

	d.Press("esc")
	d.WaitFor("Esc again to rewind")
	d.Press("esc")
	d.waitSelected("just talk")
	d.Press("enter") // no file has changed since, so nothing asks
	again("just talk")
	d.WaitGone("Nothing made.")

	d.Type("\x1b\x1b")
	d.waitSelected("make b")
	d.Press("enter")
	d.WaitFor("n conversation only")
	d.Press("n")
	again("make b")
	d.WaitGone("Made b.")
	d.expect("b", "x\n")

	d.enter("/rewind")
	d.waitSelected("make a")
	d.Press("enter")
	d.WaitFor("y files too")
	d.Press("y")
	d.WaitFor("› make a")
	d.expect("a", absent)
	d.expect("b", absent)
}

var whichStore = llmtest.Use("ask", llmtest.Args{"question": "Which store?", "options": []string{"SQLite", "Postgres", "Files"}})

func TestScreenAnswersAQuestionOnlyOnPurpose(t *testing.T) {
	t.Parallel()
	hold := make(chan struct{})
	first := whichStore
	first.Hold = hold
	d := sitDown(t, first, whichStore, whichStore, whichStore)
	d.enter("go")
	d.Type("also")
	d.WaitFor("› also")
	close(hold)
	d.WaitFor("Which store?", "tab to answer")
	d.Type(" 2")
	d.WaitFor("› also 2")
	d.Press("enter")
	d.WaitFor("queued: also 2")
	d.Press("tab")

	for n, answer := range []struct{ keys, seen, want string }{
		{"\x1b[B", "2 of 3", "Postgres"},
		{"3", "3 of 3", "Files"},
		{"用 Redis\r", "› 用 Redis", "用 Redis"}, // a pasted line break is no Enter
	} {
		d.model.Wait(n + 1)
		d.WaitFor("enter answer", "1 of 3")
		d.Type(answer.keys)
		d.WaitFor(answer.seen)
		testkit.Equal(t, len(d.model.Requests()), n+1)
		d.Press("enter")
		testkit.Equal(t, d.model.Wait(n+2).LastResult(), "The user answered: "+answer.want)
		d.WaitFor("┃ " + answer.want)
	}
	d.WaitFor("enter answer")
	d.Press("esc")
	d.waitIdle("Interrupted")
}

var designed = llmtest.Use("plan", llmtest.Args{
	"summary": "Keep jobs in a **queue**.\n\n" + numberedRows("- reason %02d", 30),
	"steps":   []llmtest.Args{{"text": "Add the queue"}, {"text": "Test it"}},
})

func TestScreenShowsAPlansDesignAboveItsSteps(t *testing.T) {
	t.Parallel()
	d := newFixture(t, designed, llmtest.Say("Begun."), llmtest.Say("A summary."), llmtest.Say("Still here.")).sit(80, 24, "--plan", "go")
	d.WaitFor("Keep jobs in a queue.", "more rows", "y accept")
	d.Press("pgdown", "pgdown")
	d.WaitFor("1. Add the queue")
	d.Press("y")
	d.waitIdle("Begun.")
	d.say("/compact", "Compacted")
	d.say("on", "Still here.")
	testkit.Contains(t, d.model.Last().Body, "Keep jobs in a **queue**.")
	d.enter("/checklist")
	d.WaitFor("Keep jobs in a queue.")
	d.Press("q")
	d.say("/export out.md", "Exported")
	testkit.Contains(t, d.read("out.md"), "**Design**\n\n> Keep jobs")
}

func TestHeadlessPrintsTheDesignAndAsksNobody(t *testing.T) {
	t.Parallel()
	f := newFixture(t, whichStore, designed)
	testkit.Contains(t, f.run(0, "--plan", "-p", "go").stdout, "Keep jobs in a **queue**.", "1. Add the queue")
	testkit.Contains(t, f.model.Last().LastResult(), "Nobody is there")
}

func TestScreenAnswersASideQuestionInMidTurn(t *testing.T) {
	t.Parallel()
	hold := make(chan struct{})
	d := sitDown(t, llmtest.Reply{Text: "Main answer.", Hold: hold}, llmtest.Say("It is **blue**."), llmtest.Say("Next."))
	d.enter("go")
	d.model.Wait(1)
	d.enter("/btw which colour?")
	d.WaitFor("which colour?", "It is blue.")
	d.Press("esc")
	d.WaitGone("It is blue.")
	close(hold)
	d.waitIdle("Main answer.")
	d.say("on", "Next.")
	testkit.Lacks(t, d.model.Last().Body, "colour", "blue")
	if found, _ := exec.Command("grep", "-rl", "which colour", d.home).Output(); len(found) > 0 {
		t.Errorf("the question is in %s", found)
	}
}

func TestScreenReviewsChangesAndBranches(t *testing.T) {
	t.Parallel()
	f := newFixture(t, llmtest.Calling("", llmtest.Run("echo x > fix"), llmtest.Write("fix", "x")), llmtest.Say("Review 1."), llmtest.Say("Review 2."), llmtest.Say("Review 3."),
		llmtest.Calling("", llmtest.Write("fix", "x")), llmtest.Say("Fixed."))
	git := func(args ...string) {
		cmd := exec.Command("git", append([]string{"-c", "user.name=t", "-c", "user.email=t@example.com"}, args...)...)
		cmd.Dir, cmd.Env = f.dir, f.env
		testkit.Must(t, cmd.Run())
	}
	commit := func(name, text string) { f.write(name, text); git("add", name); git("commit", "-m", "Add "+name) }
	const odd = "x$(touch${IFS}made)"
	git("init", "-b", "main")
	commit("a.txt", "old line\n")
	git("checkout", "-b", odd)
	commit("b.txt", "other branch\n")
	git("checkout", "-b", "feature", "main")
	commit("c.txt", "this branch\n")
	f.write("a.txt", "edited line\n")
	f.write("新.txt", "untracked line\n")
	f.write(".env", "TOKEN=kept-out-1234567\n")

	d := f.sit(120, 30, "--approve", "all")
	d.say("/review", "Review 1.")
	testkit.Lacks(t, d.Screen(), "!git diff") // which would fill the chat, as if the user had typed it
	testkit.Contains(t, d.model.Wait(1).LastUser(), "+edited line", "untracked line")
	testkit.Lacks(t, d.model.Last().Body, "kept-out", "this branch")
	d.expect("fix", absent)
	d.say("/review "+odd, "Review 2.")
	testkit.Contains(t, d.model.Last().LastUser(), "+other branch")
	d.expect("made", absent)
	d.say("/review main", "Review 3.")
	testkit.Contains(t, d.model.Last().LastUser(), "+this branch")
	d.say("/review --output=x", `no branch or commit "--output=x"`)
	d.say("fix it", "Fixed.")
	d.expect("fix", "x")
}

func TestScreenReviewsARepositoryWithNoCommitAndSaysWhenThereIsNothing(t *testing.T) {
	t.Parallel()
	d := newFixture(t, llmtest.Say("Reviewed.")).sit(120, 30, "--no-sandbox")
	d.say("/review", "no repository here")
	testkit.Must(t, exec.Command("git", "init", d.dir).Run())
	d.say("/review", "no uncommitted changes")
	d.write("a.txt", "staged line\n")
	testkit.Must(t, exec.Command("git", "-C", d.dir, "add", "a.txt").Run())
	d.say("/review", "Reviewed.")
	testkit.Contains(t, d.model.Last().LastUser(), "+staged line")
	d.enter("/rewind")
	d.waitSelected("/review")
}

func TestScreenKeepsTheReasoningEffortAcrossModels(t *testing.T) {
	t.Parallel()
	d := sitDown(t, llmtest.Say("One."), llmtest.Say("Two."))
	d.say("/reasoning lots", `"lots" is no effort`)
	d.say("/reasoning HIGH", "effort is now high")
	d.say("/model other", "model is now other")
	d.say("go", "One.")
	testkit.Contains(t, d.model.Last().Body, `"reasoning_effort":"high"`, `"other"`)
	d.enter("/reasoning")
	d.waitSelected("high")
	d.Press("pgup", "enter")
	d.WaitFor("the model's own")
	d.say("go on", "Two.")
	testkit.Lacks(t, d.model.Last().Body, "reasoning_effort")
}

func TestALongLimitIsCountedDownOnTheScreenAndReportedWithoutOne(t *testing.T) {
	t.Parallel()
	limit := llmtest.Reply{Status: 429, Header: map[string]string{"Retry-After": "7200"}}
	f := newFixture(t, limit, limit)
	testkit.Contains(t, f.run(1, "-p", "go").stderr, "wait 2h")
	d := f.sit(80, 24, "go")
	_, shown, _ := strings.Cut(d.WaitFor("Retrying in 1 h 59 min", "limiting requests"), "Retrying in ")
	shown, _, _ = strings.Cut(shown, ",")
	d.WaitGone(shown)
	d.Press("esc")
	d.waitIdle("Interrupted")
}

// answering presses a key of a question after some typing, sees the result, and answers.
func answering(typed, before, after, want string) keyTest {
	return func(t *testing.T, hit func(desk)) {
		d := newFixture(t, whichStore, llmtest.Say("Noted.")).sit(80, 24, "go")
		d.WaitFor("enter answer")
		d.Type(typed)
		d.WaitFor(before)
		hit(d)
		if d.WaitFor(after); after != "Noted." {
			d.Press("enter")
		}
		testkit.Equal(t, d.model.Wait(2).LastResult(), "The user answered: "+want)
	}
}

var inquiryKeys = map[string]keyTest{
	"enter": answering("", "1 of 3", "Noted.", "SQLite"),
	"down":  answering("", "1 of 3", "2 of 3", "Postgres"),
	"up":    answering("3", "3 of 3", "2 of 3", "Postgres"),
	"shift+enter": func(t *testing.T, hit func(desk)) {
		d := newFixture(t, whichStore).sit(80, 24, "go")
		d.WaitFor("enter answer")
		d.Type("one")
		d.WaitFor("› one")
		_, row, _ := d.Cursor()
		hit(d)
		d.WaitUntil(func(screen string) bool { return strings.Contains(strings.Split(screen, "\n")[row-1], "› one") })
	},
}

func rewinding(wantFile string) keyTest {
	return func(t *testing.T, hit func(desk)) {
		d := newFixture(t, llmtest.Calling("", llmtest.Write("a", "x")), llmtest.Say("Made.")).sit(80, 24, "--approve", "edits", "make a")
		d.waitIdle("Made.")
		d.enter("/rewind")
		d.waitSelected("make a")
		d.Press("enter")
		d.WaitFor("y files too")
		hit(d)
		d.WaitFor("› make a", "Rewound")
		d.expect("a", wantFile)
	}
}

var rewindFilesKeys = map[string]keyTest{"y": rewinding(absent), "n": rewinding("x")}
