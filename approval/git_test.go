//go:build unix

package approval_test

import (
	"os"
	"path/filepath"
	"testing"

	"rein/approval"
	"rein/internal/testkit"
)

func TestGitIsNotReadOnlyWhenItsConfigNamesAProgram(t *testing.T) {
	for _, key := range []string{"diff.external", "diff.x.textconv", "filter.x.clean", "gpg.program"} {
		p := newProject(t)
		p.git("config", "--file", "extra", key, "./program")
		p.git("config", "include.path", "../extra")
		verdict := p.gate(approval.ModeAsk).Judge(t.Context(), run("git status"), false)
		testkit.Equal(t, verdict.Effect, approval.Ask)
		testkit.Contains(t, verdict.Reason, key)
	}
}

func TestGitPrintsFreelyWhenNoSecretIsTracked(t *testing.T) {
	p := newProject(t)
	p.git("rm", "-rq", "--cached", "keys", "vault")
	for _, command := range []string{"git diff", "git log -p", "git show", "git grep KEY"} {
		if verdict := p.gate(approval.ModeAsk).Judge(t.Context(), run(command), true); verdict.Effect != approval.Allow {
			t.Errorf("%s: got %s (%s)", command, verdict.Effect, verdict.Reason)
		}
	}
}

func TestGitReadsFreelyInAWorkspaceBelowTheRoot(t *testing.T) {
	p := newProject(t)
	p.options.Workspace.Root = filepath.Join(p.Root, "src")
	p.expect(approval.Allow, "git show HEAD:src/lib.go", "git status -- ':!vendor'", "git ls-files :/")
}

func TestAPatchIsJudgedByTheFilesInIt(t *testing.T) {
	p := newProject(t)
	p.commit()
	p.change("app.go")
	p.expect(approval.Allow, "git diff", "git diff -U10 HEAD", "cd src && git diff", "git diff --cached", "git diff -- --output=made")
	p.expect(approval.Ask, "git show", "git log -p", "git show :/step app.go keys")
	p.git("add", "app.go")
	p.commit()
	p.expect(approval.Allow, "git show", "git show HEAD", "git diff HEAD~1")
	p.expect(approval.Ask, "git show HEAD~1", "git show -2")
	p.change("vault/plans.txt")
	p.expect(approval.Ask, "git diff", "cd src && git diff")
	p.git("rm", "-rq", "--cached", "keys", "vault") // the patch that stops tracking them holds them whole
	p.expect(approval.Ask, "git diff --cached")
	p.commit()
	p.expect(approval.Ask, "git show", "git diff HEAD~1")
	if _, err := os.Stat(filepath.Join(p.Root, "made")); err == nil {
		t.Error("judging wrote a file")
	}
}

func TestAPatchWithASecretThatIsOnlyInHistoryAsks(t *testing.T) {
	p := newProject(t)
	p.git("rm", "-rq", "--cached", "vault")
	p.commit()
	p.git("rm", "-rq", "keys")
	p.commit()
	p.change("app.go")
	p.git("add", "app.go")
	p.commit()
	p.git("add", ".env")
	p.git("stash", "-q")
	p.expect(approval.Ask,
		"git log -p", "git log -p -2", "git log --graph --oneline --color -p", "git log -p --format=%h -S env", "git log -p -- keys",
		"cd src && git log -p", "git show HEAD~1 HEAD", "git show HEAD~1 -- .", "git show -W HEAD~1", "git diff -M HEAD~2",
		"git stash show -p", "git stash list -p")
	p.expect(approval.Allow,
		"git log", "git log --stat", "git log -p -1", "git log -p HEAD~1..", "git log -p -- src", "git log -p app.go",
		"git show HEAD -- .", "git diff -M HEAD~1", "git stash show")
	for _, subcommand := range []string{"log", "show", "diff", "stash show", "stash list"} {
		command := "git " + subcommand + " -pW -- --output=made"
		p.gate(approval.ModeAsk).Judge(t.Context(), run(command), false)
		if _, err := os.Stat(filepath.Join(p.Root, "made")); err == nil {
			t.Fatalf("judging %q wrote a file", command)
		}
	}
}
