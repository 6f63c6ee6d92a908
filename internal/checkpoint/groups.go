package checkpoint

import (
	"io/fs"
	"maps"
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

// A group is the changes to one folder of build output, or to one git folder. A restore makes all of them or none.
// A group that has changed since is no conflict: a build or a commit of the user's must not keep their files from
// coming back. It is left as it is, with a note.

// decideInGroup is decide for a path in a group.
func (k *checker) decideInGroup(want change.Change, now change.Version) {
	s, editedBetween := k.restore.store, k.conflicts[want.Path]
	delete(k.conflicts, want.Path)
	if s.isRefreshedIndex(want, want.Before, now) {
		want.Before = now
	}
	switch {
	case want.IsGit(repo.Object) && !k.removesFolder(want.Git) && now.Exists(): // an object stays, since anything may refer to it by now
		k.restore.alreadyDone = append(k.restore.alreadyDone, want)
	case editedBetween:
		k.leftGroups[want.Group()] = leftNote(want)
	case now.Same(want.After):
		k.restore.alreadyDone = append(k.restore.alreadyDone, want)
	case !now.Same(want.Before), s.isPushed(want, k.restore.began):
		k.leftGroups[want.Group()] = leftNote(want)
	case k.isLost(want.After):
		k.leftGroups[want.Group()] = noteUnsaved
	case !want.After.Exists() || k.willBeFolder(path.Dir(want.Path)):
		k.add(want, now)
	}
}

func leftNote(c change.Change) string {
	if c.Git != "" {
		return noteGitMoved
	}
	return noteRebuilt
}

func (k *checker) removesFolder(folder string) bool {
	i, wanted := change.Index(k.restore.wanted, folder)
	return wanted && !k.restore.wanted[i].After.Mode.IsDir()
}

// leaveBrokenGroups takes out of the restore each group of which something cannot be restored.
// It reports whether there was one, since the folders above it may then have to stay too.
func (k *checker) leaveBrokenGroups() (left bool) {
	r := k.restore
	done := map[string]bool{}
	for _, c := range r.alreadyDone {
		done[c.Path] = true
	}
	for _, want := range r.wanted {
		_, doing := k.todo[want.Path]
		if group := want.Group(); group != "" && !doing && !done[want.Path] && k.leftGroups[group] == "" {
			k.leftGroups[group] = leftNote(want)
		}
	}
	isLeft := func(c change.Change) bool { return k.leftGroups[c.Group()] != "" }
	for _, want := range r.wanted {
		if isLeft(want) {
			delete(k.todo, want.Path)
			delete(k.conflicts, want.Path)
		}
	}
	r.alreadyDone = slices.DeleteFunc(r.alreadyDone, isLeft)
	for group, note := range k.leftGroups {
		k.note(note, group)
	}
	return len(k.leftGroups) > 0
}

// withGroupsAsFolders returns changes as people see them, with one for each group.
func withGroupsAsFolders(changes []change.Change) []change.Change {
	folders, folder := map[string]change.Change{}, change.Version{Mode: fs.ModeDir | 0o755}
	for _, c := range changes {
		switch group := c.Group(); {
		case group == c.Path:
			folders[group] = c
		case group != "" && folders[group].Path == "":
			folders[group] = change.Change{Path: group, Before: folder, After: folder, Build: c.Build, Git: c.Git}
		}
	}
	return change.Merge(change.Ordinary(changes), slices.Collect(maps.Values(folders)))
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
	if !c.IsGit(repo.Index) || !earlier.Stored() || !later.Mode.IsRegular() || !later.Exists() || earlier.Same(later) {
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
