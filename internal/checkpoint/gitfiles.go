package checkpoint

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"rein/internal/change"
	"rein/internal/repo"
	"rein/internal/textfile"
)

// isGitObject reports whether a path is an object, a pack or a folder of them, in a git folder or in a submodule's within it.
func isGitObject(c change.Change) bool {
	return c.Git != "" && repo.KindOf(strings.TrimPrefix(c.Path, c.Git)) == repo.Object
}

func isGitIndex(c change.Change) bool {
	return c.Git != "" && repo.KindOf(strings.TrimPrefix(c.Path, c.Git)) == repo.Index
}

// followGitRules makes a job change git's files as git would: each under its lock, and objects before what names them.
func followGitRules(job *change.Job) {
	job.First = map[string]bool{}
	isChanging := func(rel string) bool {
		i, found := change.Index(job.Changes, rel)
		return found && job.Changes[i].Before != job.Changes[i].After
	}
	for _, c := range job.Changes {
		if c.Git == "" || c.Path == c.Git || c.IsFolder() {
			continue
		}
		kind := repo.KindOf(strings.TrimPrefix(c.Path, c.Git))
		job.First[c.Path] = kind == repo.Object || path.Base(c.Path) == "packed-refs"
		// Making or removing a folder fails by itself if git is at work in it.
		if lock := c.Path + ".lock"; kind != repo.Object && !isChanging(lock) && !isChanging(path.Dir(lock)) {
			job.Locks = append(job.Locks, lock)
		}
	}
	slices.Sort(job.Locks)
}

// isPushed reports whether c would move a branch whose remote has, since a time, come to hold the branch's commit.
func (s *Store) isPushed(c change.Change, since time.Time) bool {
	folder, branch, isBranch := strings.Cut(c.Path, "/refs/heads/")
	if !isBranch || since.IsZero() || !c.Before.Stored() {
		return false
	}
	folder = s.workspace.abs(folder)
	remotes, _ := os.ReadDir(filepath.Join(folder, "refs/remotes"))
	return slices.ContainsFunc(remotes, func(remote os.DirEntry) bool {
		ref := filepath.Join("refs/remotes", remote.Name(), branch)
		info, err := os.Lstat(filepath.Join(folder, ref))
		return err == nil && info.ModTime().After(since) && repo.Line(folder, ref) == repo.Line(folder, "refs/heads/"+branch)
	})
}

// isRefreshedIndex reports whether c is to git's index, and two versions of it stage the same. `git status` rewrites
// the index without staging anything. The later version is in the store, or else it is the file itself.
func (s *Store) isRefreshedIndex(c change.Change, earlier, later change.Version) bool {
	if !isGitIndex(c) || !earlier.Stored() || !later.Mode.IsRegular() || !later.Exists() || earlier.Same(later) {
		return false
	}
	old, err := s.blobs.read(earlier.Hash)
	if err != nil {
		return false
	}
	now, err := s.blobs.read(later.Hash)
	if err != nil {
		now, err = textfile.ReadFile(s.workspace.abs(c.Path), maxGitList)
	}
	return err == nil && repo.StagesSame(s.workspace.abs(c.Git), old, now)
}
