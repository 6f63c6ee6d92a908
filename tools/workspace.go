package tools

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// maxLinks ends a loop of symlinks.
const maxLinks = 40

// Workspace is the folder that rein works in.
type Workspace struct {
	Root string // absolute, with no symlinks
	Home string
}

// OpenWorkspace returns the workspace at dir.
func OpenWorkspace(dir string) (Workspace, error) {
	root, err := filepath.Abs(dir)
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err != nil {
		return Workspace{}, fmt.Errorf("cannot open the workspace: %w", err)
	}
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return Workspace{}, fmt.Errorf("cannot open the workspace: %s is not a folder", dir)
	}
	home, err := os.UserHomeDir()
	return Workspace{Root: root, Home: home}, err
}

// Path is a place in the file system, by the name it was given and by the name it really has.
type Path struct {
	Given string // absolute and clean, with its symlinks left in
	Real  string // absolute, with every symlink followed; it need not exist
}

// Resolve finds what name, relative to the workspace or absolute, refers to. It reads no file's content.
func (w Workspace) Resolve(name string) Path {
	name = filepath.FromSlash(name)
	if name == "~" || strings.HasPrefix(name, "~"+string(filepath.Separator)) {
		name = w.Home + name[1:]
	}
	links := maxLinks
	if filepath.IsAbs(name) {
		return Path{Given: filepath.Clean(name), Real: follow("", name, &links)}
	}
	return Path{Given: filepath.Join(w.Root, name), Real: follow(w.Root, name, &links)}
}

// follow walks name from dir as the kernel does: ".." leaves the folder that a link led to, and a dangling link is followed too.
func follow(dir, name string, links *int) string {
	if filepath.IsAbs(name) {
		volume := filepath.VolumeName(name)
		dir, name = volume+string(filepath.Separator), name[len(volume):]
	}
	for part := range strings.SplitSeq(name, string(filepath.Separator)) {
		next := filepath.Join(dir, part)
		if target, err := os.Readlink(next); err == nil && *links > 0 {
			*links--
			next = follow(dir, target, links)
		}
		dir = next
	}
	return dir
}

// Rel returns an absolute path relative to the workspace, with slashes, and whether it lies inside.
// A path outside is returned whole.
func (w Workspace) Rel(path string) (string, bool) {
	if rel, err := filepath.Rel(w.Root, path); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel), true
	}
	return filepath.ToSlash(path), false
}
