//go:build unix

package e2e

import (
	"fmt"
	"net"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

// askFirst is the setting for a test whose subject is the question before a command.
const askFirst = "[tools]\nrehearse = false\n"

func haveSeal(t testing.TB) bool {
	t.Helper()
	return strings.Contains(bareFixture(t).run(0, "check", "make").stdout, "rehearsed")
}

// sealedFixture is a repository with one commit. The model runs the commands, one in each reply.
func sealedFixture(t *testing.T, commands ...string) *fixture {
	t.Helper()
	var script []llmtest.Reply
	for _, command := range commands {
		script = append(script, llmtest.Calling("", llmtest.Run(command)))
	}
	return sealedRepository(t).talkTo(llmtest.Start(t, append(script, llmtest.Say("All done."))...))
}

func sealedRepository(t *testing.T) *fixture {
	t.Helper()
	t.Parallel()
	if !haveSeal(t) {
		t.Skip("this machine has no seal")
	}
	f := bareFixture(t)
	f.write("../.gitconfig", "[user]\nname = Ann\nemail = ann@example.com\n")
	f.write(".gitignore", "dist/\ndata/\n.env\n__pycache__/\n")
	f.write("a.txt", "one\n")
	f.write("src/b.txt", "one\n")
	f.bash("git init -qb main && git add . && git commit -qm first")
	return f
}

// bash runs a command in the workspace, as the user would.
func (f *fixture) bash(command string) string {
	f.t.Helper()
	cmd := exec.Command("bash", "-c", command)
	cmd.Dir, cmd.Env = f.dir, f.env
	return f.finish(0, cmd).stdout
}

// told returns the result of the model's last call.
func (f *fixture) told() string { return f.model.Last().LastResult() }

// localService counts the connections to a port on loopback, and returns a script that makes one.
func localService(t *testing.T) (script string, calls *atomic.Int32) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	t.Cleanup(func() { listener.Close() })
	calls = &atomic.Int32{}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			calls.Add(1)
			conn.Close()
		}
	}()
	return fmt.Sprintf("cat </dev/tcp/127.0.0.1/%d", listener.Addr().(*net.TCPAddr).Port), calls
}

func TestARehearsalThatChangesNothingNeedsNoKey(t *testing.T) {
	f := sealedFixture(t, "bash test.sh")
	f.write("test.sh", "mkdir __pycache__; echo x > __pycache__/a.pyc; git status -s; cp a.txt t; rm t; echo 1 failed; exit 1")
	f.run(0, "-p", "test")
	testkit.Equal(t, f.told(), "?? test.sh\n1 failed\n[exit 1]")
	f.expect("__pycache__/a.pyc", absent)
	testkit.Contains(t, f.model.Last().System, "sealed")
}

func TestBuildOutputLandsUnaskedAndCanBeUndone(t *testing.T) {
	f := sealedFixture(t, "mkdir dist && cp a.txt dist/app.js")
	d := f.sit(120, 30)
	d.say("build", "All done.")
	d.WaitFor("build output in dist")
	f.expect("dist/app.js", "one\n")
	testkit.Contains(t, f.told(), "dist")
	d.say("/undo", "Undid")
	f.expect("dist/app.js", absent)
}

const rewrite = "sed -i s/one/two/ a.txt src/b.txt; mkdir dist; cp a.txt dist/app.js; echo rewritten-$((1+1))"

func TestARehearsedCommandIsReviewedByItsDiff(t *testing.T) {
	for name, c := range map[string]struct {
		key         string
		a, b, built string
		told        string
	}{
		"accepted": {"y", "two\n", "two\n", "two\n", "Files changed: a.txt, src/b.txt"},
		"dropped":  {"y", "one\n", "two\n", absent, "a.txt"},
		"rejected": {"n", "one\n", "one\n", absent, "rejected this, and nothing was changed"},
	} {
		t.Run(name, func(t *testing.T) {
			f := sealedRepository(t).talkTo(llmtest.Start(t,
				llmtest.Calling("", llmtest.Run(rewrite), llmtest.Run("bash later.sh")), llmtest.Say("All done.")))
			f.write("later.sh", "echo ran later")
			d := f.sit(120, 40)
			d.enter("go")
			d.WaitFor("sed -i", "rewritten-2", "exit 0", "src/b.txt", "two", "y accept")
			f.expect("a.txt", "one\n")
			if name == "dropped" {
				d.Press("x")
				d.WaitFor("will not land")
			}
			d.Press(c.key)
			d.waitIdle("All done.")
			f.expect("a.txt", c.a)
			f.expect("src/b.txt", c.b)
			f.expect("dist/app.js", c.built)
			results := f.model.Last().Results()
			testkit.Contains(t, results[0], "rewritten-2", c.told)
			if name == "accepted" {
				testkit.Contains(t, results[1], "ran later")
			} else {
				testkit.Contains(t, results[1], "Not run, because the user rejected")
				testkit.Lacks(t, results[0], "Files changed: a.txt")
			}
		})
	}
}

func TestWithNobodyThereWhatWouldAskDoesNotLand(t *testing.T) {
	for name, c := range map[string]struct {
		mode, script string
		status       int
		told         string
	}{
		"an edit":          {"ask", "", 3, "edits need approval"},
		"a hook":           {"edits", "echo x > .git/hooks/pre-commit", 3, "controls what git or rein runs"},
		"a denied path":    {"edits", "echo x > go.lock", 0, "Denied: go.lock"},
		"denied, if built": {"edits", "echo x > dist/go.lock", 0, "Denied: dist/go.lock"},
		"an ignored file":  {"edits", "rm data/rows.csv", 3, "git ignores"},
		"a commit":         {"edits", "git commit -qam second", 3, "git's own state"},
	} {
		t.Run(name, func(t *testing.T) {
			f := sealedFixture(t, "bash script.sh")
			f.configure("[rules]\ndeny = ['write(*.lock)']")
			f.write("data/rows.csv", "1")
			f.write("script.sh", rewrite+"\n"+c.script)
			f.run(c.status, "-p", "--approve", c.mode, "go")
			testkit.Contains(t, f.told(), "rewritten-2", "Thrown away", c.told)
			testkit.Equal(t, f.bash("git status -s --ignored; git log --format=%s; cat data/rows.csv"), "?? script.sh\n!! data/\nfirst\n1")
			f.expect(".git/hooks/pre-commit", absent)
		})
	}
}

func TestInModeEditsARehearsalLandsFromItsFolder(t *testing.T) {
	f := sealedRepository(t).talkTo(llmtest.Start(t,
		llmtest.Use("run_cmd", llmtest.Args{"command": "echo more >> b.txt", "cwd": "src"}), llmtest.Say("All done.")))
	f.run(0, "-p", "--approve", "edits", "go")
	f.expect("src/b.txt", "one\nmore\n")
	testkit.Contains(t, f.told(), "[Files changed: src/b.txt]")
	f.run(0, "undo")
	f.expect("src/b.txt", "one\n")
}

func TestACommitIsReviewedInWordsAndItsRuleEndsTheQuestion(t *testing.T) {
	f := sealedFixture(t, "git commit -qam 'Say two'", "git commit -q --allow-empty -m third")
	f.write("a.txt", "two\n")
	d := f.sit(120, 40, "--approve", "edits")
	d.enter("commit")
	d.WaitFor("Commits 1 file to main: Say two", "y accept")
	testkit.Equal(t, f.bash("git log --format=%s"), "first\n")
	d.Press("a")
	d.WaitFor("› run(git commit *)")
	d.Press("enter")
	d.WaitFor("and save 1 rule")
	d.Press("y")
	d.waitIdle("All done.")
	testkit.Contains(t, f.run(0, "log", strings.Fields(f.run(0, "log").stdout)[0], "--json").stdout, `"note":"Commits 1 file to main: Say two"`)
	testkit.Equal(t, f.bash("git log --format=%s; git status -s"), "third\nSay two\nfirst\n")
}

func TestWhatCannotBeUndoneIsRehearsedAndAsksInEveryMode(t *testing.T) {
	f := sealedFixture(t, "git clean -fdx")
	f.write("data/rows.csv", "1\n")
	testkit.Contains(t, f.run(0, "check", "git clean -fdx").stdout, "ask this cannot be undone", "rehearsed")
	d := f.sit(120, 40, "--approve", "all")
	d.enter("clean")
	d.WaitFor("Removing data/", "cannot be undone", "y accept")
	f.expect("data/rows.csv", "1\n")
	d.Press("y")
	d.waitIdle("All done.")
	f.expect("data/rows.csv", absent)
	d.say("/undo", "Undid")
	f.expect("data/rows.csv", "1\n")
}

func TestAWallLeadsToTheQuestionToRunItForReal(t *testing.T) {
	f := sealedFixture(t, "bash script.sh")
	connect, calls := localService(t)
	f.write("script.sh", "echo ran >> a.txt; "+connect)
	d := f.sit(120, 40)
	d.enter("go")
	d.WaitFor("a local service", "y accept")
	testkit.Equal(t, calls.Load(), 0)
	d.Press("y")
	d.waitIdle("All done.")
	testkit.Equal(t, calls.Load(), 1)
	f.expect("a.txt", "one\nran\n")
	testkit.Equal(t, f.told(), "[no output]\n[exit 0]\n[Files changed: a.txt]")
}

func TestAWallWithNobodyThere(t *testing.T) {
	const value = "hunter2-hunter2-9f8e7d"
	for name, c := range map[string]struct {
		script string
		status int
		told   string
	}{
		"it fails":          {"rev .env; exit 1", 3, "nobody is there"},
		"it changes a file": {"rev .env; echo x > a.txt", 3, "Nothing that it made was kept"},
		"neither":           {"rev .env; true", 0, "unsandboxed"},
	} {
		t.Run(name, func(t *testing.T) {
			f := sealedFixture(t, "bash script.sh")
			f.write(".env", "DB_PASSWORD="+value+"\n")
			f.write("script.sh", c.script)
			f.run(c.status, "-p", "--approve", "edits", "go")
			testkit.Contains(t, f.told(), ".env, which is hidden", c.told)
			testkit.Lacks(t, f.told(), "2retnuh")
			f.expect("a.txt", "one\n")
		})
	}
}

func TestAWallNamesTheRuleThatShowsASecretFile(t *testing.T) {
	for rules, told := range map[string]string{
		"":                       "hidden from it unless rules.allow has read(.env), so",
		`deny = ["read(.env)"]`:  "hidden from it, so",
		`allow = ["read(.env)"]`: "1=GUBED",
	} {
		t.Run(rules, func(t *testing.T) {
			f := sealedFixture(t, "bash script.sh")
			f.configure("[rules]\n" + rules)
			f.write(".env", "DEBUG=1\n")
			f.write("script.sh", "rev .env")
			f.run(0, "-p", "go")
			testkit.Contains(t, f.told(), told)
		})
	}
}

func TestPlanModeRunsCommandsAndKeepsNothing(t *testing.T) {
	f := sealedFixture(t, rewrite+"; git commit -qam second", "bash script.sh", "npm install")
	connect, calls := localService(t)
	f.write("script.sh", connect)
	f.run(0, "-p", "--plan", "--approve", "all", "go")
	results := f.model.Last().Results()
	testkit.Contains(t, results[0], "rewritten-2", "Plan mode is on, so nothing was changed", "a.txt, src/b.txt", "dist", "second")
	testkit.Contains(t, results[1], "a local service", "cannot run for real")
	testkit.Contains(t, results[2], "Denied", "it needs the network", "commands such as tests")
	testkit.Equal(t, f.bash("git status -s --ignored; git log --format=%s"), "?? script.sh\nfirst\n")
	testkit.Equal(t, calls.Load(), 0)
}

func TestARehearsalThatDoesNotFinishIsDiscarded(t *testing.T) {
	const command = "echo two > a.txt; echo started-$((1+1)); sleep 600"
	t.Run("timeout", func(t *testing.T) {
		f := sealedRepository(t).talkTo(llmtest.Start(t, llmtest.Use("run_cmd", llmtest.Args{"command": command, "timeout": 1}), llmtest.Say("All done.")))
		f.run(0, "-p", "--approve", "edits", "go")
		testkit.Contains(t, f.told(), "Timed out", "nothing was changed")
		f.expect("a.txt", "one\n")
	})
	t.Run("esc", func(t *testing.T) {
		f := sealedFixture(t, command)
		d := f.sit(120, 30, "--approve", "edits")
		d.enter("go")
		d.WaitFor("started-2", "sealed")
		d.Press("esc")
		d.waitIdle("Interrupted")
		d.say("and now", "All done.")
		testkit.Contains(t, f.told(), "started-2", "nothing was changed")
		f.expect("a.txt", "one\n")
	})
}

func TestAFileSavedDuringTheReviewStopsTheLanding(t *testing.T) {
	f := sealedRepository(t).talkTo(llmtest.Start(t,
		llmtest.Calling("", llmtest.Run(rewrite), llmtest.Run("git commit -qam second")), llmtest.Say("All done.")))
	d := f.sit(120, 40)
	d.enter("go")
	d.WaitFor("rewritten-2", "y accept")
	f.write("src/b.txt", "mine\n")
	d.Press("y")
	d.waitIdle("All done.")
	testkit.Equal(t, f.bash("cat a.txt src/b.txt; git status -s --ignored"), "one\nmine\n M src/b.txt\n")
	results := f.model.Last().Results()
	testkit.Contains(t, results[0], "src/b.txt", "nothing was changed")
	testkit.Contains(t, results[1], "Not run, because an error stopped")
}

func TestRehearsalCanBeTurnedOff(t *testing.T) {
	for name, flags := range map[string][]string{"setting": nil, "flag": {"--no-sandbox"}} {
		t.Run(name, func(t *testing.T) {
			f := sealedFixture(t, "bash -c 'echo ran-$((1+1))'; make")
			if flags == nil {
				f.configure(askFirst)
			}
			f.run(3, append(flags, "-p", "go")...)
			testkit.Lacks(t, f.told(), "ran-2")
			testkit.Lacks(t, f.model.Last().System, "sealed")
			testkit.Lacks(t, f.run(0, append(flags, "check", "make")...).stdout, "rehearsed")
		})
	}
}

// While one sub-agent's review is open, another's command that changes nothing runs to its end.
func TestSubagentsRehearseSideBySide(t *testing.T) {
	reviewing := make(chan struct{})
	var checked atomic.Bool
	f := sealedRepository(t)
	f.talkTo(llmtest.Serve(t, func(r llmtest.Request) llmtest.Reply {
		switch task, started := withoutDate(r.Messages[0].Text), len(r.Messages) > 1; {
		case strings.HasSuffix(task, "split") && !started:
			return llmtest.Calling("", llmtest.Delegate("first"), llmtest.Delegate("second"), llmtest.Delegate("check"))
		case strings.HasSuffix(task, "split"):
			return llmtest.Say("All done.")
		case started:
			checked.CompareAndSwap(false, r.LastResult() == "one\n[exit 0]")
			return llmtest.Say("Reported.")
		case strings.HasSuffix(task, "check"):
			reply := llmtest.Calling("", llmtest.Run("bash check.sh"))
			reply.Hold = reviewing
			return reply
		default:
			name := task[strings.LastIndexAny(task, " \n")+1:]
			return llmtest.Calling("", llmtest.Run("echo made > "+name+".txt"))
		}
	}))
	f.write("check.sh", "cat a.txt")
	d := f.sit(140, 40)
	d.enter("split")
	d.WaitFor("y accept")
	close(reviewing)
	d.WaitUntil(func(string) bool { return checked.Load() })
	for landed := 1; landed <= 2; landed++ {
		d.WaitUntil(func(screen string) bool {
			waiting := func(name string) bool {
				return strings.Contains(screen, name+": edits need approval") && f.read(name) == absent
			}
			return strings.Contains(screen, "y accept") && (waiting("first.txt") || waiting("second.txt"))
		})
		d.Press("y")
		d.WaitUntil(func(string) bool { return strings.Count(f.read("first.txt")+f.read("second.txt"), "made") == landed })
	}
	d.waitIdle("All done.")
}
