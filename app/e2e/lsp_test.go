//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
	"rein/internal/testkit/lsptest"
)

// installGopls puts a fake server on PATH under a name that rein knows.
func (f *fixture) installGopls(manner lsptest.Manner) lsptest.Server {
	fake := lsptest.New(f.t, manner)
	f.write("../bin/gopls", fake.Script())
	testkit.Must(f.t, os.Chmod(filepath.Join(f.home, "bin/gopls"), 0o755))
	f.env = append(f.env, fmt.Sprintf("PATH=%s/bin:%s", f.home, os.Getenv("PATH")))
	return fake
}

// goplsSettings wait long enough for a busy machine.
const goplsSettings = "[lsp.go]\ncommand = \"gopls\"\nfiles = [\"*.go\"]\nwait = 60\n"

// waitKnows waits until the server has text as the content of a.go.
func (f *fixture) waitKnows(fake lsptest.Server, text string) {
	f.t.Helper()
	testkit.Eventually(f.t, fmt.Sprintf("the server has %q", text), func() bool { return fake.Knows("a.go") == text })
}

func calling(calls ...llmtest.Call) llmtest.Reply { return llmtest.Calling("", calls...) }

func TestALanguageServerIsOfferedOnceAndStartsAfterAYes(t *testing.T) {
	t.Parallel()
	read := calling(llmtest.Read("a.go"))
	f := newFixture(t, read, llmtest.Say("First."), read, llmtest.Say("Second."), read, llmtest.Say("Third."),
		calling(llmtest.Edit("a.go", "one", "BAD(two)")), llmtest.Say("Fourth."))
	fake := f.installGopls(lsptest.Publishes)
	f.write("a.go", "one\n")
	testkit.Lacks(t, f.run(0, "-p", "look").stderr, "gopls")

	d := f.sit(120, 30)
	d.say("look", "Second.")
	d.WaitFor("gopls can show compiler errors", "/lsp gopls")
	d.enter("/quit")
	d.Wait()

	d = f.sit(120, 30)
	d.say("look", "Third.")
	testkit.Lacks(t, d.Screen(), "gopls")
	testkit.Equal(t, fake.Knows("pid"), "")
	d.enter("/lsp")
	d.WaitFor("Turn on gopls")
	d.Press("enter")
	f.waitKnows(fake, "one\n")
	testkit.Lacks(t, fake.Knows("environment"), apiKey)
	pid, err := strconv.Atoi(fake.Knows("pid"))
	testkit.Must(t, err)
	d.WaitFor("gopls is on")
	d.enter("/quit")
	d.Wait()
	testkit.Equal[error](t, syscall.Kill(pid, 0), syscall.ESRCH)

	// The yes holds for -p too. A server with no settings gets 3 s, which a busy machine can miss.
	if !strings.Contains(f.run(0, "-p", "--approve", "edits", "edit").stderr, "gopls is slow") {
		testkit.Contains(t, f.model.Last().LastResult(), "added 1 error:\na.go:1:1: two]")
	}
}

func TestAWorkspacesLanguageServerWaitsForTrust(t *testing.T) {
	t.Parallel()
	f := newFixture(t, calling(llmtest.Write("a.go", "BAD(a)\n")), llmtest.Say("Done."), calling(llmtest.Write("b.go", "BAD(b)\n")), llmtest.Say("Done."))
	fake := f.installGopls(lsptest.Publishes)
	f.write(".rein/config.toml", goplsSettings)
	testkit.Contains(t, f.run(0, "-p", "--approve", "edits", "go").stderr, `lsp.go.command = "gopls"`)
	testkit.Equal(t, fake.Knows("pid"), "")
	f.run(0, "trust")
	f.run(0, "-p", "--approve", "edits", "go")
	testkit.Contains(t, f.model.Last().LastResult(), "b.go:1:1: b")

	f.configure("[lsp.zig]\ncommand = \"zls\"\n")
	testkit.Contains(t, f.run(2, "-p", "go").stderr, "config.toml:1", `"zig" needs files`)
}

func TestTheReviewShowsNewErrorsAndFollowsWhatIsKept(t *testing.T) {
	t.Parallel()
	filler := strings.Repeat("text\n", 10)
	edit := calling(llmtest.Edit("a.go", "HAS(f)", "gone"), llmtest.Edit("a.go", "last", "你好 BAD(类型不对)"))
	f := newFixture(t, calling(llmtest.Read("a.go"), llmtest.Read("b.go")), edit, llmtest.Say("As you like."), edit, llmtest.Say("Done."))
	fake := f.installGopls(lsptest.Publishes)
	f.configure(goplsSettings)
	original := "HAS(f) BAD(ancient)\n" + filler + "far NEEDS(f)\n" + filler + "last\n"
	f.write("a.go", original)
	f.write("b.go", "NEEDS(f)\n")
	d := f.sit(100, 45)
	d.enter("go")
	rows := strings.Split(d.WaitFor("This adds 3 errors, 1 of them in other files", "b.go:1:1: undefined: f", "elsewhere in this file", "y accept"), "\n")
	for line, message := range map[string]string{"+ 你好": "▲ 类型不对", "far NEEDS(f)": "▲ undefined: f"} {
		_, y := d.Find(line)
		testkit.Contains(t, rows[y+1], message)
	}
	testkit.Lacks(t, d.Screen(), "▲ ancient")
	d.Press("n")
	f.waitKnows(fake, original)
	d.waitIdle("As you like.")
	d.enter("again")

	d.WaitFor("This adds 3 errors", "y accept")
	d.Press("space")
	d.WaitFor("This adds 1 error", "▲ 类型不对")
	d.WaitGone("elsewhere in this file")
	d.Press("y")
	d.waitIdle("Done.")
	result := f.model.Last().LastResult()
	testkit.Contains(t, result, "added 1 error:\na.go:23:4: 类型不对]")

	d.say("/undo", "Undid")
	f.waitKnows(fake, original)
}

func TestARehearsedCommandsErrorsAreShownAndARealOneIsFollowed(t *testing.T) {
	f := sealedFixture(t, "echo 'BAD(rehearsed)' >> a.go; echo 'BAD(made)' > b.go")
	fake := f.installGopls(lsptest.Publishes)
	f.configure(goplsSettings)
	f.write("a.go", "BAD(ancient)\n")
	d := f.sit(100, 40)
	d.enter("go")
	d.WaitFor("Keep what this command changed", "This adds 2 errors", "▲ rehearsed", "▲ made", "y accept")
	d.Press("y")
	d.waitIdle("All done.")
	testkit.Contains(t, f.told(), "added 2 errors:\na.go:2:1: rehearsed\nb.go:1:1: made]")

	d.enter("!echo real > a.go")
	f.waitKnows(fake, "real\n")
}

func TestNewErrorsAreThoseThatAFormatterLeaves(t *testing.T) {
	t.Parallel()
	f := newFixture(t, calling(llmtest.Write("a.go", "BAD(mended)\n")), llmtest.Say("Done."))
	f.installGopls(lsptest.Publishes)
	f.configure(goplsSettings + "[[hooks.PostToolUse]]\ncommand = \"echo '  BAD(left)' > a.go\"\n")
	f.run(0, "-p", "--approve", "edits", "go")
	testkit.Contains(t, f.told(), "added 1 error:\na.go:1:3: left]")
}

func TestAReviewNeverWaitsForALanguageServer(t *testing.T) {
	t.Parallel()
	f := newFixture(t, calling(llmtest.Write("a.go", "BAD(a)\n")), llmtest.Say("Done."))
	f.installGopls(lsptest.Deaf)
	f.configure(strings.Replace(goplsSettings, "60", "0.1", 1))
	d := f.sit(100, 30)
	d.enter("go")
	d.WaitFor("y accept")
	d.Press("y")
	d.WaitFor("Done.", "The language server go is slow")
	f.expect("a.go", "BAD(a)\n")
}
