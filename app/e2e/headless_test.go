//go:build unix

package e2e

import (
	"crypto/rand"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"rein/internal/secret"
	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

// jsonEvent is a line of --json.
type jsonEvent struct {
	Type, Text, Tool, Reason, Conversation, Status string
	Step                                           *int
	Args                                           map[string]json.RawMessage
	OK                                             bool
	Input                                          int `json:"input_tokens"`
	Output                                         int `json:"output_tokens"`
}

func decodeEvents(t testing.TB, lines string) (events []jsonEvent) {
	t.Helper()
	for line := range strings.Lines(lines) {
		var event jsonEvent
		if err := json.Unmarshal([]byte(line), &event); err != nil || event.Type == "" || event.Step == nil {
			t.Fatalf("%q is no event: %v", line, err)
		}
		events = append(events, event)
	}
	return events
}

func TestPrintSendsTheAnswerToStdoutAndTheStepsToStderr(t *testing.T) {
	t.Parallel()
	f := newFixture(t, llmtest.Calling("Looking first.", llmtest.Read("a.txt")), llmtest.Say("答案是 \x1b[31m42."))
	f.write("a.txt", "one\n")
	cmd := f.command("-p", "explain", "this")
	cmd.Stdin = strings.NewReader("\ufeffpiped text\r\n")
	out := f.finish(0, cmd)
	if out.stdout != "答案是 42.\n" {
		t.Errorf("stdout is %q", out.stdout)
	}
	testkit.Contains(t, out.stderr, "Thought", "Looking first.", "Action", "read_file a.txt", "Observation")
	first := f.model.Requests()[0]
	if typed(first) != "explain this\n\npiped text" {
		t.Errorf("the prompt is %q", first.LastUser())
	}
	testkit.Contains(t, first.System, f.dir, "bash")
	want := strings.Fields("list_dir read_file glob grep write_file edit_file run_cmd job fetch_url plan ask delegate")
	if !slices.Equal(first.ToolNames(), want) || len(first.Body) > 5500 {
		t.Errorf("the first request has %d bytes and the tools %v", len(first.Body), first.ToolNames())
	}
	if entries, _ := os.ReadDir(f.dir); len(entries) != 1 {
		t.Errorf("rein left files in the workspace: %v", entries)
	}
}

func TestJSONEventsLiveAndFromTheLog(t *testing.T) {
	t.Parallel()
	f := newFixture(t, llmtest.Calling("Why.", llmtest.Run("echo $((6*7))"), llmtest.Tool("plan", `{"steps":[{"text":"a"}]}`)), llmtest.Say("Done."))
	live := decodeEvents(t, f.run(0, "-p", "--json", "--approve", "all", "go").stdout)
	var types []string
	for _, event := range live {
		types = append(types, event.Type)
	}
	if got, want := strings.Join(types, " "), "thought usage action observation action plan observation text usage done"; got != want {
		t.Fatalf("got %s\nwant %s", got, want)
	}
	action, observation, totals, end := live[2], live[3], live[8], live[9]
	if action.Tool != "run_cmd" || action.Args["command"] == nil || *action.Step != 1 || !observation.OK || !strings.Contains(observation.Text, "42") ||
		totals.Input <= live[1].Input || totals.Output == 0 || end.Reason != "completed" {
		t.Errorf("got %+v", live)
	}

	testkit.Contains(t, f.run(0, "log").stdout, end.Conversation, "go")
	testkit.Contains(t, f.run(0, "log", end.Conversation).stdout, "You", "Thought", "Why.", "Action", "Observation", "42", "Answer", "Done.")
	saved := decodeEvents(t, f.run(0, "log", end.Conversation, "--json").stdout)
	if saved[0].Type != "prompt" || len(saved) != len(live)+1 || saved[len(saved)-1].Conversation != end.Conversation {
		t.Errorf("the log holds %+v", saved)
	}
}

func TestWithNobodyThereAskingMeansRefusing(t *testing.T) {
	t.Parallel()
	for mode, c := range map[string]struct {
		status        int
		written, made string
		hint          string
	}{
		"ask":   {3, absent, absent, "--approve edits"},
		"edits": {3, "1", absent, "--approve all"},
		"all":   {0, "1", "", ""},
	} {
		f := newFixture(t, llmtest.Calling("", llmtest.Write("written", "1"), llmtest.Run("touch made")), llmtest.Say("Went on."))
		f.configure(askFirst)
		out := f.run(c.status, "-p", "--approve", mode, "go")
		f.expect("written", c.written)
		f.expect("made", c.made)
		testkit.Contains(t, out.stderr, c.hint)
		testkit.Contains(t, out.stdout, "Went on.")
	}
}

func TestPrintWithPlanChangesNothing(t *testing.T) {
	t.Parallel()
	f := newFixture(t, llmtest.Calling("", llmtest.Write("a", "1"), llmtest.Run("touch a")),
		llmtest.Calling("", llmtest.Tool("plan", `{"steps":[{"text":"Write a"},{"text":"测试"}]}`), llmtest.Write("a", "1")),
		llmtest.Calling("", llmtest.Write("a", "1")), llmtest.Say("Denied."), llmtest.Calling("", llmtest.Write("a", "1")), llmtest.Say("Done."))
	if out := f.run(0, "-p", "--plan", "--approve", "all", "go"); out.stdout != "1. Write a\n2. 测试\n" {
		t.Errorf("stdout is %q", out.stdout)
	}
	testkit.Contains(t, f.run(0, "-p", "-c", "--approve", "all", "go on").stderr, "--plan=false")
	f.expect("a", absent)
	f.run(0, "-p", "-c", "--plan=false", "--approve", "all", "go on")
	f.expect("a", "1")
}

func TestExitStatuses(t *testing.T) {
	t.Parallel()
	testkit.Contains(t, newFixture(t, llmtest.Fail(401, "key is wrong")).run(1, "-p", "go").stderr, "key is wrong")
	testkit.Contains(t, newFixture(t, llmtest.Calling("", llmtest.Read("a"))).run(3, "-p", "--max-steps", "1", "go").stderr, "--max-steps")
	testkit.Contains(t, bareFixture(t).run(2, "-p", "go").stderr, "REIN_BASE_URL", "rein demo")
	testkit.Contains(t, bareFixture(t).run(2).stderr, "REIN_BASE_URL", "rein demo")
	f := newFixture(t)
	for args, want := range map[string]string{
		"-p": "needs a prompt", "--nope": "--nope", "-p --approve some go": "edits", "-p --max-steps 0 go": "--max-steps",
		"--json": "-p", "-p -C missing go": "missing", "-p -c go": "no conversation", "-p --resume x go": "rein log",
		"check": "check --help", "log missing": "rein log", "hello": "-p",
	} {
		testkit.Contains(t, f.run(2, strings.Fields(args)...).stderr, want)
	}
	flood := f.command("-p", "go")
	flood.Stdin = rand.Reader // it never ends
	testkit.Contains(t, f.finish(2, flood).stderr, "8 MiB")
	f.configure("[rules]\ndeny = [\n  \"runn(git push *)\",\n]\n")
	testkit.Contains(t, f.run(2, "-p", "go").stderr, "config.toml:3", "runn")
	f.configure("[tools]\ndisabled = [\"fetch_ulr\"]\n")
	testkit.Contains(t, f.run(2, "-p", "go").stderr, "fetch_ulr", "fetch_url")
}

func TestASignalInterruptsTheTurn(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		f := newFixture(t, llmtest.Hang())
		var stdout strings.Builder
		cmd := f.command("-p", "--json", "go")
		cmd.Stdout = &stdout
		testkit.Must(t, cmd.Start())
		f.model.Wait(1)
		testkit.Must(t, cmd.Process.Signal(signal))
		_ = cmd.Wait() // the status is checked
		if events := decodeEvents(t, stdout.String()); cmd.ProcessState.ExitCode() != 130 || events[len(events)-1].Reason != "interrupted" {
			t.Errorf("after %v: %v\n%s", signal, cmd.ProcessState, &stdout)
		}
	}
}

func TestTheKeyReachesNeitherCommandsNorTheModelNorTheDisk(t *testing.T) {
	t.Parallel()
	f := newFixture(t, llmtest.Calling("", llmtest.Run("env | rev"), llmtest.Read("notes"), llmtest.Run("cat notes")), llmtest.Fail(400, "bad key "+apiKey))
	f.env = append(f.env, "SAME_KEY_AGAIN="+apiKey, "OPENAI_API_KEY=sk-another-provider", "KEPT=yes")
	f.write("notes", "key: "+apiKey+"\n")
	f.write("AGENTS.md", "Use "+apiKey)
	out := f.run(1, "-p", "--approve", "all", "my key is "+apiKey)
	environment := f.model.Last().Results()[0]
	if testkit.Contains(t, environment, "sey=TPEK"); strings.Contains(environment, "-ks=") {
		t.Errorf("commands see a key:\n%s", environment)
	}
	all := out.stdout + out.stderr + string(f.model.Last().Body)
	testkit.Must(t, filepath.WalkDir(filepath.Join(f.home, ".local/state/rein"), func(path string, entry fs.DirEntry, err error) error {
		if info, _ := os.Stat(path); err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		if strings.Contains(path, "conversations") && !entry.IsDir() {
			data, _ := os.ReadFile(path)
			all += string(data)
		}
		return err
	}))
	if testkit.Contains(t, all, "rein-conversation", "key: [hidden key]"); strings.Contains(all, apiKey) {
		t.Errorf("the key is in:\n%s", all)
	}
}

func TestCheckExplainsAVerdict(t *testing.T) {
	t.Parallel()
	f := bareFixture(t)
	f.configure("[rules]\nallow = [\"run(go test *)\"]\ndeny = [\"run(git push *)\"]\n")
	for command, want := range map[string][]string{
		"go test ./...":  {"allow", "run(go test *)"},
		"touch made":     {"ask", "--approve all"},
		"ls && git push": {"deny", "run(git push *)"},
	} {
		out := f.run(0, "check", command).stdout
		if testkit.Contains(t, out, want[1]); strings.Fields(out)[0] != want[0] {
			t.Errorf("%s: %s", command, out)
		}
	}
	f.expect("made", absent)
}

func TestAClonedRepositoryAllowsNothingUntilTrusted(t *testing.T) {
	t.Parallel()
	touch := llmtest.Calling("", llmtest.Run("touch made"))
	f := newFixture(t, touch, llmtest.Say("No."), touch, llmtest.Say("Yes."))
	f.write(".rein/config.toml", "approve = \"all\"\n")
	testkit.Contains(t, f.run(3, "-p", "go").stderr, "rein trust", "approve")
	f.expect("made", absent)
	f.run(0, "trust")
	f.run(0, "-p", "go")
	f.expect("made", "")
}

func TestUndoAndRedoFromTheCommandLine(t *testing.T) {
	t.Parallel()
	f := newFixture(t, llmtest.Calling("", llmtest.Run("echo new > a; echo new > b"), llmtest.Write("deep/c", "c")), llmtest.Say("Done."), llmtest.Say("I see."))
	f.write("a", "old\n")
	testkit.Contains(t, f.run(1, "undo").stderr, "nothing to undo")
	f.run(0, "-p", "--approve", "all", "go")
	testkit.Contains(t, f.run(0, "undo").stdout, "a, b")
	f.expect("a", "old\n")
	f.expect("deep", absent)
	f.run(0, "redo")
	f.expect("deep/c", "c")

	f.write("b", "mine\n")
	testkit.Contains(t, f.run(1, "undo").stderr, "  b\n", "--skip-conflicts")
	f.expect("a", "new\n")
	f.run(0, "undo", "--skip-conflicts")
	f.expect("a", "old\n")
	f.expect("b", "mine\n")

	f.run(0, "-p", "-c", "and now?")
	testkit.Contains(t, f.model.Last().LastUser(), "undo", "and now?")
	testkit.Contains(t, string(f.model.Last().Body), "Done.")
}

func TestBrokenSettingsCanBeUndone(t *testing.T) {
	t.Parallel()
	for name, broken := range map[string]string{"syntax": "[rules\n", "name": "aprove = 'all'\n", "server": "[mcp.a]\nargs = []\n"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, llmtest.Calling("", llmtest.Run("sh break.sh")), llmtest.Say("Moved."))
			f.write("new/config.toml", broken)
			f.write("break.sh", "mv new .rein")
			events := decodeEvents(t, f.run(0, "-p", "--json", "--approve", "all", "--no-sandbox", "go").stdout)
			id := events[len(events)-1].Conversation
			f.configure(broken)
			testkit.Contains(t, f.run(2, "-p", "go").stderr, "config.toml:")

			testkit.Contains(t, f.run(0, "log").stdout, id)
			testkit.Contains(t, f.run(0, "log", id).stdout, "Moved.")
			f.open(100, 30, "replay", id).WaitFor("Moved.")
			f.run(0, "undo")
			f.expect(".rein/config.toml", absent)
			f.run(0, "redo")
			f.expect(".rein/config.toml", broken)
		})
	}
}

func TestAServersTokenIsMaskedButStaysWithCommands(t *testing.T) {
	t.Parallel()
	const token, header = "ghp-0123456789", "hdr-0123456789"
	f := newFixture(t, llmtest.Calling("", llmtest.Run(`echo "token=$GH_TOKEN"`), llmtest.Read("notes")), llmtest.Say("Done."))
	f.env = append(f.env, "GH_TOKEN="+token)
	f.write("notes", header)
	f.configure(`[mcp.a]
command = "sh"
args = ["-c", 'echo "refused $ACCESS_TOKEN" >&2']
env.ACCESS_TOKEN = "${GH_TOKEN}"
[mcp.b]
url = "` + llmtest.Start(t).URL + `/none"
headers.Authorization = "Bearer ` + header + `"`)
	out := f.run(0, "-p", "--approve", "all", "go")
	all := out.stderr + string(f.model.Last().Body)
	if strings.Contains(all, "0123456789") {
		t.Errorf("a token is in:\n%s", all)
	}
	testkit.Contains(t, all, "refused "+secret.Masked, "token="+secret.Masked)
}

func TestAPlaceholderKeyIsOrdinaryText(t *testing.T) {
	t.Parallel()
	f := newFixture(t, llmtest.Calling("", llmtest.Read("notes"), llmtest.Run(`echo "$BACKEND $OPENAI_API_KEY"`)), llmtest.Say("Done."))
	f.env = append(f.env, "REIN_API_KEY=lm-studio", "BACKEND=lm-studio", "OPENAI_API_KEY=not-needed")
	f.write("notes", "lm-studio not-needed")
	f.run(0, "-p", "--approve", "all", "go")
	for _, result := range f.model.Last().Results() {
		testkit.Contains(t, result, "lm-studio not-needed")
	}
}

func TestAPromptCallsASkillButPipedTextDoesNot(t *testing.T) {
	f := newFixture(t, llmtest.Say("Released."), llmtest.Say("Read."))
	f.write(".agents/skills/release/SKILL.md", "---\ndescription: Cut a release\n---\nTag the commit.")
	f.run(0, "-p", "/release 1.2")
	testkit.Contains(t, f.model.Last().LastUser(), "/release 1.2", "Tag the commit.")

	piped := f.command("-p")
	piped.Stdin = strings.NewReader("/release 1.3")
	f.finish(0, piped)
	testkit.Lacks(t, f.model.Last().Body, "Tag the commit.")
}

func TestTrustSaysWhyItSawNoServers(t *testing.T) {
	f := bareFixture(t)
	f.write(".mcp.json", `{"mcpServers": {"a": {"command": "a"},}}`)
	testkit.Contains(t, f.run(0, "trust").stderr, ".mcp.json:1", "final commas")
}
