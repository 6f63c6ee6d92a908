//go:build unix

package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	_ "rein/app/cli" // so that a change to the program outdates cached results
	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
	"rein/internal/testkit/termtest"
)

const apiKey = "sk-test-0123456789abcdef"

var program string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "rein-e2e-")
	if err == nil {
		program = filepath.Join(dir, "rein")
		build := exec.Command("go", "build", "-o", program, "rein")
		build.Stderr = os.Stderr
		err = build.Run()
	}
	status := 1
	if err == nil {
		status = m.Run()
	} else {
		fmt.Fprintln(os.Stderr, "cannot build rein:", err)
	}
	_ = os.RemoveAll(dir)
	os.Exit(status)
}

// fixture is a new user: an empty home folder, a workspace, and a scripted model.
type fixture struct {
	t         testing.TB
	home, dir string
	env       []string // a later entry overrides an earlier one
	model     *llmtest.Server
}

func newFixture(t testing.TB, script ...llmtest.Reply) *fixture {
	t.Helper()
	return bareFixture(t).talkTo(llmtest.Start(t, script...))
}

// bareFixture has no model set up.
func bareFixture(t testing.TB) *fixture {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	testkit.Must(t, err)
	// A rein that is killed leaves its copies for the next start to remove, and the kernel closes a folder in each.
	t.Cleanup(func() { _ = exec.Command("chmod", "-R", "u+rwx", filepath.Join(home, ".local/state/rein")).Run() })
	f := &fixture{t: t, home: home, dir: filepath.Join(home, "project")}
	testkit.Must(t, os.Mkdir(f.dir, 0o755))
	f.env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "TERM=xterm-256color", "COLORTERM=truecolor", "LANG=C.UTF-8"}
	return f
}

func (f *fixture) talkTo(model *llmtest.Server) *fixture {
	f.model = model
	f.env = append(f.env, "REIN_BASE_URL="+model.URL, "REIN_API_KEY="+apiKey, "REIN_MODEL="+llmtest.Model)
	return f
}

// write creates a file, named relative to the workspace.
func (f *fixture) write(name, text string) {
	f.t.Helper()
	testkit.Write(f.t, filepath.Join(f.dir, name), text)
}

// configure writes the user's config.toml.
func (f *fixture) configure(toml string) { f.write("../.config/rein/config.toml", toml) }

const absent = "(absent)"

// read returns a file's text, or absent.
func (f *fixture) read(name string) string {
	f.t.Helper()
	data, err := os.ReadFile(filepath.Join(f.dir, name))
	if errors.Is(err, os.ErrNotExist) {
		return absent
	}
	testkit.Must(f.t, err)
	return string(data)
}

// expect fails the test unless a file has exactly this text.
func (f *fixture) expect(name, text string) {
	f.t.Helper()
	if got := f.read(name); got != text {
		f.t.Fatalf("%s holds %q, want %q", name, got, text)
	}
}

func (f *fixture) command(args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = f.dir, f.env
	return cmd
}

// open starts rein in a terminal.
func (f *fixture) open(width, height int, args ...string) *termtest.Terminal {
	f.t.Helper()
	return termtest.Start(f.t, f.command(args...), width, height)
}

// output is what a run without a terminal printed.
type output struct{ stdout, stderr string }

// run runs rein without a terminal, and fails the test unless it exits with status.
func (f *fixture) run(status int, args ...string) output {
	f.t.Helper()
	return f.finish(status, f.command(args...))
}

func (f *fixture) finish(status int, cmd *exec.Cmd) output {
	f.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if cmd.ProcessState == nil || cmd.ProcessState.ExitCode() != status {
		f.t.Fatalf("%v: %v, want status %d\nstdout: %s\nstderr: %s", cmd.Args[1:], err, status, &stdout, &stderr)
	}
	return output{stdout.String(), stderr.String()}
}
