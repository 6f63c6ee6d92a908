//go:build unix

package e2e

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

// afterCommands returns a fixture whose model runs one of these commands in each turn.
func afterCommands(t *testing.T, commands ...string) *fixture {
	var script []llmtest.Reply
	for _, command := range commands {
		script = append(script, llmtest.Calling("", llmtest.Run(command)), llmtest.Say("Done."))
	}
	f := newFixture(t, append(script, llmtest.Say("Still here."))...)
	f.configure(`approve = "all"`)
	return f
}

func TestRecoverFromTheCommandLine(t *testing.T) {
	t.Parallel()
	f := afterCommands(t, "mkdir d; echo first >d/笔记", "mkdir d; echo second >d/笔记")
	testkit.Contains(t, f.run(0, "recover").stderr, "nothing to recover")
	for range 2 {
		f.run(0, "-p", "go")
		testkit.Contains(t, f.run(0, "undo").stdout, "`rein recover`")
	}
	testkit.Contains(t, f.run(0, "recover").stdout, "undo  7      2       d/笔记\n", "undo  6      1       d/笔记\n")

	testkit.Contains(t, f.run(0, "recover", "./d/笔记").stdout, "Recovered d/笔记")
	f.expect("d/笔记", "second\n")
	f.run(0, "recover", filepath.Join(f.dir, "d/笔记"), "--number", "1")
	f.expect("d/笔记", "first\n")
	f.run(0, "undo")
	f.expect("d/笔记", "second\n")

	testkit.Contains(t, f.run(1, "recover", "other").stderr, "no version of other is kept")
	testkit.Contains(t, f.run(1, "recover", "d/笔记", "--number", "9").stderr, "no version 9")
	testkit.Contains(t, f.run(2, "recover", "../outside").stderr, "not in the workspace")
	testkit.Contains(t, f.run(2, "recover", "--forget").stderr, "name a path")
	f.run(0, "recover", "d", "--forget")
	testkit.Equal(t, f.run(0, "recover").stdout, "")
}

func TestADatabaseGoesOnWorkingAfterAnUndo(t *testing.T) {
	t.Parallel()
	if exec.Command("python3", "-c", "import sqlite3").Run() != nil {
		t.Skip("python3 with sqlite3 is not installed")
	}
	const server = `import sqlite3, sys
db = sqlite3.connect("app.db", isolation_level=None)
for line in sys.stdin: print(db.execute(line).fetchall(), flush=True)`
	for _, mode := range []string{"delete", "wal"} {
		f := afterCommands(t, `python3 -c 'import sqlite3; sqlite3.connect("app.db", isolation_level=None).execute("update t set n = 0")'`)
		app := exec.Command("python3", "-c", server)
		app.Dir, app.Stderr = f.dir, os.Stderr
		in, inErr := app.StdinPipe()
		out, outErr := app.StdoutPipe()
		testkit.Must(t, inErr, outErr, app.Start())
		answers := bufio.NewScanner(out)
		ask := func(statements ...string) string {
			for _, statement := range statements {
				fmt.Fprintln(in, statement)
				answers.Scan()
			}
			return answers.Text()
		}
		ask("pragma journal_mode="+mode, "create table t (n)", "insert into t values (1)")
		f.run(0, "-p", "go")
		testkit.Equal(t, ask("select n from t"), "[(0,)]")
		f.run(0, "undo")
		testkit.Equal(t, ask("insert into t values (2)", "select n from t"), "[(1,), (2,)]")
		testkit.Equal(t, ask("pragma integrity_check"), "[('ok',)]")
		testkit.Must(t, in.Close(), app.Wait())
	}
}

func TestAKilledUndoIsAnnouncedAtTheNextStart(t *testing.T) {
	t.Parallel()
	f := afterCommands(t, "echo new >a")
	f.run(0, "-p", "go")
	stores, _ := filepath.Glob(filepath.Join(f.home, ".local/state/rein/*/undo"))
	leaveNote := func() {
		testkit.Write(t, filepath.Join(stores[0], "writing.json"), `{"format":2,"id":"KILLED","name":"undo","changes":[],"restores":true}`)
	}
	leaveNote()
	testkit.Contains(t, f.run(0, "-p", "hello").stderr, "The last undo was interrupted")
	leaveNote()
	f.open(120, 30).WaitFor("The last undo was interrupted")
}

func TestConversationsAndUndoFollowARenamedWorkspace(t *testing.T) {
	t.Parallel()
	f := afterCommands(t, "echo new >a")
	f.run(0, "-p", "the first prompt")
	old := f.dir
	f.dir = filepath.Join(f.home, "renamed")
	testkit.Must(t, os.Rename(old, f.dir))
	listed := f.run(0, "log")
	testkit.Contains(t, listed.stderr, old)
	if listed.stdout == "" { // this file system cannot tell that it is the same folder
		f.run(0, "adopt", old)
	}
	testkit.Contains(t, f.run(0, "-p", "--continue", "and now?").stdout, "Still here.")
	f.run(0, "undo")
	f.expect("a", absent)
}

func TestAWorkspaceThatWasCopiedAndDeletedSaysWhereItsConversationsAre(t *testing.T) {
	t.Parallel()
	f := afterCommands(t, "echo new >a")
	f.run(0, "-p", "the first prompt")
	old := f.dir
	f.dir = filepath.Join(f.home, "elsewhere", "project")
	testkit.Must(t, os.CopyFS(f.dir, os.DirFS(old)), os.RemoveAll(old))
	testkit.Contains(t, f.run(2, "-p", "--continue", "and now?").stderr, old, "rein adopt")
	f.run(0, "adopt", old)
	testkit.Contains(t, f.run(0, "log").stdout, "the first prompt")
}
