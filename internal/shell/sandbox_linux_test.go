package shell

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rein/internal/testkit"
)

// sandboxed returns a shell in base/dir, after running setup in base. Its home folder is new, and base is closed to it.
func sandboxed(t *testing.T, dir, setup string, env ...string) (sh *Shell, base string) {
	t.Helper()
	if err := Sandbox(); err != nil {
		t.Skip(err)
	}
	base, err := filepath.EvalSymlinks(t.TempDir())
	testkit.Must(t, err)
	env = append([]string{"HOME=" + base + "/home", "TMPDIR=" + base + "/tmp", "BASE=" + base,
		"GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.com", "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.com"}, env...)
	for i := range env {
		env[i] = strings.ReplaceAll(env[i], "$BASE", base)
	}
	succeeds(t, open(t, base, env...), Unconfined, "set -e; mkdir home tmp work; "+setup)
	return open(t, filepath.Join(base, dir), env...), base
}

func succeeds(t *testing.T, sh *Shell, confine Confinement, text string) {
	t.Helper()
	if report := run(t, sh, confine, text); report.Status != 0 {
		t.Fatalf("%s: exit %d: %s", text, report.Status, report.Tail)
	}
}

func blocked(t *testing.T, sh *Shell, confine Confinement, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if report := run(t, sh, confine, text); report.Status == 0 || !strings.Contains(report.Tail, "Permission denied") {
			t.Errorf("%s: exit %d: %s", text, report.Status, report.Tail)
		}
	}
}

func TestAReadOnlyCommandWritesNothing(t *testing.T) {
	sh, base := sandboxed(t, "work", "echo kept > work/file")
	succeeds(t, sh, ReadOnly, "cat file >/dev/null && echo x >/dev/stderr && cat <<< text <(ls)")
	blocked(t, sh, ReadOnly, "echo x > file", "touch new", "mkdir new", "mv file other", "ln -s file link", "touch $TMPDIR/new")
	// rein itself stays free.
	if err := os.WriteFile(filepath.Join(base, "new"), nil, 0o600); err != nil {
		t.Error(err)
	}
	succeeds(t, sh, Unconfined, "grep -q kept file && touch ../other")
}

func TestOnlyAReadOnlyCommandLosesTCP(t *testing.T) {
	sh, _ := sandboxed(t, "work", "")
	if abi() < 4 {
		t.Skip("this Landlock cannot restrict TCP")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	defer listener.Close()
	connect := fmt.Sprintf(": </dev/tcp/127.0.0.1/%d", listener.Addr().(*net.TCPAddr).Port)
	blocked(t, sh, ReadOnly, connect)
	succeeds(t, sh, InWorkspace, connect)
}

func TestAConfinedCommandWritesOnlyToItsFolders(t *testing.T) {
	sh, _ := sandboxed(t, "work", "echo kept > outside; ln -s ../outside work/link; mkdir -p home/go/bin home/.npm/bin home/.cache/pip",
		"PATH=$BASE/home/.npm/bin:"+os.Getenv("PATH"))
	succeeds(t, sh, InWorkspace, "mkdir -p a/b && echo x > a/b/c && ln a/b/c d && mv a/b/c $(mktemp) && touch ~/.cache/pip/x")
	blocked(t, sh, InWorkspace, "echo x > ../outside", "echo x > link", "touch ~/.bashrc", "touch ~/go/bin/x", "touch ~/.cache/x", "touch ~/.npm/bin/x")
}

func TestALinkCannotWidenTheSandbox(t *testing.T) {
	sh, _ := sandboxed(t, "work", "mkdir work/.git work/cache", "GOCACHE=$BASE/work/cache")
	succeeds(t, sh, InWorkspace, "rmdir .git cache && ln -s ~ .git && ln -s ~ cache")
	blocked(t, sh, InWorkspace, "touch ~/.bashrc")
}

func TestGoBuildsWithAFreshHome(t *testing.T) {
	sh, _ := sandboxed(t, "work", "cd work; echo 'module a' > go.mod; echo 'package a' > a.go", "GOTOOLCHAIN=local")
	succeeds(t, sh, Unconfined, "go telemetry off") // or go leaves a process of its own writing to the home folder
	succeeds(t, sh, InWorkspace, "go build ./... && ls ~/.cache/go-build/README && touch ~/go/pkg/mod/x")
}

func TestGitCommitsWhereverTheRepositoryIs(t *testing.T) {
	const setup = "cd work; git init -q; git commit -q --allow-empty -m first; mkdir sub; git worktree add -q ../linked; "
	for _, dir := range []string{"work", "work/sub", "linked"} {
		sh, _ := sandboxed(t, dir, setup)
		succeeds(t, sh, InWorkspace, "touch new && git add new && git commit -qm second")
		blocked(t, sh, InWorkspace, "touch ../new")
	}
	sh, _ := sandboxed(t, "stranger", setup+"mkdir ../stranger; cp ../linked/.git ../stranger")
	blocked(t, sh, InWorkspace, "touch $BASE/work/.git/hooks/new")
}

func TestGitStartsNoMonitorThatARepositoryNames(t *testing.T) {
	sh, _ := sandboxed(t, "work", "cd work; git init -q; touch a; git add a; git config core.fsmonitor 'touch ran; false'")
	succeeds(t, sh, Unconfined, "git status && test ! -e ran")
}

func TestOlderKernelsAreAskedOnlyForWhatTheyKnow(t *testing.T) {
	for version, known := range map[int]struct{ files, network uint64 }{2: {1<<14 - 1, 0}, 3: {1<<15 - 1, 0}, 4: {1<<15 - 1, 3}} {
		if attr := restrictions(version, false); attr.Handled_access_fs&^known.files != 0 || attr.Handled_access_net != known.network {
			t.Errorf("version %d: %+v", version, attr)
		}
	}
}
