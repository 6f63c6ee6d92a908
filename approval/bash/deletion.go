package bash

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rein/approval/argv"
	"rein/tools"
)

// deletes reports what a word names as deleted.
func (i inspector) deletes(w argv.Word) {
	if w.Text == "" { // which names no file, and not the current folder
		return
	}
	deletion := Deletion{By: i.call, Words: []argv.Word{w}}
	if i.vague(w) {
		deletion.Words, deletion.Paths = i.call.Args, i.couldName(w)
	}
	for _, name := range w.Values() {
		dir, base := path.Split(name) // a link is removed and not followed, unless a slash comes after it
		for _, parent := range i.resolve(cmp.Or(dir, ".")) {
			deleted := tools.Path{Real: filepath.Join(parent.Real, base)}
			if exists(deleted) {
				deletion.Paths = append(deletion.Paths, deleted.Real)
			} else { // as in mv data old && rm -r old
				deletion.Paths = append(deletion.Paths, i.moved...)
			}
		}
	}
	i.found.report(deletion)
}

// couldName returns the paths that a vague word may stand for: data/$NAME.csv for any *.csv below data,
// and "$FILE" for anything in the current folder. A folder that is not known is taken for the workspace.
func (d *disk) couldName(w argv.Word) (paths []string) {
	text, names := strings.ReplaceAll(w.Text, argv.Unknown, "*"), w.Names
	dir, _ := path.Split(text[:strings.IndexAny(text+"*", "*?[")])
	if names == nil {
		names = []string{path.Base(text)}
	}
	roots := d.resolve(cmp.Or(dir, "."))
	if d.vague(argv.Word{Text: dir}) {
		roots = append(roots, d.Workspace.Resolve(dir))
	}
	for _, root := range roots {
		if w.Names == nil && strings.Trim(names[0], "*") == "" {
			for _, entry := range d.readFolder(root.Real) {
				paths = append(paths, filepath.Join(root.Real, entry.Name()))
			}
			paths = slices.DeleteFunc(paths, func(path string) bool { return filepath.Base(path) == ".git" }) // or any such word would ask
		} else if found, whole := d.named(root.Real, names); whole {
			paths = append(paths, found...)
		} else {
			paths = append(paths, root.Real)
		}
	}
	return paths
}
