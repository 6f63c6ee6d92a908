package knowledge

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"rein/internal/ignore"
	"rein/internal/paths"
)

// Nested finds the instruction files of the project's folders that were not read at the start.
// It is safe for concurrent use.
type Nested struct {
	project       source
	loadedFolders []string        // those in the system prompt
	loadedFiles   map[string]bool // their files and imports, by real path
	noticed       sync.Map        // the notices given so far
}

// Find returns the files that govern work on some real paths, outer folders first, without those that known names.
// It gives each notice once.
func (n *Nested) Find(workedOn []string, known func(name string) bool) (files []File, notices []string) {
	l := loader{seen: maps.Clone(n.loadedFiles), skip: known}
	for _, folder := range n.folders(workedOn) {
		l.addFolder(n.project, folder)
	}
	for _, notice := range l.notices {
		if _, given := n.noticed.LoadOrStore(notice, true); !given {
			notices = append(notices, notice)
		}
	}
	return l.files, notices
}

// folders lists the folders with instructions on the way to each path, parents before children.
func (n *Nested) folders(workedOn []string) (folders []string) {
	visited := map[string]bool{}
	for _, path := range workedOn {
		relative, inside := paths.Rel(n.project.root, path)
		if !inside {
			continue
		}
		folder := n.project.root
		for name := range strings.SplitSeq(relative, "/") {
			folder = filepath.Join(folder, name)
			if !visited[folder] && !slices.Contains(n.loadedFolders, folder) && hasInstructions(folder) && !n.isIgnored(folder) {
				folders = append(folders, folder)
			}
			visited[folder] = true
		}
	}
	return folders
}

func hasInstructions(folder string) bool {
	if info, err := os.Stat(folder); err != nil || !info.IsDir() { // most paths end in a file
		return false
	}
	return slices.ContainsFunc(append([]string{claudeFolder}, instructionNames...), func(name string) bool {
		_, err := os.Lstat(filepath.Join(folder, name))
		return err == nil
	})
}

// isIgnored reports whether a folder lies in one that git ignores, such as node_modules. The project did not write what is there.
func (n *Nested) isIgnored(folder string) bool {
	for dir := folder; !slices.Contains(n.loadedFolders, dir); dir = filepath.Dir(dir) {
		if ignore.For(filepath.Dir(dir)).Ignores(dir, true) {
			return true
		}
	}
	return false
}
