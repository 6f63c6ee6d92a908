// Package repo finds the git repository around a folder, and asks git about it. All paths are absolute and clean.
package repo

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"rein/internal/textfile"
)

// maxLine bounds the files of git's that hold one line.
const maxLine = 8 << 10

// Root returns the nearest folder, from dir upwards, that has a .git; or "". As for git, a .git folder without HEAD is none.
func Root(dir string) string {
	git := filepath.Join(dir, ".git")
	if info, err := os.Lstat(git); err == nil {
		if _, err := os.Lstat(filepath.Join(git, "HEAD")); !info.IsDir() || !os.IsNotExist(err) {
			return dir
		}
	}
	return Above(dir)
}

// Above returns the nearest root above dir, or "".
func Above(dir string) string {
	if parent := filepath.Dir(dir); parent != dir {
		return Root(parent)
	}
	return ""
}

// GitDir returns the folder with root's HEAD and index. In a worktree or a submodule that is wherever
// the .git file points, which the folder's author chose.
func GitDir(root string) string {
	git := filepath.Join(root, ".git")
	return cmp.Or(Pointer(git), git)
}

// CommonDir returns the git folder that root shares with the repository's other worktrees.
func CommonDir(root string) string {
	git := GitDir(root)
	return cmp.Or(Pointer(filepath.Join(git, "commondir")), git)
}

// Pointer returns the real path that one of git's one-line files names, or "".
func Pointer(file string) string {
	target := strings.TrimSpace(strings.TrimPrefix(Line(file), "gitdir:"))
	if target == "" {
		return ""
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(file), target)
	}
	target, _ = filepath.EvalSymlinks(target)
	return target
}

// Branch returns the branch that is checked out around dir, the start of the commit's hash if there is none, or "".
func Branch(dir string) string {
	for root := Root(dir); root != ""; root = Above(root) {
		head := Line(GitDir(root), "HEAD")
		if branch, ok := strings.CutPrefix(head, "ref: refs/heads/"); ok {
			return strings.TrimSuffix(branch, ".invalid") // what HEAD says when the refs are in a reftable
		}
		if head != "" {
			return head[:min(len(head), 7)]
		}
	}
	return ""
}

// Line reads one of git's one-line files, given the parts of its path. It is empty if the file cannot be read.
func Line(path ...string) string {
	data, _ := textfile.ReadFile(filepath.Join(path...), maxLine)
	return strings.TrimSpace(string(data))
}
