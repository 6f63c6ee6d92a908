//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
	"rein/internal/testkit/termtest"
)

func TestScreenHeaderAndWelcome(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.write(".git/HEAD", "ref: refs/heads/feature/x\n")
	f.write("AGENTS.md", "Be brief.")
	d := f.sit(100, 24, "--no-sandbox", "--approve", "edits")
	d.WaitFor("~/project  feature/x", "scripted · edits · no sandbox", "Instructions from AGENTS.md", "Shift+Tab", "/undo")
}

func TestScreenPlanIsTrimmedApprovedAndTicked(t *testing.T) {
	t.Parallel()
	steps := func(steps ...llmtest.Args) llmtest.Reply { return llmtest.Use("plan", llmtest.Args{"steps": steps}) }
	d := sitDown(t,
		steps(llmtest.Args{"text": "Read"}, llmtest.Args{"text": "Rewrite it all"}, llmtest.Args{"text": "Test"}),
		steps(llmtest.Args{"text": "Read", "done": true}, llmtest.Args{"text": "Test"}), llmtest.Say("Halfway."))
	d.enter("/plan tidy up")
	d.WaitFor("plan mode", "Approve this plan", "y accept")
	d.Press("j", "space")
	d.WaitFor("1 dropped")
	d.Press("y")
	d.WaitFor("plan 1/2", "✓ Read", "▸ Test", "Halfway.")
	if result := d.model.Wait(2).LastResult(); strings.Contains(result, "Rewrite") {
		t.Errorf("the model was told %q", result)
	}
}

func TestScreenTypingAndPastingNeverApprove(t *testing.T) {
	t.Parallel()
	hold := make(chan struct{})
	d := sitDown(t, llmtest.Reply{Calls: []llmtest.Call{llmtest.Run("touch a"), llmtest.Run("touch b")}, Hold: hold}, llmtest.Say("All done."))
	d.enter("go")
	d.Type("sa")
	d.WaitFor("› sa")
	close(hold)
	d.WaitFor("tab to review")
	d.Press("y")
	d.WaitFor("› say")
	for _, paste := range []func(){func() { d.Paste("y") }, func() { d.Type("y\ry") }, func() { d.Type("j y") }} {
		d.Press("tab")
		d.WaitFor("y accept")
		d.Press("enter")
		paste()
		d.WaitFor("tab to review")
	}
	d.expect("a", absent)
	d.Press("tab")
	d.WaitFor("y accept")
	d.Press("y")
	d.WaitFor("touch b", "tab to review", "✓ exit 0") // the composer still holds text, so the next one waits too
	d.expect("a", "")
	d.expect("b", absent)
}

func TestScreenPasteIsOneMessage(t *testing.T) {
	t.Parallel()
	d := sitDown(t, llmtest.Say("One."), llmtest.Say("Two."))
	d.write("a.txt", "not attached")
	large := numberedRows("\tline %d @a.txt", 500) + "end"
	d.Paste(large)
	d.WaitFor("› [paste 1: 501 lines]")
	d.Press("enter")
	d.waitIdle("One.")
	if request := d.model.Wait(1); typed(request) != large {
		t.Errorf("the model got %q", request.LastUser())
	}
	d.Type("no\rbracketed\rpaste")
	d.WaitFor("› no\n   bracketed\n   paste")
}

func TestScreenSendsLookalikesAsPlainText(t *testing.T) {
	t.Parallel()
	d := bareFixture(t).talkTo(llmtest.Serve(t, func(r llmtest.Request) llmtest.Reply { return llmtest.Say(fmt.Sprint("Answer ", r.N)) })).sit(100, 30)
	d.write("decorator_test.py", "")
	for n, text := range []string{"/usr/bin/x", "/api returns 404", "mail me@example.com", "explain @decorator"} {
		d.say(text, fmt.Sprint("Answer ", n))
		if got := typed(d.model.Last()); got != text {
			t.Errorf("sent %q as %q", text, got)
		}
	}
	d.Type("/mdl\r")
	d.WaitFor("There is no command /mdl", "› /mdl")
}

func TestScreenCursorFollowsChinese(t *testing.T) {
	t.Parallel()
	d := newFixture(t).sit(60, 18)
	d.Type("a" + strings.Repeat("中文", 15))
	d.Press("left")
	d.WaitUntil(func(screen string) bool {
		x, y, visible := d.Cursor()
		return strings.Contains(screen, "\n   文中文\n") && visible && x == 3+4 && y == 16
	})
}

func TestScreenUndoRedoAndDiff(t *testing.T) {
	t.Parallel()
	f := newFixture(t, llmtest.Calling("", llmtest.Run("echo new | tee a.txt > b.txt")), llmtest.Say("All done."))
	f.write("a.txt", "old a\n")
	f.write("b.txt", "old b\n")
	d := f.sit(120, 30, "--approve", "all", "go")
	d.waitIdle("2 files changed: a.txt, b.txt")
	d.Press("tab", "g", "enter")
	d.WaitFor("command: echo new", "old a", "old b")
	d.Press("q", "tab")
	d.enter("/diff")
	d.WaitFor("Changes in this conversation: 2 files", "old a")
	d.Press("q")
	d.say("/undo", "Undid")
	d.expect("a.txt", "old a\n")
	d.say("/redo", "Redid")
	d.write("b.txt", "mine\n")
	d.enter("/undo")
	d.WaitFor("! b.txt", "y go ahead")
	d.expect("a.txt", "new\n")
	d.Press("y")
	d.waitIdle("Left as you changed them")
	d.expect("a.txt", "old a\n")
	d.expect("b.txt", "mine\n")
}

func TestScreenNewResumeExportAndReplay(t *testing.T) {
	t.Parallel()
	d := sitDown(t, llmtest.Say("About apples."), llmtest.Say("About pears."))
	d.say("apples with "+apiKey, "About apples.")
	d.say("/resume", "no other conversation")
	d.say("/new", "See every step")
	d.say("pears", "About pears.")
	d.enter("/resume")
	d.WaitFor("Resume a conversation")
	d.Type("APP\r")
	d.waitIdle("About apples.")

	d.write("taken.md", "mine")
	d.say("/export taken.md", "already exists; choose a name")
	d.expect("taken.md", "mine")
	d.say("/export new.md", "Exported to new.md")
	testkit.Contains(t, d.read("new.md"), "About apples.")

	d.Type("exit\r")
	d.Wait()
	id := regexp.MustCompile(`rein --resume (\S+)`).FindStringSubmatch(d.Screen())
	if id == nil || d.AltScreen() || d.RawMode() {
		t.Fatalf("the terminal was left as:\n%s", d.Screen())
	}
	d = d.sit(120, 30, "--resume", id[1])
	d.waitIdle("About apples.")
	d.Press("ctrl+r")
	d.WaitFor("apples with [hidden key]", "pears")

	d = d.sit(80, 24, "replay", id[1])
	d.WaitFor("replay", "Answer      About apples.")
	d.Press("r")
	d.WaitFor("A replay changes nothing")
	d.Press("tab")
	d.WaitFor("┃ apples with")
	d.Press("tab")
	d.WaitFor("tab chat")
	d.Press("q")
	if status := d.Wait(); status != 0 || len(d.model.Requests()) != 2 {
		t.Errorf("exit status %d after %d requests", status, len(d.model.Requests()))
	}
}

func TestScreenSwitchesModelAndProvider(t *testing.T) {
	t.Parallel()
	f, other := newFixture(t, llmtest.Say("From the first.")), llmtest.Start(t, llmtest.Say("From the second."))
	f.model.SetModels("small", "large", "alpha")
	other.SetModels("far")
	f.configure(fmt.Sprintf("[providers.second]\nbase_url = %q\napi_key = \"sk-second-0123456789\"\n", other.URL))
	d := f.sit(100, 30)
	d.enter("/model")
	d.WaitFor("small", "large")
	d.Type("larg\r")
	d.waitIdle("large · ask")
	d.say("one", "From the first.")
	d.enter("/model")
	d.waitSelected("in use")
	d.Type("second\r")
	d.waitSelected("far")
	d.Press("esc")
	d.waitIdle("large · ask")
	d.enter("/model second")
	d.waitSelected("far")
	d.Press("enter")
	d.waitIdle("far · ask")
	d.say("two", "From the second.")
	if first, second := d.model.Last(), other.Last(); first.Model != "large" || second.Model != "far" || !second.Contains("From the first.") {
		t.Errorf("asked %s, then %s with %s", first.Model, second.Model, second.Body)
	}
}

func TestScreenInitCompactJobsAndServers(t *testing.T) {
	t.Parallel()
	f := newFixture(t, llmtest.Use("run_cmd", llmtest.Args{"command": "sleep 600", "background": true}), llmtest.Say("Started."), llmtest.Say("A summary."))
	f.configure("[mcp.broken]\ncommand = \"false\"\n")
	d := f.sit(120, 40, "--approve", "all")
	d.say("/init", "Started.")
	testkit.Contains(t, d.model.Wait(1).LastUser(), "AGENTS.md")
	d.WaitFor("● job 1: sleep 600")
	d.say("/jobs", "1  running  sleep 600")
	d.say("/compact", "Compacted the context")
	d.enter("/mcp")
	d.WaitFor("failed · 0 tools")
	d.Press("down", "enter")
	d.waitIdle("Cannot connect to broken")
}

func TestScreenShowsLiveOutput(t *testing.T) {
	t.Parallel()
	d := newFixture(t, llmtest.Calling("", llmtest.Run(`printf '10%%\r\033[31m%d%%\033]0;x\a\n' 55; sleep 600`))).sit(120, 30, "--approve", "all", "go")
	d.WaitFor("  55%", "running ")
	d.Press("tab", "enter")
	d.WaitFor("Step 1", "│ 55%")
	opened := regexp.MustCompile(`running \d+ s`).FindString(d.Screen())
	d.WaitGone(opened)
	d.Press("q", "tab", "esc")
	d.waitIdle("■ interrupted")
}

func TestScreenMouse(t *testing.T) {
	t.Parallel()
	d := inReview(t)
	d.Click(d.Find("end change"))
	d.WaitFor("hunk 2 of 2")
	d.Press("n")
	d.waitIdle("All done.")
	x, y := d.Find("read_file")
	d.Click(x, y)
	d.WaitFor("Steps 1 of 3")
	d.Click(x, y)
	d.WaitFor("path: list.txt")
	d.Wheel(x, y, 1)
	d.WaitGone("path: list.txt")
	d.Press("q", "tab")
	d.say("/mouse", "The mouse is off")
	d.WaitUntil(func(string) bool { return strings.Contains(d.Raw(), "\x1b[?1002l") })
}

func TestScreenNotifiesOnlyWhenUnfocused(t *testing.T) {
	t.Parallel()
	const notification = "\x1b]9;rein is waiting"
	touch := llmtest.Calling("", llmtest.Run("touch a"))
	d := newFixture(t, touch, touch).reviewing(80, 24)
	if strings.Contains(d.Raw(), notification) {
		t.Error("notified a user who is looking")
	}
	d.Blur()
	d.Press("n")
	d.WaitUntil(func(string) bool { return strings.Contains(d.Raw(), notification) })
}

func TestScreenRestoresTheTerminalOnSignals(t *testing.T) {
	t.Parallel()
	for _, signal := range []os.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP} {
		f := newFixture(t, llmtest.Hang())
		cmd := f.command("wait")
		terminal := termtest.Start(t, cmd, 80, 24)
		terminal.WaitFor("esc interrupt")
		testkit.Must(t, cmd.Process.Signal(signal))
		status := terminal.Wait()
		if terminal.AltScreen() || terminal.RawMode() || strings.Contains(terminal.Screen(), "rein:") {
			t.Errorf("%v left the terminal as:\n%s", signal, terminal.Screen())
		}
		if status != 130 {
			t.Errorf("%v gave the status %d", signal, status)
		}
	}
}

func TestScreenSurvivesResizingAndABrokenEditor(t *testing.T) {
	t.Parallel()
	f := twoHunks(t)
	f.env = append(f.env, "EDITOR="+filepath.Join(f.home, "missing"))
	d := f.reviewing(250, 70)
	d.Resize(60, 18)
	d.WaitFor("Two rows are out of date.", "top change", "more rows", "y accept")
	d.Press("e")
	d.WaitFor("Cannot edit", "y accept")
	d.Press("y")
	d.waitIdle("All done.")
	d.expect("list.txt", listAfter)
}

func TestScreenReviewsEmptyFilesReadsAndEditedCommands(t *testing.T) {
	t.Parallel()
	f := newFixture(t,
		llmtest.Calling("", llmtest.Write("empty", "")), llmtest.Calling("", llmtest.Read(".env")),
		llmtest.Calling("", llmtest.Run("touch theirs")), llmtest.Say("All done."))
	f.write(".env", "APP=visible\n")
	f.configure(askFirst)
	d := f.useEditor(`echo "touch mine" > "$1"`).sit(80, 24, "go")
	for _, heading := range []string{"Create empty", "─ Read ─"} {
		d.WaitFor(heading, "y accept")
		d.Press("y")
	}
	d.WaitFor("Run this command", "y accept")
	testkit.Contains(t, d.model.Last().LastResult(), "APP=visible")
	d.Press("e")
	d.WaitFor("$ touch mine", "y accept")
	d.Press("y")
	d.waitIdle("All done.")
	d.expect("empty", "")
	d.expect("mine", "")
	d.expect("theirs", absent)
}
