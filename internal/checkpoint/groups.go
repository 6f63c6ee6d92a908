package checkpoint

import (
	"io/fs"
	"maps"
	"path"
	"slices"

	"rein/internal/change"
)

// A group is the changes to one folder of build output, or to one git folder. A restore makes all of them or none.
// A group that has changed since is no conflict: a build or a commit of the user's must not keep their files from
// coming back. It is left as it is, with a note.

// decideInGroup is decide for a path in a group.
func (k *checker) decideInGroup(want change.Change, now change.Version) {
	s, between := k.restore.store, k.conflicts[want.Path]
	delete(k.conflicts, want.Path)
	if s.isRefreshedIndex(want, want.Before, now) {
		want.Before = now
	}
	switch {
	case isGitObject(want) && !k.goes(want.Git) && now.Exists(): // it never changes, and anything may refer to it by now
		k.restore.alreadyDone = append(k.restore.alreadyDone, want)
	case between:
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

// goes reports whether the restore is to remove a folder.
func (k *checker) goes(folder string) bool {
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
		k.notes[note] = append(k.notes[note], group)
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
