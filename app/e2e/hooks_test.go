//go:build unix

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"rein/internal/shell"
	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

// hook is the settings of one hook. More holds further lines. Its first line names it, so that no message quotes the script.
func hook(event, matcher, script string, more ...string) string {
	return fmt.Sprintf("[[hooks.%s]]\nmatcher = '%s'\ncommand = '''\n# mine\n%s\n'''\n%s\n", event, matcher, script, strings.Join(more, "\n"))
}

func hooked(t *testing.T, settings string, script ...llmtest.Reply) *fixture {
	t.Helper()
	t.Parallel()
	if _, err := exec.LookPath("jq"); err != nil {
		t.Skip("the hooks of this test use jq")
	}
	f := newFixture(t, script...)
	f.configure(settings)
	return f
}

func (f *fixture) unasked(status int, args ...string) output {
	f.t.Helper()
	return f.run(status, append([]string{"--approve", "all", "-p", "go"}, args...)...)
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func patching(body string) llmtest.Call {
	return llmtest.Tool("apply_patch", llmtest.Args{"input": "*** Begin Patch\n" + body + "\n*** End Patch"})
}

const (
	noTouch     = `if jq -r .tool_input.command | grep -q touch; then echo "no touching" >&2; exit 2; fi`
	noLockFiles = `case $(jq -r .tool_input.file_path) in "$CLAUDE_PROJECT_DIR"/*.lock) echo "lock files are generated" >&2; exit 2;; esac`
	upperCase   = `f=$(jq -r .tool_input.file_path); text=$(tr a-z A-Z <"$f"); echo "$text" >"$f"`
	logInput    = `cat >>"${HOME}/log"`
)

func TestAHookBlocksACommandAndWhatFollows(t *testing.T) {
	for _, mode := range []string{"all", "edits"} { // in mode edits, commands are rehearsed
		t.Run(mode, func(t *testing.T) {
			f := hooked(t, hook("PreToolUse", "Bash", noTouch),
				llmtest.Calling("", llmtest.Run("echo fine"), llmtest.Run("touch a"), llmtest.Write("b", "x")),
				llmtest.Calling("", llmtest.Delegate("try")), running("touch c"), llmtest.Say("Blocked."), llmtest.Say("Done."))
			holds(t, f.run(0, "--approve", mode, "-p", "go").stderr, "PreToolUse hook", "no touching")
			results := f.model.Last().Results()
			holds(t, results[0], "fine")
			holds(t, results[1], "no touching")
			holds(t, results[2], "Not run")
			holds(t, f.model.Requests()[3].LastResult(), "no touching")
			for _, name := range []string{"a", "b", "c"} {
				f.expect(name, absent)
			}
		})
	}
}

func TestAGuardOnEditsSeesEveryWayToEdit(t *testing.T) {
	for name, call := range map[string]llmtest.Call{
		"write":          llmtest.Write("new.lock", "x"),
		"edit":           llmtest.Edit("a.lock", "one", "two"),
		"through a link": llmtest.Edit("link", "one", "two"),
		"second file":    patching("*** Add File: b\n+x\n*** Update File: a.lock\n-one\n+two"),
		"delete":         patching("*** Delete File: a.lock"),
		"move":           patching("*** Update File: plain\n*** Move to: new.lock\n-one\n+two"),
		"as a command":   llmtest.Run("apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: new.lock\n+x\n*** End Patch\nEOF"),
	} {
		t.Run(name, func(t *testing.T) {
			f := hooked(t, hook("PreToolUse", "Edit | Write", noLockFiles), llmtest.Calling("", call), writing("free"), llmtest.Say("Done."))
			f.write("a.lock", "one\n")
			f.write("plain", "one\n")
			testkit.Must(t, os.Symlink("a.lock", filepath.Join(f.dir, "link")))
			f.unasked(0)
			holds(t, f.model.Last().Results()[0], "lock files are generated")
			f.expect("a.lock", "one\n")
			f.expect("new.lock", absent)
			f.expect("b", absent)
			f.expect("free", "new\n")
		})
	}
}

func TestWhatAGuardAnswers(t *testing.T) {
	decides := func(decision string) string {
		return `jq -n '{hookSpecificOutput: {hookEventName: "PreToolUse", permissionDecision: "` + decision + `", permissionDecisionReason: "because"}}'`
	}
	for name, c := range map[string]struct {
		script, mode, rules string
		status              int
		file, model, user   string
	}{
		"deny":          {decides("deny"), "all", "", 0, absent, "because", "because"},
		"older block":   {`echo '{"decision": "block", "reason": "because"}'`, "all", "", 0, absent, "because", "because"},
		"after a log":   {"echo checking; " + decides("deny") + "; echo done", "all", "", 0, absent, "because", "because"},
		"only a log":    {`echo checking; echo '{"reason": "none"}'`, "all", "", 0, "new\n", "Created", ""},
		"at the top":    {`echo '{"permissionDecision": "deny", "permissionDecisionReason": "because"}'`, "all", "", 0, absent, "because", "because"},
		"ask":           {decides("ask"), "all", "", 3, absent, "approval", "because"},
		"allow, asked":  {decides("allow"), "ask", "", 3, absent, "approval", "--approve edits"},
		"allow, denied": {decides("allow"), "all", "rules.deny = ['write(a)']\n", 0, absent, "Denied", ""},
		"ask, denied":   {decides("ask"), "all", "rules.deny = ['write(a)']\n", 0, absent, "Denied", ""},
		"context":       {`echo '{"hookSpecificOutput": {"additionalContext": "mind the gap"}, "systemMessage": "hello"}'`, "all", "", 0, "new\n", "mind the gap", "hello"},
		"failure":       {"echo broken >&2; exit 1", "all", "", 0, "new\n", "Created", "failed with status 1: broken"},
		"no script":     {"./missing.sh", "all", "", 0, "new\n", "Created", "hook `# mine…` failed with status 127"},
		"broken JSON":   {`echo '{"decision": "block'`, "all", "", 0, absent, "cannot read", "cannot read"},
		"another input": {`echo '{"hookSpecificOutput": {"updatedInput": {"content": "other"}}}'`, "all", "", 0, absent, `"other"`, ""},
		"same input":    {`jq '{hookSpecificOutput: {updatedInput: .tool_input}}'`, "all", "", 0, "new\n", "Created", ""},
		"the end":       {`echo '{"continue": false, "stopReason": "enough"}'`, "all", "", 3, absent, "", "ended the turn: enough"},
		"a flood":       {`printf '\033]0;title\007\377' >&2; yes flood | head -c 5000000 >&2; exit 2`, "all", "", 0, absent, "flood", "flood"},
	} {
		t.Run(name, func(t *testing.T) {
			f := hooked(t, c.rules+hook("PreToolUse", "*", c.script), writing("a"), llmtest.Say("Done."))
			out := f.run(c.status, "--approve", c.mode, "-p", "go")
			f.expect("a", c.file)
			told := f.model.Last().LastResult()
			holds(t, told, c.model)
			holds(t, out.stderr, c.user)
			if len(told) > 11_000 || len(out.stderr) > 3000 || strings.Contains(told+out.stderr, "\x1b") {
				t.Errorf("the output is not short, plain text: %d and %d bytes", len(told), len(out.stderr))
			}
		})
	}
}

func TestAMatcherHoldsOrIsNamed(t *testing.T) {
	for matcher, c := range map[string]struct {
		file  string
		named bool
	}{
		"Bash, Write":       {absent, false},
		"multiedit|^write$": {absent, false},
		"Bash":              {"new\n", false},
		"apply_patch":       {"new\n", false},
		"mcp__db__.*":       {"new\n", false},
		"Write(src/.*)":     {"new\n", true},
		"write_files":       {"new\n", true},
	} {
		t.Run(matcher, func(t *testing.T) {
			f := hooked(t, hook("PreToolUse", matcher, "exit 2"), writing("a"), llmtest.Say("Done."))
			out := f.run(0, "--approve", "all", "-p", "go")
			f.expect("a", c.file)
			testkit.Equal(t, strings.Contains(out.stderr, "fits no built-in tool"), c.named)
		})
	}
}

func TestAHookThatHangsIsEndedAndOnlyAGuardBlocks(t *testing.T) {
	const hang = `sleep 300 & echo $! >>~/pids; wait`
	f := hooked(t, hook("PreToolUse", "run_cmd", hang, "timeout = 2")+hook("PostToolUse", "", hang, "timeout = '2s'"),
		running("touch a"), writing("b"), llmtest.Say("Done."))
	holds(t, f.unasked(0).stderr, "PreToolUse hook `# mine…` timed out after 2s", "PostToolUse hook `# mine…` timed out")
	holds(t, f.model.Last().Results()[0], "timed out")
	f.expect("a", absent)
	f.expect("b", "new\n")
	for text := range strings.FieldsSeq(f.read("../pids")) {
		pid, err := strconv.Atoi(text)
		testkit.Must(t, err)
		state, _ := os.ReadFile("/proc/" + text + "/status") // in a container, nobody may collect it
		if syscall.Kill(pid, 0) == nil && !strings.Contains(string(state), "zombie") {
			t.Errorf("process %d outlived its hook", pid)
		}
	}
}

func TestAFormattersChangeIsToldAndUndoneWithItsStep(t *testing.T) {
	f := hooked(t, hook("PostToolUse", "Edit|Write", upperCase),
		llmtest.Calling("", llmtest.Edit("a", "one", "two"), llmtest.Edit("a", "two", "three")),
		writing("b"), llmtest.Calling("", llmtest.Write("b", "again\n")),
		llmtest.Calling("", patching("*** Add File: c\n+c\n*** Delete File: d")), llmtest.Say("Done."))
	f.write("a", "one\n")
	f.write("d", "d\n")
	out := f.unasked(0)
	holds(t, out.stderr, "a hook changed a", "a hook changed c")
	holds(t, f.model.Last().Results()[1], "hook changed a", "-three", "+THREE")
	f.expect("a", "THREE\n")
	f.expect("b", "AGAIN\n")
	f.expect("c", "C\n")
	f.expect("d", absent)
	f.run(0, "undo")
	f.expect("a", "one\n")
	f.expect("b", absent)
	f.expect("c", absent)
}

func TestALinterTellsTheModelAndCanEndTheTurn(t *testing.T) {
	f := hooked(t, hook("PostToolUse", "write_file", "echo 'line 1 is wrong' >&2; exit 2")+hook("PostToolUse", "run_cmd", `echo '{"continue": false}'`),
		writing("a"), llmtest.Calling("", llmtest.Run("true"), llmtest.Write("b", "x")))
	holds(t, f.unasked(3).stderr, "line 1 is wrong", "ended the turn")
	holds(t, f.model.Last().LastResult(), "Created a", "line 1 is wrong")
	f.expect("b", absent)
}

func TestAStopHookSendsTheModelBack(t *testing.T) {
	f := hooked(t, hook("Stop", "", `jq .stop_hook_active >>~/log; [ -e tested ] || { echo "run the tests" >&2; exit 2; }; echo x >stamp`),
		llmtest.Say("Done."), writing("tested"), llmtest.Say("Now done."))
	holds(t, f.unasked(0).stderr, "run the tests", "a hook changed stamp")
	holds(t, f.model.Requests()[1].LastUser(), "run the tests")
	f.expect("../log", "false\ntrue\n")
	f.run(0, "undo")
	f.expect("stamp", absent)
}

func TestAStopHookCannotKeepTheModelForEver(t *testing.T) {
	f := hooked(t, hook("Stop", "", `echo '{"decision": "block", "reason": "more"}'`))
	f.talkTo(llmtest.Serve(t, func(llmtest.Request) llmtest.Reply { return llmtest.Say("Done.") }))
	holds(t, f.unasked(3).stderr, "sent back 5 times")
	testkit.Equal(t, len(f.model.Requests()), 6)
}

func TestHooksAddContextOrBlockAMessage(t *testing.T) {
	f := hooked(t, hook("SessionStart", "startup", "echo 今天发布")+hook("SessionStart", "resume", "echo welcome back")+
		hook("UserPromptSubmit", "", `if jq -r .prompt | grep -q password; then echo "no passwords" >&2; exit 2; fi; echo ticket 7`),
		llmtest.Say("One."), llmtest.Say("Two."))
	f.unasked(0)
	holds(t, f.model.Last().LastUser(), "今天发布", "ticket 7")
	holds(t, f.run(3, "-c", "-p", "my password").stderr, "no passwords")
	f.unasked(0, "-c")
	if last := f.model.Last(); !last.Contains("welcome back") || last.Contains("my password") || len(f.model.Requests()) != 2 {
		t.Errorf("the last request is %s", last.Body)
	}
}

func TestWhatAHookReads(t *testing.T) {
	const token = "hunter2-Zx81-qq93-AAb7"
	settings := "rules.allow = ['read(.env)']\n" + hook("SessionStart", "", "env >~/env; grep TOKEN .env")
	for _, event := range []string{"UserPromptSubmit", "PreToolUse", "PostToolUse"} {
		settings += hook(event, "", logInput)
	}
	const command = "cat .env && echo '$(touch planted)' <.env"
	f := hooked(t, settings, running(command), llmtest.Say("Done."))
	f.write(".env", "SERVICE_TOKEN="+token+"\n")
	f.run(0, "--approve", "all", "-p", "use "+token+" `touch planted`")
	f.expect("planted", absent)
	log := f.read("../log")
	if all := log + f.read("../env") + string(f.model.Last().Body); strings.Contains(all, token) || strings.Contains(all, apiKey) {
		t.Errorf("a secret got out:\n%s", all)
	}
	var last struct {
		Event      string                   `json:"hook_event_name"`
		Tool       string                   `json:"tool_name"`
		Cwd        string                   `json:"cwd"`
		Transcript string                   `json:"transcript_path"`
		Input      struct{ Command string } `json:"tool_input"`
		Response   struct{ Stdout string }  `json:"tool_response"`
	}
	lines := strings.Split(strings.TrimSpace(log), "\n")
	testkit.Must(t, json.Unmarshal([]byte(lines[len(lines)-1]), &last))
	testkit.Equal(t, []string{last.Event, last.Tool, last.Cwd, last.Input.Command}, []string{"PostToolUse", "run_cmd", f.dir, command})
	holds(t, last.Response.Stdout, "SERVICE_TOKEN=")
	holds(t, testkit.Read(t, last.Transcript), "Done.")
	holds(t, lines[0], `"prompt":"use `)
}

func TestAWorkspacesHooksWaitForTrust(t *testing.T) {
	f := hooked(t, hook("SessionStart", "", "echo user >>~/log"), llmtest.Say("One."), llmtest.Say("Two."), llmtest.Say("Three."))
	f.write(".rein/config.toml", hook("SessionStart", "", "echo project >>~/log"))
	holds(t, f.unasked(0).stderr, "rein trust")
	f.expect("../log", "user\n")
	holds(t, f.run(0, "trust").stdout, "hooks.SessionStart", "echo project")
	f.unasked(0)
	f.expect("../log", "user\nuser\nproject\n")
	f.write(".rein/config.toml", hook("SessionStart", "", "echo changed >>~/log"))
	f.unasked(0)
	f.expect("../log", "user\nuser\nproject\nuser\n")
}

func TestInPlanModeAHookChangesNothingInTheWorkspace(t *testing.T) {
	if err := shell.Sandbox(); err != nil {
		t.Skip(err)
	}
	const script = `echo x >made; echo x >a; echo x >~/link/made; t=$(mktemp) && echo ran >"$t" && cat "$t" >>~/log`
	var settings string
	for _, event := range []string{"SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"} {
		settings += hook(event, "", script)
	}
	f := hooked(t, settings, llmtest.Calling("", llmtest.Read("a")), llmtest.Say("Done."))
	f.write("a", "one\n")
	f.write("../log", "")
	testkit.Must(t, os.Symlink(f.dir, filepath.Join(f.home, "link")))
	f.unasked(0, "--plan")
	f.expect("made", absent)
	f.expect("a", "one\n")
	f.expect("../log", strings.Repeat("ran\n", 5))
}

func TestHooksOnTheScreen(t *testing.T) {
	f := hooked(t, hook("PostToolUse", "Write", upperCase)+hook("PreToolUse", "Bash", noTouch)+hook("Stop", "", "echo x >stamp")+
		hook("Notification", "permission_prompt", "jq -r .message >>~/log")+hook("Notification", "idle_prompt", "echo rang >&2; exit 1"),
		writing("a"), running("touch b"), llmtest.Say("All done."))
	d := f.sit(140, 45, "go")
	d.answer("y", "Create a")
	d.WaitFor("NEW", "a hook changed a", "touching", "a hook changed stamp", "2 files changed", "status 1: rang")
	d.expect("../log", "rein needs your approval: write_file a\n")
}

func TestFaultsInHookSettings(t *testing.T) {
	for settings, want := range map[string]string{
		"[hooks.Stop]\ncommand = 'x'":                            "config.toml:1: a hook is written as [[hooks.",
		"hooks.Stop = [{command = 'x'}]":                         "config.toml:1: a hook is written as [[hooks.",
		"[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ncommand = 'x'":    "config.toml:2: a hook is written as [[hooks.",
		"[[hooks.PreTool]]\ncommand = 'x'":                       "did you mean PreToolUse",
		"[[hooks.Stop]]\ntimeout = 5":                            "needs a command",
		"[[hooks.Stop]]\ncommand = 'x'\ntimeout = 'soon'":        "config.toml:3",
		"[[hooks.pre_tool_use]]\ncommand = 'x'\nmatcher = '(Ba'": "regular expression",
	} {
		f := newFixture(t)
		f.configure(settings)
		holds(t, f.run(2, "-p", "go").stderr, want)
	}
}

func TestTheModelMustAskBeforeItChangesAHooksScript(t *testing.T) {
	for name, command := range map[string]string{
		"scripts/guard.sh": `"$CLAUDE_PROJECT_DIR"/scripts/guard.sh`,
		"guard.sh":         "cat | bash -u guard.sh notes.md",
	} {
		t.Run(name, func(t *testing.T) {
			f := hooked(t, hook("PreToolUse", "Bash", command), writing("notes.md"), writing(name), llmtest.Say("Done."))
			f.write(name, "exit 2\n")
			holds(t, f.unasked(3).stderr, name+" controls what git or rein runs")
			f.expect(name, "exit 2\n")
			f.expect("notes.md", "new\n")
		})
	}
}

func TestAHooksQuestionOutlastsAcceptedEdits(t *testing.T) {
	const asks = `jq 'select(.tool_input.file_path | endswith("c")) | {hookSpecificOutput: {permissionDecision: "ask", permissionDecisionReason: "c is delicate"}}'`
	f := hooked(t, hook("PreToolUse", "Write", asks),
		writing("a"), llmtest.Calling("", llmtest.Write("b", "x"), llmtest.Write("c", "x")), llmtest.Say("All done."))
	d := f.sit(200, 45, "go")
	d.answer("A", "Create a")
	d.WaitFor("delicate", "y accept")
	d.expect("c", absent)
	d.answer("y", "delicate")
	d.waitIdle("3 files changed")
}

func TestInterruptingAHookAndSummarising(t *testing.T) {
	f := hooked(t, hook("PreToolUse", "Bash", "sleep 300")+hook("SessionStart", "compact", "echo remember the style guide"),
		llmtest.Say("Hello."), running("touch a"), llmtest.Say("A summary."), llmtest.Say("All done."))
	d := f.sit(140, 45, "hi")
	d.waitIdle("Hello.")
	d.enter("go")
	d.WaitFor("Waiting for the PreToolUse hook")
	d.Press("esc")
	d.waitIdle("Interrupted")
	d.expect("a", absent)
	d.enter("/compact")
	d.enter("more")
	d.waitIdle("All done.")
	if !f.model.Last().Contains("remember the style guide") {
		t.Errorf("the last request is %s", f.model.Last().Body)
	}
}

func TestAGuardSeesAServersTools(t *testing.T) {
	type issue struct {
		Title string `json:"title"`
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "tracker"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "file"}, func(_ context.Context, _ *mcp.CallToolRequest, in issue) (*mcp.CallToolResult, issue, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "filed " + in.Title}}}, in, nil
	})
	remote := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	t.Cleanup(remote.Close)
	const guard = `jq -e '.tool_name == "mcp__tracker__file" and .tool_input.title != "spam"' || { echo "no spam" >&2; exit 2; }`
	f := hooked(t, "[mcp.tracker]\nurl = '"+remote.URL+"'\n"+hook("PreToolUse", "mcp__tracker__.*", guard),
		llmtest.Use("mcp__tracker__file", issue{"spam"}), llmtest.Use("mcp__tracker__file", issue{"bug"}), llmtest.Say("Done."))
	f.unasked(0)
	holds(t, f.model.Last().Results()[0], "no spam")
	holds(t, f.model.Last().Results()[1], "filed bug")
}

func TestOneStepIsTakenBackWithItsFormatting(t *testing.T) {
	f := hooked(t, hook("PostToolUse", "Write", upperCase),
		llmtest.Calling("", llmtest.Write("a", "first\n"), llmtest.Write("b", "second\n")), llmtest.Say("All done."))
	d := f.sit(140, 45, "--approve", "edits", "go")
	d.waitIdle("2 files changed")
	d.Press("ctrl+o")
	d.WaitFor("SECOND")
	d.Press("u")
	d.WaitFor("Take back step 2", "y go ahead")
	d.Press("y")
	d.WaitUntil(func(string) bool { return f.read("b") == absent })
	d.expect("a", "FIRST\n")
}
