//go:build unix

package approval_test

import (
	"os"
	"path/filepath"
	"testing"

	"rein/approval"
	"rein/internal/folders"
	"rein/internal/testkit"
)

func TestGitIsNotReadOnlyWhenItsConfigNamesAProgram(t *testing.T) {
	for _, key := range []string{"diff.external", "diff.x.textconv", "filter.x.clean", "gpg.program"} {
		p := newProject(t)
		p.git("config", "--file", "extra", key, "./program")
		p.git("config", "include.path", "../extra")
		verdict := p.gate(approval.ModeAsk).Judge(t.Context(), run("git status"), approval.Unrestricted)
		testkit.Equal(t, verdict.Effect, approval.Ask)
		testkit.Contains(t, verdict.Reason, key)
	}
}

// printing are calls of git that print the content of files.
var printing = []string{
	"git diff", "git diff --cached", "git diff HEAD -- app.go", "git diff HEAD~1", "git show", "git show HEAD:app.go", "git log -p",
	"git log -L 1,5:app.go", "git grep KEY", "git grep KEY HEAD~1", "git stash show", "git reflog -p", "git cat-file -p 5d308e1",
	"git show --stat 5d308e1", "cd src && git show HEAD:./lib.go",
}

func TestGitPrintsFreelyThoughItStoresSecrets(t *testing.T) {
	p := newProject(t)
	p.git("rm", "-rq", "--cached", "vault")
	p.commit()
	p.expect(approval.Allow, printing...)
	p.expect(approval.Ask, "git show HEAD:keys/server.key", "git show HEAD:.env | rev", "git diff HEAD:.env..HEAD:app.go", "git log -p keys/*")
}

func TestGitAsksToPrintWhereARuleClosesAFileThatItStores(t *testing.T) {
	p := newProject(t)
	p.commit()
	p.expect(approval.Ask, printing...)
	p.expect(approval.Allow, "git status", "git log --stat", "git diff --name-only", "git show --stat HEAD", "git blame app.go")

	gate := p.gate(approval.ModeAll)
	expect := func(command string, want approval.Effect) {
		t.Helper()
		testkit.Equal(t, gate.Judge(t.Context(), run(command), approval.Unrestricted).Effect, want)
	}
	expect("git grep -o . | rev", approval.Ask)
	p.git("rm", "-rq", "--cached", "vault") // the patch that stops tracking it holds it whole
	expect("git diff --cached", approval.Ask)
	p.commit()
	expect("git diff HEAD -- app.go", approval.Allow)
	expect("git diff HEAD~1", approval.Ask)
	expect("git log -p", approval.Ask)
}

func TestAClosedFileIsNoticedOnceItEntersHistory(t *testing.T) {
	p := newProject(t)
	p.git("rm", "-rq", "--cached", "vault")
	p.commit()
	gate := p.gate(approval.ModeAsk)
	testkit.Equal(t, gate.Judge(t.Context(), run("git stash show -p"), approval.Unrestricted).Effect, approval.Allow)
	p.git("add", "vault")
	p.git("stash", "-q")
	testkit.Equal(t, gate.Judge(t.Context(), run("git stash show -p"), approval.Unrestricted).Effect, approval.Ask)
}

func TestAClosedFileIsNoticedInTheIndexAndInHead(t *testing.T) {
	p := newProject(t)
	p.commit()
	p.git("branch", "with-vault")
	p.git("rm", "-rq", "--cached", "vault")
	p.commit()
	gate := p.gate(approval.ModeAsk)
	expect := func(want approval.Effect) {
		t.Helper()
		testkit.Eventually(t, "the index has settled", func() bool {
			stamp, err := folders.StampOf(filepath.Join(p.Root, ".git/index"))
			return err == nil && stamp.Settled()
		})
		for range 2 { // the second answer is a remembered one
			testkit.Equal(t, gate.Judge(t.Context(), run("git diff --cached"), approval.Unrestricted).Effect, want)
		}
	}
	expect(approval.Allow)
	p.git("add", "vault")
	expect(approval.Ask)
	p.git("reset", "-q")
	expect(approval.Allow)
	p.git("symbolic-ref", "HEAD", "refs/heads/with-vault") // which changes neither the index nor any ref
	expect(approval.Ask)
	gate.Remove(func(rule approval.Rule) bool { return rule.Text == "read(vault/**)" })
	expect(approval.Allow)
}

func TestWhatGitPrintsMayBeFilteredOnlyByWholeLines(t *testing.T) {
	p := newProject(t)
	p.options.Deny = nil
	p.expect(approval.Allow,
		"git log -p | head -50", "git diff | grep -n '^+' | sort | uniq | wc -l", "git show | nl -ba | sed -n '10,20p'",
		"git diff | timeout 5 tail", "git show HEAD:package.json | jq .version", "git log --oneline | cut -c1-7",
		"git diff | head; git status --short | awk '{print $2}'", "diff <(git show HEAD:app.go) app.go")
	p.expect(approval.Ask,
		"git log -p | base64", "git show 5d308e1 | rev", "git diff | head | tr a-z A-Z", "git grep KEY | cut -c5-", "git show | head -c 90",
		"git show | grep -o .", "git show | sed 's/./& /g'", "git show | sed -n l", "git show | timeout 5 xxd", "git show | bash -c rev",
		"{ git show >&2; } 2>&1 | rev", "(ls; git log -p) | { cat; rev; }", "rev <(git show)", "git show > >(rev)",
		`printf %.90s "$(git show)"`, "git grep -o .", "git show --color-words=.", "git show :/step | rev")
}

func TestSettingsThatHoldATokenMayBeFilteredOnlyByWholeLines(t *testing.T) {
	p := newProject(t)
	p.options.Deny = nil
	reshaping := []string{
		"git remote -v | rev", "git remote get-url origin | cut -d@ -f1", "git config remote.origin.url | base64", "cat .git/config | rev",
		"rev .git/config", "base64 <.git/config", "{ rev; } <.git/config", "grep -o . .git/config", "grep -r url .git | rev", "rev <(git remote -v)",
	}
	p.git("remote", "add", "origin", "https://git.example.com/shop.git")
	p.expect(approval.Allow, reshaping...)
	p.git("remote", "set-url", "origin", "https://ci:Zx81kQp0aa@git.example.com/shop.git")
	p.expect(approval.Ask, reshaping...)
	p.expect(approval.Allow, "git remote -v", "git remote -v | head -1", "cat .git/config | grep url", "git remote -v; ls | rev", "ls .git/config | rev")
}

func TestGitDiffOutsideARepositoryComparesFolders(t *testing.T) {
	p := newProject(t)
	testkit.Must(t, os.RemoveAll(filepath.Join(p.Root, ".git")))
	p.expect(approval.Ask, "git diff keys src")
	p.expect(approval.Allow, "git diff docs src")
}

func TestGitReadsFreelyInAWorkspaceBelowTheRoot(t *testing.T) {
	p := newProject(t)
	p.options.Workspace.Root = filepath.Join(p.Root, "src")
	p.expect(approval.Allow, "git show HEAD:src/lib.go", "git status -- ':!vendor'", "git ls-files :/")
}
