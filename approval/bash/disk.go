package bash

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rein/approval/argv"
	"rein/approval/program"
	"rein/approval/spelling"
	"rein/tools"
)

// disk finds what names lead to, from the folders that the shell may be in.
type disk struct {
	Options
	shell *state
	limit *budget
	found *findings

	// What the command has done so far. A subshell's end does not undo it.
	wideGlobs        bool     // shell options may have changed what globs match
	foldersMayBeGone bool     // so a cd may fail though its folder exists now
	moved            []string // the paths that it has moved away

	// Answers that cost a system call or a process.
	resolved    map[string]tools.Path
	gitPrograms map[string]string // by folder
}

// resolve returns where a name leads from each folder that the shell is known to be in.
func (d *disk) resolve(name string) (paths []tools.Path) {
	if len(name) > argv.MaxPath || strings.Contains(name, argv.Unknown) {
		return nil
	}
	if rest, ok := strings.CutPrefix(path.Clean(name), "/proc/self/cwd"); ok { // rein's own is another
		name = "." + rest
	}
	name = spelling.FromBash(name)
	folders := d.shell.folders
	if filepath.IsAbs(name) {
		folders = []string{""}
	}
	for _, dir := range folders {
		full := name
		if dir != "" {
			full = dir + "/" + name
		}
		path, known := d.resolved[full]
		if !known && dir != argv.Unknown && d.limit.spend(1+strings.Count(name, "/")/4) {
			path, known = d.Workspace.Resolve(full), true
			d.resolved[full] = path
		}
		if known {
			paths = append(paths, path)
		}
	}
	return paths
}

// paths returns all that a word is known to name.
func (d *disk) paths(w argv.Word) (paths []tools.Path) {
	for _, name := range w.Values() {
		paths = append(paths, d.resolve(name)...)
	}
	return paths
}

// vague reports whether a word may name a path that is not known.
func (d *disk) vague(w argv.Word) bool {
	return w.HasUnknown() || d.folderUnknown() && !filepath.IsAbs(spelling.FromBash(w.Text))
}

func (d *disk) folderUnknown() bool { return slices.Contains(d.shell.folders, argv.Unknown) }

func (d *disk) inWorkspace(p tools.Path) bool {
	_, inside := d.Workspace.Rel(p.Real)
	return inside
}

// outside reports whether the shell may be in a folder outside the workspace.
func (d *disk) outside() bool {
	return slices.ContainsFunc(d.resolve("."), func(p tools.Path) bool { return !d.inWorkspace(p) })
}

func (d *disk) namesFile(w argv.Word) bool { return slices.ContainsFunc(d.paths(w), exists) }

func (d *disk) namesFolder(w argv.Word) bool {
	return slices.ContainsFunc(d.paths(w), func(p tools.Path) bool { return isFolder(p.Real) })
}

func (d *disk) readFolder(dir string) []fs.DirEntry {
	if d.limit.entries > maxEntries || d.limit.ctx.Err() != nil || !isFolder(dir) {
		return nil
	}
	entries, _ := os.ReadDir(dir)
	d.limit.entries += 10 + len(entries)
	return entries
}

// walk visits what lies below dir, and goes into the folders for which visit is true. It reports whether it saw all.
func (d *disk) walk(dir string, visit func(path string, isDir bool) bool) (whole bool) {
	for _, entry := range d.readFolder(dir) {
		if path := filepath.Join(dir, entry.Name()); visit(path, entry.IsDir()) && entry.IsDir() {
			d.walk(path, visit)
		}
	}
	return d.limit.entries <= maxEntries
}

// named returns dir and the paths below it, as far as their names match any of the patterns.
func (d *disk) named(dir string, patterns []string) (found []string, whole bool) {
	sweep := program.Sweep{Only: patterns}
	visit := func(path string, _ bool) bool {
		if sweep.Opens(filepath.Base(path)) {
			found = append(found, path)
		}
		return len(found) <= maxMatches
	}
	visit(dir, true)
	whole = d.walk(dir, visit)
	return found, whole && len(found) <= maxMatches
}

// withFound replaces the words that stand for what find finds by the files, as if a glob had matched them.
// It changes nothing if those cannot be known, if one is protected, or if xargs would split one's name.
func (d *disk) withFound(words []argv.Word) (known []argv.Word) {
	for _, w := range words {
		if w.Names == nil {
			known = append(known, w)
			continue
		}
		root := strings.TrimSuffix(w.Text, argv.Unknown)
		at := d.resolve(root)
		if len(at) != 1 || len(d.shell.folders) != 1 || isLink(at[0].Given) {
			return words
		}
		found, whole := d.named(at[0].Real, w.Names)
		files := argv.Word{Text: root + w.Names[0], Pattern: w.Names[0]}
		for _, path := range found {
			name := strings.TrimSuffix(root, "/") + filepath.ToSlash(strings.TrimPrefix(path, at[0].Real))
			whole = whole && !strings.ContainsAny(name, " \t\n\r\v\f\"'\\") && !strings.HasPrefix(name, "-") && d.Protection(path) == Open
			files.Matches = append(files.Matches, name)
		}
		if !whole {
			return words
		} else if found != nil {
			known = append(known, files)
		}
	}
	return known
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
