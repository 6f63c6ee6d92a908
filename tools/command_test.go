//go:build unix

package tools_test

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"rein/internal/shell"
	"rein/internal/testkit"
	"rein/tools"
)

// commandTools calls run_cmd and job as the loop would.
type commandTools struct {
	t        *testing.T
	run, job tools.Tool
}

func newCommandTools(t *testing.T) commandTools {
	home := t.TempDir()
	workspace, err := tools.OpenWorkspace(t.TempDir())
	testkit.Must(t, err)
	sh := shell.New(shell.Options{Dir: workspace.Root, Env: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TMPDIR=" + t.TempDir()}})
	t.Cleanup(sh.Close)
	both := tools.Commands(sh, workspace, time.Minute)
	return commandTools{t, both[0], both[1]}
}

func (c commandTools) call(ctx context.Context, tool tools.Tool, args string, grant tools.Grant) tools.Result {
	c.t.Helper()
	action, err := tool.Prepare(args)
	testkit.Must(c.t, err)
	result, err := action.Run(ctx, grant)
	testkit.Must(c.t, err)
	return result
}

// approved runs text in place of the proposed command, as after the user has edited it.
func (c commandTools) approved(text string, confine shell.Confinement) tools.Result {
	c.t.Helper()
	return c.call(c.t.Context(), c.run, `{"command": "echo proposed"}`, tools.Grant{Subject: tools.Subject{Command: text}, Confine: confine})
}

func TestCommandResults(t *testing.T) {
	c := newCommandTools(t)
	for text, want := range map[string]string{
		"echo edited":                        "edited\n[exit 0]",
		"true":                               "[no output]\n[exit 0]",
		"echo 失败 >&2; exit 2":                "失败\n[exit 2]",
		`printf '\033[31mred\033]0;x\a\r\n'`: "red\n[exit 0]",
		`printf 'a\377\376b\000c\344\270'`:   "a\uFFFDbc\uFFFD\n[exit 0]",
		`printf 'one\rtwo\r\rthree\r'`:       "one\ntwo\n\nthree\n[exit 0]",
		`printf '\r10%%\r20%%\n'`: "20%\n[4 bytes that carriage returns overwrote are left out, as for a progress bar. " +
			`To see them, pipe the output through tr '\r' '\n'.]` + "\n[exit 0]",
		`printf 'a\0\r\0b\0'`:  "a\nb\n[exit 0]",
		`printf 'a\r\r\nb\r'`:  "a\nb\n[exit 0]",
		`printf 'a\0\r\0\n\0'`: "a\n[exit 0]", // UTF-16
	} {
		if got := c.approved(text, shell.Unconfined); got.Text != want || got.Failed == strings.HasSuffix(want, "[exit 0]") {
			t.Errorf("%s: got %+v, want %q", text, got, want)
		}
	}
	if got := c.approved("sleep 300 &", shell.Unconfined); got.Failed || !strings.Contains(got.Text, "set background") {
		t.Errorf("got %+v", got)
	}
}

func TestManyRedrawsAreLeftOutAndCounted(t *testing.T) {
	c := newCommandTools(t)
	got := c.approved(`echo first; printf '%s\r' {1..20000}; printf '\nlast'`, shell.Unconfined).Text
	testkit.Contains(t, got, "first\n20000\nlast\n[108887 bytes that carriage returns overwrote are left out", `tr '\r' '\n'`)
	if len(got) > 300 {
		t.Errorf("the result has %d bytes", len(got))
	}
}

func TestLongCommandOutputKeepsItsEnds(t *testing.T) {
	c := newCommandTools(t)
	for _, middle := range []string{"seq 200000", "yes 汉字 | head -n 99999 | tr -d '\n'", `yes $'\377' | head -c 26000`} {
		text := c.approved("echo first; "+middle+"; echo last", shell.Unconfined).Text
		if len(text) > tools.MaxResult || !utf8.ValidString(text) || !strings.HasPrefix(text, "first\n") ||
			!strings.HasSuffix(text, "last\n[exit 0]") || !strings.Contains(text, "bytes left out") {
			t.Errorf("%s: %d bytes: %.30q … %q", middle, len(text), text, text[len(text)-30:])
		}
	}
}

func TestCommandTimeoutAndInterrupt(t *testing.T) {
	c := newCommandTools(t)
	got := c.call(t.Context(), c.run, `{"command": "x", "timeout": 0.1}`, tools.Grant{Subject: tools.Subject{Command: "sleep 300"}})
	if !got.Failed || !strings.Contains(got.Text, "Timed out after 100ms") {
		t.Errorf("got %+v", got)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	grant := tools.Grant{Subject: tools.Subject{Command: "echo so far; sleep 300"}, Progress: func(string) { cancel() }}
	got = c.call(ctx, c.run, `{"command": "x", "timeout": 1e300}`, grant)
	if !got.Failed || got.Summary != "interrupted" || !strings.HasPrefix(got.Text, "so far\n") {
		t.Errorf("got %+v", got)
	}
}

func TestABlockedCommandNamesTheWayOut(t *testing.T) {
	if err := shell.Sandbox(); err != nil {
		t.Skip(err)
	}
	c := newCommandTools(t)
	for confine, says := range map[shell.Confinement]bool{shell.ReadOnly: true, shell.InWorkspace: true, shell.Unconfined: false} {
		if got := c.approved("echo x > ~/file", confine); got.Failed != says || strings.Contains(got.Text, "unsandboxed") != says {
			t.Errorf("confinement %d: got %+v", confine, got)
		}
	}
}

func TestBackgroundJob(t *testing.T) {
	c := newCommandTools(t)
	c.approved("mkfifo next", shell.Unconfined)
	started := c.call(t.Context(), c.run, `{"command": "x", "background": true}`, tools.Grant{Subject: tools.Subject{Command: "echo ready; cat next; sleep 300"}})
	seen := started.Text
	if started.Summary != "started job 1" || !strings.Contains(seen, "[job 1: running") {
		t.Fatalf("got %+v", started)
	}
	c.approved("echo request > next", shell.Unconfined)
	for !strings.Contains(seen, "request") {
		seen += c.call(t.Context(), c.job, `{"id": 1}`, tools.Grant{}).Text
	}
	stopped := c.call(t.Context(), c.job, `{"id": 1, "stop": true}`, tools.Grant{})
	if strings.Count(seen, "ready") != 1 || stopped.Failed || stopped.Text != "[no output]\n[job 1: stopped]" {
		t.Errorf("got %q, then %+v", seen, stopped)
	}
	if _, err := c.job.Prepare(`{"id": 2}`); err == nil {
		t.Error("an unknown job was accepted")
	}
}

func TestAJobThatFailsAtOnceSaysSo(t *testing.T) {
	c := newCommandTools(t)
	got := c.call(t.Context(), c.run, `{"command": "x", "background": true}`, tools.Grant{Subject: tools.Subject{Command: "echo port in use; exit 1"}})
	seen := got.Text
	for strings.Contains(got.Text, "[job 1: running") { // only on a starved machine
		got = c.call(t.Context(), c.job, `{"id": 1}`, tools.Grant{})
		seen += got.Text
	}
	if !got.Failed || got.Summary != "job 1: exit 1" || !strings.Contains(seen, "port in use\n") {
		t.Errorf("got %q, then %+v", seen, got)
	}
}
