package change

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"rein/internal/repo"
)

// A writer changes git's files as git would: each under its lock, and objects before what names them.

// IsGit reports whether the path is one of git's own files, of the given kind.
func (c Change) IsGit(kind repo.FileKind) bool {
	return c.Git != "" && repo.KindOf(strings.TrimPrefix(c.Path, c.Git)) == kind
}

// goesFirst reports whether a file must be in place before any other changes. Loose refs may go once they are packed.
func (c Change) goesFirst() bool {
	return c.IsGit(repo.Object) || c.Git != "" && path.Base(c.Path) == "packed-refs"
}

// gitLocks returns the lock files that git would hold for some changes, which are sorted by path.
func gitLocks(changes []Change) (locks []string) {
	isChanging := func(rel string) bool {
		i, found := Index(changes, rel)
		return found && changes[i].Before != changes[i].After
	}
	for _, c := range changes {
		if c.Git == "" || c.Path == c.Git || c.IsFolder() || c.IsGit(repo.Object) {
			continue
		}
		// Making or removing a folder fails by itself if git is at work in it.
		if lock := c.Path + ".lock"; !isChanging(lock) && !isChanging(path.Dir(lock)) {
			locks = append(locks, lock)
		}
	}
	slices.Sort(locks)
	return locks
}

// lockPatience outlasts the `git status` that an editor runs now and then.
const lockPatience = time.Second

// lock takes a job's locks as git does, by making a name that is not there yet. Each is a symlink to the job's ID,
// so that after a kill there is no doubt whose it is.
func (t tree) lock(job Job) error {
	deadline := time.Now().Add(lockPatience)
	for _, rel := range job.Locks {
		err := t.Symlink(job.ID, t.at(rel))
		for ; errors.Is(err, fs.ErrExist) && time.Now().Before(deadline); err = t.Symlink(job.ID, t.at(rel)) {
			time.Sleep(5 * time.Millisecond)
		}
		if errors.Is(err, fs.ErrExist) {
			return fmt.Errorf("another git process holds %s, so nothing was written. If none is running, delete that file", rel)
		} else if err != nil {
			return pathError(rel, err)
		}
	}
	return nil
}

func (t tree) unlock(job Job) {
	for _, rel := range job.Locks {
		if holder, _ := t.Readlink(t.at(rel)); holder == job.ID {
			_ = t.Remove(t.at(rel)) // git names one that stays
		}
	}
}
