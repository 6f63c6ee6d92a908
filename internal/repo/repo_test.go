package repo_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rein/internal/ignore"
	"rein/internal/repo"
)

func TestARepositoryAndItsWorktrees(t *testing.T) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	base, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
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
	if err := os.WriteFile(at("main/.git/info/exclude"), []byte("*.log\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]struct{ gitDir, branch string }{
		"main":  {"main/.git", "feature/中文"},
		"side":  {"main/.git/worktrees/side", "side"},
		"loose": {"main/.git/worktrees/loose", git("-C main rev-parse HEAD")[:7]},
	} {
		root, dir := at(name), at(name+"/a/b")
		if repo.Root(dir) != root || repo.GitDir(root) != at(want.gitDir) || repo.CommonDir(root) != at("main/.git") || repo.Branch(dir) != want.branch {
			t.Errorf("%s: got %q", name, []string{repo.Root(dir), repo.GitDir(root), repo.CommonDir(root), repo.Branch(dir)})
		}
		if !ignore.For(dir).Ignores(filepath.Join(dir, "x.log"), false) {
			t.Errorf("%s: info/exclude was not read", name)
		}
	}
	if root := repo.Root(base); strings.HasPrefix(root, base) {
		t.Errorf("the folder above them has the root %s", root)
	}
}
