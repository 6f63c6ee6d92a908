package change

import (
	"path"
	"slices"
)

// Listed returns the changes that a list shows. It leaves out a folder that came or went with something in it,
// as "a" does with "a/b.txt", and keeps one that is empty or only has a new mode.
func Listed(changes []Change) []Change {
	parents := map[string]bool{}
	for _, c := range changes {
		parents[path.Dir(c.Path)] = true
	}
	return slices.DeleteFunc(slices.Clone(changes), func(c Change) bool {
		return c.MakesOrRemovesFolder() && parents[c.Path]
	})
}

// FilePaths returns the paths that count in "3 files changed". A folder counts only where it stands for a whole group.
func FilePaths(changes []Change) (paths []string) {
	for _, c := range changes {
		if !c.IsFolder() || c.Path == c.Group() {
			paths = append(paths, c.Path)
		}
	}
	return paths
}
