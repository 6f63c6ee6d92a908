package repo_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rein/internal/ignore"
	"rein/internal/repo"
	"rein/internal/testkit"
)

func TestARepositoryAndItsWorktrees(t *testing.T) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	base, err := filepath.EvalSymlinks(t.TempDir())
	testkit.Must(t, err)
	at := func(name string) string { return filepath.Join(base, name) }
	git := func(args string) string {
		cmd := exec.Command("git", strings.Fields("-c user.name=a -c user.email=a@example.com "+args)...)
		cmd.Dir = base
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("git %s: %v: %s", args, err, out)
		}
		return string(out)
	}
	git("init -b feature/中文 main")
	git("-C main commit --allow-empty -m first")
	git("-C main worktree add ../side")
	git("-C main worktree add --detach ../loose")
	testkit.Write(t, at("main/.git/info/exclude"), "*.log\n")
	testkit.Must(t, os.MkdirAll(at("main/a/.git"), 0o700), os.Mkdir(at(".git"), 0o700)) // empty, so no repositories
	for name, want := range map[string]struct{ gitDir, branch string }{
		"main":  {"main/.git", "feature/中文"},
		"side":  {"main/.git/worktrees/side", "side"},
		"loose": {"main/.git/worktrees/loose", git("-C main rev-parse HEAD")[:7]},
	} {
		root, dir := at(name), at(name+"/a/b")
		testkit.Equal(t, repo.Root(dir), root)
		testkit.Equal(t, repo.GitDir(root), at(want.gitDir))
		testkit.Equal(t, repo.CommonDir(root), at("main/.git"))
		testkit.Equal(t, repo.Branch(dir), want.branch)
		if !ignore.For(dir).Ignores(filepath.Join(dir, "x.log"), false) {
			t.Errorf("%s: info/exclude was not read", name)
		}
	}
	if root := repo.Root(base); strings.HasPrefix(root, base) {
		t.Errorf("the folder above them has the root %s", root)
	}
}
