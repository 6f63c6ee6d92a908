//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

// oneCommandEach returns a script in which each turn runs one command.
func oneCommandEach(commands ...string) (script []llmtest.Reply) {
	for _, command := range commands {
		script = append(script, llmtest.Calling("", llmtest.Run(command)), llmtest.Say("Done."))
	}
	return script
}

func TestUndoLeavesTheOnlyCopyOfALargeFile(t *testing.T) {
	t.Parallel()
	f := newFixture(t, oneCommandEach("gzip -1 big.csv; echo new >a")...)
	f.write("a", "old\n")
	f.write("big.csv", "")
	testkit.Must(t, os.Truncate(filepath.Join(f.dir, "big.csv"), 33<<20))
	f.run(0, "-p", "--approve", "all", "go")
	testkit.Contains(t, f.run(0, "undo").stdout, "only copy of big.csv", "big.csv.gz")
	f.expect("a", "old\n")
	if f.read("big.csv.gz") == absent {
		t.Error("the only copy is gone")
	}
}

func TestUndoStopsAtATurnThatOnlyCommitted(t *testing.T) {
	t.Parallel()
	f := newFixture(t, oneCommandEach("git init -q; echo new >a", "git add a; git -c user.name=t -c user.email=t@example.com commit -qm one")...)
	f.run(0, "-p", "--approve", "all", "write")
	f.run(0, "-p", "--approve", "all", "commit")
	testkit.Contains(t, f.run(0, "undo").stdout, "Nothing was undone", "HEAD at commit", "Undo again")
	f.expect("a", "new\n")
	f.run(0, "undo")
	f.expect("a", absent)
}

func TestASaveDuringACommandOutlivesUndoAndTheNextStep(t *testing.T) {
	t.Parallel()
	script := oneCommandEach("touch started; until grep -q mine notes; do sleep 0.02; done", "echo 1 >other")
	f := newFixture(t, append(script, llmtest.Say("I see."))...)
	f.write("notes", "old\n")
	rein := f.command("-p", "--approve", "all", "go")
	testkit.Must(t, rein.Start())
	testkit.Eventually(t, "the command", func() bool { return f.read("started") != absent })
	f.write("notes", "mine\n")
	testkit.Must(t, rein.Wait())

	testkit.Contains(t, f.run(0, "undo").stdout, "notes", "rein recover")
	f.expect("notes", "old\n")
	f.run(0, "-p", "-c", "--approve", "all", "go on")
	f.run(0, "recover", "notes")
	f.expect("notes", "mine\n")
	f.run(0, "-p", "-c", "and now?")
	testkit.Contains(t, f.model.Last().LastUser(), "recover put back an earlier version: notes")
}
