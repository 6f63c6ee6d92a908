package rehearsal_test

import (
	"errors"
	"regexp"
	"slices"
	"testing"

	"rein/internal/change"
	"rein/internal/secret"
	"rein/internal/testkit"
	"rein/internal/textfile"
)

const history = project + committed + "; git branch old; echo 2 >>src/a; git commit -qam second; git pack-refs --all; echo 3 >>src/a"

func TestGitInWordsAndItsUndo(t *testing.T) {
	for script, want := range map[string]string{
		"git add -A":                      "Changes what is staged for 1 file\n     +1 −0    src/a",
		"git commit -qam Fix -m Why":      "Commits 1 file to main: Fix\n  Why\n     +1 −0    src/a",
		"git commit -qa --amend -m 二":     "Moves the branch main from # to #, which takes 1 commit off it\nCommits 1 file to main: 二\n     +2 −0    src/a",
		"git checkout -qb a/b":            "Switches from main to a/b\nCreates the branch a/b at #, the tip of main\n  second (#)\n  Uncommitted work comes along: src/a",
		"git branch -qD old; git tag v1":  "Deletes the branch old\nCreates the tag v1 at #, the tip of main\n  second (#)",
		"git stash -q":                    "Adds to the stash",
		"git checkout -q --detach":        "Detaches HEAD at #",
		"git config a.b c; >.git/hooks/x": "Changes git's settings or hooks: config, hooks/x",
		"git worktree add -q dist/w old":  "Adds the worktree w",
		"git gc -q":                       "Packs or deletes stored objects",
		"git init -q src":                 "In src/.git: Creates a git repository",
		"rm -rf .git":                     "Deletes the git repository, with all its history",
	} {
		t.Run(script, func(t *testing.T) {
			s := newSite(t, history)
			r := s.rehearse(script)
			testkit.Equal(t, regexp.MustCompile(`[0-9a-f]{7}|Li Lei, [^)]*`).ReplaceAllString(r.Git, "#"), want)
			r.roundTrip()
			s.undo()
			s.prints("git fsck --no-dangling --no-progress; git status -s", "M src/a")
		})
	}
}

func TestWhatGoesIntoGitIsListedAndWhatStaysOut(t *testing.T) {
	const token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
	s := newSite(t, history+"; echo "+token+" >'新 file'; printf 'a\\0b' >image; echo note >notes")
	r := s.rehearse("git add '新 file' image src/a; git rm -q --cached src/deep/b")
	testkit.Contains(t, r.Git, "for 4 files", "+1 −0    新 file · new to git", "image (3 bytes, not shown) · new to git",
		"src/deep/b · removed from git", "Left unstaged: notes")
	files := r.GitFiles(textfile.Codec{}, nil)
	testkit.Equal(t, files[len(files)-1].New, secret.Masked+"\n")

	testkit.Contains(t, s.rehearse("git add notes; git commit -qm x").Git, "notes · new to git", "Left uncommitted: src/a, image, 新 file")
	testkit.Contains(t, s.rehearse("git checkout -qf -b side old").Git, "the tip of old\n  first", "Changes files with uncommitted work: src/a")
}

func TestAFileWhoseNameGitQuotesIsNotCalledUncommitted(t *testing.T) {
	s := newSite(t, history+`; echo 1 >'say "hi"'`)
	testkit.Lacks(t, s.rehearse("git add -A; git commit -qm x").Git, "Left uncommitted")
}

func TestACommitInAWorktreeNamesWhatStaysOut(t *testing.T) {
	s := newSite(t, history+"; git worktree add -q ../tree old; echo 1 >../tree/new; echo 2 >../tree/notes").at("tree")
	git := s.rehearse("git add new; git commit -qm x").Git
	testkit.Contains(t, git, "Commits 1 file to old", "Left uncommitted: notes")
	testkit.Lacks(t, git, "staged")
}

func TestACommitDoesNotHideWhatIsStagedInAnotherRepository(t *testing.T) {
	s := newSite(t, history+"; mkdir lib; cd lib; echo 1 >a"+committed+"; echo 2 >a")
	testkit.Contains(t, s.rehearse("git commit -qam x; git -C lib add a").Git, "In lib/.git: Changes what is staged for 1 file")
}

func TestHooksAreShownAndJudged(t *testing.T) {
	s := newSite(t, history)
	r := s.rehearse("git commit -qam x; echo evil >.git/hooks/pre-push")
	testkit.Equal(t, r.shown()+" "+r.entries[0].New, "+.git/hooks/pre-push evil\n")
	testkit.Equal(t, slices.Equal(r.Paths, []string{s.dir + "/.git/hooks/pre-push"}), true)
	_, err := r.try(".git/hooks/pre-push")
	testkit.Fails(t, err, "whole or not at all")
}

func TestGitThatMovedIsNotOverwritten(t *testing.T) {
	for _, meanwhile := range []string{"git commit -q --allow-empty -m mine", "git add -f run.log", "git checkout -qb other"} {
		s := newSite(t, history)
		r := s.rehearse("echo >new; git add -A; git commit -qm x")
		s.sh(meanwhile)
		before := s.picture()
		_, err := r.try()
		testkit.Equal(t, errors.Is(err, change.ErrChanged), true)
		s.expect(before)
	}
}

func TestLandingRespectsGitsLocks(t *testing.T) {
	s := newSite(t, history)
	r := s.rehearse("git commit -qam x")
	s.sh(">.git/refs/heads/main.lock")
	before := s.picture()
	_, err := r.try()
	testkit.Fails(t, err, "another git process holds .git/refs/heads/main.lock")
	s.expect(before)
}

func TestARefreshOfTheIndexIsNoMove(t *testing.T) {
	const refresh = "touch -d '1 day ago' src/deep/b; git status; touch -d '2 days ago' src/deep/b"
	s := newSite(t, history)
	copied := s.sealed("touch src/deep/b; git status")
	s.sh("git add -f run.log")
	testkit.Equal(t, s.read(copied).Empty(), true)
	s.sh("git reset -q")

	copied = s.sealed("git add -A")
	s.sh(refresh)
	r := s.read(copied)
	s.sh("git status; " + refresh)
	r.land()
	s.sh("git status")
	s.sameTurn().rehearse("git commit -qm x").land()
	s.sh(refresh)
	testkit.Contains(t, s.undo(), "git's commits")
	s.prints("git log --format=%s; git status -s", "second first  M src/a")
}

func TestUndoLeavesGitThatHasMoved(t *testing.T) {
	for _, since := range []string{"git commit -q --allow-empty -m mine", "git add -f run.log", "git push -q origin main"} {
		s := newSite(t, history+"; git init -q --bare ../origin; git remote add origin ../origin")
		s.rehearse("echo >new; git add -A; git commit -qm x").land()
		log := s.sh(since + "; git log")
		testkit.Contains(t, s.undo(), "Undid the changes to new.", "Git has moved on since", ".git")
		testkit.Equal(t, s.sh("git log"), log)
	}
}

func TestACommitFromElsewhereInTheRepository(t *testing.T) {
	for folder, setUp := range map[string]string{
		"我的 项目/src": "git commit -qam third",
		"tree":      "git worktree add -q ../tree old",
		"我的 项目/sub": "git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ../lib sub",
	} {
		s := newSite(t, history+"; "+setUp).at(folder)
		const state = "git log -1 --format=%s; git status -s"
		before := s.sh(state)
		r := s.rehearse("echo >new; git add -A; git commit -qm x")
		testkit.Contains(t, r.Git, "Commits 1 file to", ": x")
		testkit.Lacks(t, r.Git, "staged")
		r.land()
		s.prints(state, "x")
		s.undo()
		testkit.Equal(t, s.sh(state), before)
		s.redo()
		s.prints(state, "x")
	}
}
