package bash

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rein/approval/argv"
	"rein/approval/spelling"
	"rein/tools"
)

// resolve returns where a name leads from each folder that the shell is known to be in.
func (r *reader) resolve(name string) (paths []tools.Path) {
	if len(name) > argv.MaxPath || strings.Contains(name, argv.Unknown) {
		return nil
	}
	if rest, ok := strings.CutPrefix(path.Clean(name), "/proc/self/cwd"); ok { // rein's own is another
		name = "." + rest
	}
	name = spelling.FromBash(name)
	folders := r.shell.folders
	if filepath.IsAbs(name) {
		folders = []string{""}
	}
	for _, dir := range folders {
		full := name
		if dir != "" {
			full = dir + "/" + name
		}
		path, known := r.resolved[full]
		if !known && dir != argv.Unknown && r.spend(1+strings.Count(name, "/")/4) {
			path, known = r.options.Workspace.Resolve(full), true
			r.resolved[full] = path
		}
		if known {
			paths = append(paths, path)
		}
	}
	return paths
}

// paths returns all that a word is known to name.
func (r *reader) paths(w argv.Word) (paths []tools.Path) {
	for _, name := range w.Values() {
		paths = append(paths, r.resolve(name)...)
	}
	return paths
}

// blind reports whether a word may name a path that is not known.
func (r *reader) blind(w argv.Word) bool {
	return w.HasUnknown() || slices.Contains(r.shell.folders, argv.Unknown) && !filepath.IsAbs(w.Text)
}

// outside reports whether the shell may be in a folder outside the workspace.
func (r *reader) outside() bool {
	return slices.ContainsFunc(r.resolve("."), func(p tools.Path) bool {
		_, inside := r.options.Workspace.Rel(p.Real)
		return !inside
	})
}

func (r *reader) namesFile(w argv.Word) bool { return slices.ContainsFunc(r.paths(w), exists) }

func (r *reader) namesFolder(w argv.Word) bool {
	return slices.ContainsFunc(r.paths(w), func(p tools.Path) bool { return isFolder(p.Real) })
}

func (r *reader) readFolder(dir string) []fs.DirEntry {
	if r.entries > maxEntries || r.ctx.Err() != nil || !isFolder(dir) {
		return nil
	}
	entries, _ := os.ReadDir(dir)
	r.entries += 10 + len(entries)
	return entries
}

func exists(path tools.Path) bool {
	_, err := os.Lstat(path.Real)
	return err == nil
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

func isLink(name string) bool {
	_, err := os.Readlink(name)
	return err == nil
}
