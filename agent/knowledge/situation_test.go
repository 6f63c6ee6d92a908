//go:build unix

package knowledge

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"rein/internal/testkit"
	"rein/tools"
)

const headline = "Today is Monday, 2030-03-04."

func newRepository(t *testing.T, files map[string]string) home {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	h := newHome(t, files)
	h.write("repo/.git/config", "")
	h.git("init", "-b", "主线")
	h.git("add", ".")
	h.git("commit", "-m", "first")
	return h
}

func (h home) git(args ...string) {
	git := exec.Command("git", append([]string{"-c", "user.name=a", "-c", "user.email=a@example.com"}, args...)...)
	git.Dir = filepath.Join(h.dir, "repo")
	if out, err := git.CombinedOutput(); err != nil {
		h.t.Fatalf("git %s: %v: %s", args, err, out)
	}
}

func (h home) situation(workspace string) *Situation {
	return &Situation{
		Workspace: tools.Workspace{Root: filepath.Join(h.dir, workspace)}, Wait: time.Minute,
		Hidden: func(path string) bool { return strings.Contains(path, "/private/") },
		Now:    func() time.Time { return time.Date(2030, 3, 4, 23, 0, 0, 0, time.Local) },
	}
}

// script writes a program into the folder bin, and returns its path.
func (h home) script(name, body string) string {
	path := filepath.Join(h.dir, "bin", name)
	h.write("bin/"+name, "#!/bin/sh\n"+body+"\n")
	testkit.Must(h.t, os.Chmod(path, 0o700))
	return path
}

func TestTheStatusIsShortAndNamesNothingThatIsClosed(t *testing.T) {
	h := newRepository(t, map[string]string{"repo/app/old/private/plan": "1", "repo/top": "1"})
	s := h.situation("repo/app")
	testkit.Equal(t, s.Describe(t.Context()), headline+" Git is on 主线.\nThe working tree is clean.")

	for _, name := range []string{"app/main.go", "app/old/private/plan", "app/private/new", "app/说明 1.md", "app/two\nlines", "app/new/a", "top"} {
		h.write("repo/"+name, "changed")
	}
	_, status, _ := strings.Cut(s.Describe(t.Context()), ":\n")
	testkit.Equal(t, status, " M main.go\n?? new/\n?? \"two\\nlines\"\n?? 说明 1.md\n(2 not listed)")

	for i := range 300 {
		h.write(fmt.Sprint("repo/app/file", i), "")
	}
	if text := s.Describe(t.Context()); len(text) > 450 || !strings.HasSuffix(text, "not listed)") {
		t.Error(text)
	}
}

func TestTheStatusRunsNothingOfTheRepositorysAndWritesNothing(t *testing.T) {
	h := newRepository(t, map[string]string{"repo/.gitattributes": "a filter=One\nb filter=two", "repo/a": "1", "repo/b": "1", "other/diary": ""})
	ran := filepath.Join(h.dir, "ran")
	program := h.script("post-index-change", "touch "+ran)
	for key, value := range map[string]string{
		"filter.One.clean": program, "filter.One.required": "true", "filter.two.process": program,
		"core.fsmonitor": program, "core.hooksPath": filepath.Dir(program), "core.worktree": filepath.Join(h.dir, "other"),
	} {
		h.git("config", key, value)
	}
	for _, name := range []string{"repo/a", "repo/b", "repo/app/main.go"} {
		testkit.Must(t, os.Chtimes(filepath.Join(h.dir, name), time.Time{}, time.Unix(1e9, 0)))
	}
	index := testkit.Read(t, filepath.Join(h.dir, "repo/.git/index"))
	testkit.Contains(t, h.situation("repo").Describe(t.Context()), "clean")

	h.git("config", "filter.x=y.clean", program)
	h.write("repo/.gitattributes", "a filter=x=y")
	testkit.Equal(t, h.situation("repo").Describe(t.Context()), headline+" Git is on 主线.")

	if _, err := os.Stat(ran); err == nil || testkit.Read(t, filepath.Join(h.dir, "repo/.git/index")) != index {
		t.Error("a program ran, or the index changed")
	}
}

func TestASlowGitIsNotAwaitedAndNoneRunsOutsideARepository(t *testing.T) {
	h := newRepository(t, map[string]string{"plain/a": ""})
	ran := filepath.Join(h.dir, "ran")
	t.Setenv("PATH", filepath.Dir(h.script("git", "touch "+ran))+":"+os.Getenv("PATH"))
	testkit.Equal(t, h.situation("plain").Describe(t.Context()), headline)
	if _, err := os.Stat(ran); err == nil {
		t.Error("git ran outside a repository")
	}

	h.script("git", "exec sleep 600") // it writes nothing, since it may outlive the test
	slow := h.situation("repo")
	slow.Wait = 50 * time.Millisecond
	slow.Prepare()
	testkit.Equal(t, slow.Describe(t.Context()), headline+" Git is on 主线.")
}
