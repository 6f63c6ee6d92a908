//go:build unix

package secret_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"rein/internal/secret"
	"rein/internal/testkit"
)

func (w *world) sh(script string) {
	w.Helper()
	command := exec.Command("bash", "-ec", `commit() { git add -A; git commit -qm step; }; `+script)
	command.Dir = w.Workspace
	command.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + w.Home,
		"GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.com", "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.com",
	}
	if out, err := command.CombinedOutput(); err != nil {
		w.Fatalf("%v: %s", err, out)
	}
}

func (w *world) before(k *secret.Keeper, command string) *secret.Keeper {
	w.Helper()
	testkit.Must(w, k.Learn(w.Context(), secret.Step{Command: command}))
	return k
}

func TestEveryRevisionOfASecretFileIsLearnt(t *testing.T) {
	w := newWorld(t, nil)
	w.sh(`git init -qb main; echo TOKEN=first-commit-1 >.env; echo TOKEN=ordinary-file >notes; commit
		mkdir 目录; echo _authToken=since-deleted >目录/.npmrc; commit; rm -r 目录; commit
		git checkout -qb side; echo TOKEN=on-a-branch >.env; commit
		git checkout -q main; echo TOKEN=amended-away >.env; commit; echo TOKEN=after-amend >.env; git commit -qam again --amend
		git merge -q side || true; echo TOKEN=in-the-merge >.env; commit
		echo TOKEN=older-stash >.env; git stash -q; echo TOKEN=untracked-stash >new.env; git stash -qu
		echo TOKEN=only-staged >.env; git add .env; echo PORT=3000 >.env`)
	all := []string{
		"first-commit-1", "since-deleted", "on-a-branch", "amended-away", "after-amend", "in-the-merge", "older-stash", "untracked-stash", "only-staged",
	}
	k := w.before(secret.NewKeeper(w.Options), "git log -p")
	defer k.Close()
	hides(t, k, all...)
	shows(t, k, "ordinary-file")

	w.sh(`echo TOKEN=made-later >.env; commit; git rm -q .env; commit`)
	hides(t, w.before(k, "git show HEAD~"), "made-later")

	// The next run starts from what this one saved, which holds no value.
	saved, err := filepath.Glob(filepath.Join(w.StateDir, "*", "*.json"))
	testkit.Must(t, err)
	testkit.Lacks(t, testkit.Read(t, saved[0]), all...)
	w.sh(`echo TOKEN=between-runs >.env; commit; git rm -q .env; commit`)
	hides(t, w.before(w.keeper(), "git log -p"), "first-commit-1", "older-stash", "made-later", "between-runs")
	testkit.Write(t, saved[0], "{broken")
	hides(t, w.before(w.keeper(), "git log -p"), "first-commit-1")
}

func TestADroppedStashIsLearntWhenACommandNamesIt(t *testing.T) {
	w := newWorld(t, map[string]string{"notes": ""})
	w.sh(`git init -q; commit; echo TOKEN=dropped-stash >.env; git stash -qu; git rev-parse --short=8 stash | tr -d '\n' >../hash; git stash drop -q`)
	hides(t, w.before(w.keeper(), "git log --grep deadbeef; git show "+testkit.Read(t, w.path("../hash"))+"^3"), "dropped-stash")
}

func TestATypedKeyWaitsForTheHistory(t *testing.T) {
	w := newWorld(t, nil)
	w.sh(`git init -q; echo TOKEN=Zq81LmNp02XcVb77Tt >.env; commit; git rm -q .env; commit`)
	k := secret.NewKeeper(w.Options)
	defer k.Close()
	testkit.Equal(t, k.MaskTyped("try Zq81LmNp02XcVb77Tt"), "try "+secret.Masked)
}

func TestOtherRepositoriesAreLearntWhenACommandComesToThem(t *testing.T) {
	w := newWorld(t, map[string]string{".gitmodules": "[submodule \"lib\"]\n\tpath = lib\n"})
	w.sh(`git init -q; for name in lib api; do (git init -q $name; cd $name; echo TOKEN=history-of-$name >.env; commit; rm .env); done`)
	k := w.keeper()
	hides(t, w.before(k, "git submodule foreach git log -p"), "history-of-lib")
	hides(t, w.before(k, "git -C api show"), "history-of-api")
}

func TestOnlyACommandThatCouldPrintHistoryMustWaitForIt(t *testing.T) {
	w := newWorld(t, nil)
	w.sh(`git init -q; mkdir ../bin; printf '#!/bin/sh\nexec sleep 600\n' >../bin/git; chmod +x ../bin/git`)
	t.Setenv("PATH", filepath.Join(w.Home, "bin")+":"+os.Getenv("PATH"))
	k := secret.NewKeeper(w.Options)
	defer k.Close()
	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	for command, waits := range map[string]bool{
		"git log -p | head": true, "cd a && /usr/bin/git lg": true, "git status -v": true, "git status && git show": true,
		"git status --short": false, "git remote -v": false, "git branch -vv && mkdir -p a": false, "npm test": false,
	} {
		if err := k.Learn(interrupted, secret.Step{Command: command}); (err != nil) != waits {
			t.Errorf("%s: got %v", command, err)
		}
	}
}
