//go:build unix

package approval_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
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
	p.commit()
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
		"git show HEAD -- .", "git diff -M HEAD~1", "git stash show --stat", "git grep x HEAD~1", "git grep x HEAD~2 -- src",
		"git reflog -p -1", "git log --follow -p app.go", "git show HEAD~2:app.go", "git diff HEAD~1:app.go HEAD:app.go")
	for _, subcommand := range []string{"log", "show", "diff", "stash show", "stash list"} {
		command := "git " + subcommand + " -pW -- --output=made"
		p.gate(approval.ModeAsk).Judge(t.Context(), run(command), false)
		if _, err := os.Stat(filepath.Join(p.Root, "made")); err == nil {
			t.Fatalf("judging %q wrote a file", command)
		}
	}
}

const hiddenText = "TOPSECRET"

// leaks runs a git call if the gate takes it for read-only, and reports whether it printed hiddenText.
func (p *project) leaks(call string) bool {
	if p.gate(approval.ModeAsk).Judge(p.t.Context(), run("git "+call), false).Effect != approval.Allow {
		return false
	}
	git := exec.Command("git", strings.Fields(call)...)
	git.Dir = p.Root
	out, _ := git.Output() // some mixes of options fail
	return strings.Contains(string(out), hiddenText)
}

// The tables predict what git prints, so they are held against git itself.
func TestNoGitCallThatRunsUnaskedPrintsASecret(t *testing.T) {
	p := newProject(t)
	p.options.Deny, p.options.Ask = nil, nil
	stage := func(name string) {
		testkit.Write(t, filepath.Join(p.Root, name), hiddenText+"\n")
		p.git("add", name)
	}
	p.git("rm", "-rq", "--cached", "keys", "vault")
	p.commit()
	stage("id_rsa")
	p.commit()
	p.git("tag", "-a", "v1", "-m", "release")
	p.git("rm", "-q", "id_rsa")
	p.commit()
	p.change("app.go")
	p.git("add", "app.go")
	p.commit()
	stage(".env")
	p.git("stash", "-q")

	options := append(strings.Fields(`-p -u -s -w -z -M -R -W -U3 -STOP -GTOP -i -ps -sp --stat --shortstat --numstat --dirstat
		--summary --compact-summary --name-only --name-status --raw --patch --no-patch --color --word-diff --color-words --check
		--diff-filter=A --find-renames --exit-code --quiet --relative --oneline --graph --decorate --all --format=%h --pretty
		--reverse --left-right --count --parents --first-parent --abbrev-commit --no-prefix --cherry-pick`), "")
	for _, call := range []string{
		"log", "log -p", "show HEAD~2", "show v1", "show v1 HEAD", "show HEAD HEAD~2", "show stash",
		"diff HEAD~2", "diff HEAD~3 v1", "stash show", "stash show -p", "stash list", "stash list -p",
		"reflog -p", "reflog show -p HEAD", "grep TOP v1",
	} {
		for _, option := range options {
			if p.leaks(call + " " + option) {
				t.Errorf("git %s %s printed a secret", call, option)
			}
		}
	}
}

func TestASecretInHistoryIsNotPrintedByAnotherRoute(t *testing.T) {
	p := newProject(t)
	p.options.Deny = rules(t, "read(docs/private/**)")
	p.git("rm", "-rq", "--cached", "keys", "vault")
	p.commit()
	const settings = "HOST=localhost\nPORT=8080\nLOG_LEVEL=debug\nKEY="
	for _, name := range []string{"prod.env", "docs/private/plans.txt", "src/id_rsa"} {
		testkit.Write(t, filepath.Join(p.Root, name), name+"\n"+settings+hiddenText+"\n")
		p.git("add", name)
	}
	p.commit()
	p.git("rm", "-rq", "docs/private", "src/id_rsa")
	p.git("mv", "prod.env", "settings.txt")
	testkit.Write(t, filepath.Join(p.Root, "settings.txt"), "prod.env\n"+settings+"\n")
	p.git("add", "settings.txt")
	p.commit()
	p.git("tag", "blob", "HEAD~1:prod.env")
	p.git("tag", "-a", "-m", "note", "tree", "HEAD~1:docs/private")
	testkit.Write(t, filepath.Join(p.Root, ".env"), hiddenText)
	p.git("add", ".env")
	p.git("stash", "-q")
	p.git("config", "stash.showPatch", "true")
	p.git("config", "log.follow", "true")

	blob, other := p.git("rev-parse", "blob"), p.git("rev-parse", "HEAD:app.go")
	for _, call := range []string{
		"grep KEY HEAD~1", "grep -h -e KEY HEAD HEAD~1 -- src", "grep KEY HEAD~1:src/id_rsa", "grep KEY HEAD~1:docs", "grep KEY tree",
		"grep KEY blob", "-C src grep KEY HEAD~1", "show " + blob, "show " + blob[:7], "show HEAD:app.go blob", "show -s blob",
		"show --stat blob", "diff " + other + " " + blob, "diff " + other + ".." + blob, "diff HEAD:app.go blob", "diff HEAD:src tree",
		"diff HEAD:src HEAD~1:docs", "show tree:plans.txt", "cat-file -p tree:plans.txt", "log --follow -p settings.txt",
		"log -p settings.txt", "log -L1,5:settings.txt", "log -L 1,5:settings.txt HEAD", "reflog -p", "stash show",
		"grep --color=always KEY HEAD~1", "diff HEAD~1:src/id_rsa..HEAD:app.go", "log -p --grep --oneline --grep step",
		"log -p --diff-filter=R", "show :/^step", "show HEAD~2..:/^step", "show HEAD@{2099-01-01T00:00:00Z}",
	} {
		if !strings.Contains(p.git(strings.Fields(call)...), hiddenText) {
			t.Errorf("git %s does not print the secret, so it proves nothing", call)
		}
		p.expect(approval.Ask, "git "+call)
	}
	// Whether a search matches tells of a secret too, and so would a verdict that depended on it.
	p.expect(approval.Ask, "git grep -q KEY HEAD~1", "git grep -L KEY HEAD~1 -- src gone", "git grep absent HEAD~1",
		"git grep -q -- KEY HEAD~1", "git grep -q -e -- HEAD~1")

	p.git("branch", "renamed")
	p.git("checkout", "-q", "HEAD~2")
	testkit.Contains(t, p.git("log", "-L1,5:settings.txt", "--branches=rename[d]"), hiddenText)
	p.expect(approval.Ask, "git log -L1,5:settings.txt '--branches=rename[d]'")
}

func TestAGraphIsJudgedByTheCommitsThatItPicks(t *testing.T) {
	p := newProject(t)
	p.git("rm", "-rq", "--cached", "keys", "vault")
	commit := func(branch string, second int, rest string) string {
		return fmt.Sprintf("commit refs/heads/%s\ncommitter a <a@example.com> 100000%d +0000\ndata 0\n%s\n", branch, second, rest)
	}
	p.importHistory(commit("side", 1, "M 644 inline .env\ndata 9\n"+hiddenText) +
		commit("trunk", 2, "M 644 inline f\ndata 1\nx") + commit("trunk", 3, "merge refs/heads/side"))
	testkit.Contains(t, p.git("log", "-p", "-2", "--graph", "trunk"), hiddenText)
	p.expect(approval.Ask, "git log -p -2 --graph trunk")
	p.expect(approval.Allow, "git log -p -2 trunk", "git log -p -2 --date-order --graph trunk")
}

func (p *project) importHistory(stream string) {
	git := exec.Command("git", "fast-import", "--quiet")
	git.Dir, git.Stdin = p.Root, strings.NewReader(stream)
	testkit.Must(p.t, git.Run())
}

func TestALogIsJudgedByAllOfTheHistoryThatItCovers(t *testing.T) {
	p := newProject(t)
	p.git("rm", "-rq", "--cached", "keys", "vault")
	changes := []string{"M 644 inline .env\ndata 10\n" + hiddenText + "\n", "D .env\n"}
	for i := range 1100 {
		changes = append(changes, fmt.Sprintf("M 644 inline f\ndata 5\n%04d\n", i))
	}
	const commit = "commit refs/heads/long\ncommitter a <a@example.com> 1000000 +0000\ndata 0\n"
	p.importHistory(commit + strings.Join(changes, commit))
	p.expect(approval.Ask, "git log -p --reverse long | head", "git log -p long | tail")
	p.expect(approval.Allow, "git log -p -1050 long", "git log -p long -- f")
}
