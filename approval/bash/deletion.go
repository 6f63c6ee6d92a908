package bash

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rein/approval/argv"
	"rein/approval/spelling"
	"rein/tools"
)

// deletes reports what a word names as deleted.
func (i inspector) deletes(w argv.Word) {
	if w.Text == "" { // which names no file, and not the current folder
		return
	}
	var paths []string
	words := []argv.Word{w}
	if i.vague(w) {
		words, paths = i.call.Args, i.couldName(w)
	}
	for _, name := range w.Values() {
		dir, base := path.Split(name) // a link is removed and not followed, unless a slash comes after it
		for _, parent := range i.resolve(cmp.Or(dir, ".")) {
			if deleted := filepath.Join(parent.Real, base); exists(tools.Path{Real: deleted}) {
				paths = append(paths, deleted)
			} else { // as in mv data old && rm -r old
				paths = append(paths, i.moved...)
			}
		}
	}
	i.found.Deletion(i.call, words, paths)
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

// wipes looks at the target of a recursive removal. One that is vital only for some value of its unknown parts asks.
func (i inspector) wipes(target argv.Word, sure bool) {
	name := emptiedFolder(target)
	vital := func(p tools.Path) bool {
		// Without a slash after it, a link is removed and not followed.
		followed := name != target.Text || !isLink(p.Given) || strings.HasSuffix(name, "/")
		return i.vital(p.Given) || followed && i.vital(p.Real)
	}
	hit := name != "" && slices.ContainsFunc(i.resolve(name), vital) ||
		target.Pattern != "" && slices.ContainsFunc(i.paths(target), func(p tools.Path) bool { return i.vital(p.Given) })
	// As in "$DIR"/*, or in * after a cd to a folder that is not known.
	anywhere := i.vague(target) && strings.Trim(name, "./") == "" && (strings.HasPrefix(target.Text, argv.Unknown) || !target.HasUnknown())
	switch {
	case hit && sure && !target.HasUnknown():
		i.found.destroys("wiping " + argv.Brief(target.Text))
	case hit, anywhere:
		i.found.unseen("it could wipe the root or the home folder")
	}
}

// emptiedFolder returns the folder that a target empties if its unknown parts are empty: / for "$DIR"/*, and ~ for ~/.*.
func emptiedFolder(target argv.Word) string {
	name := strings.ReplaceAll(target.Text, argv.Unknown, "")
	if target.Pattern != "" || target.HasUnknown() {
		for strings.Trim(path.Base(name), "*?.[!^]") == "" && strings.ContainsAny(path.Base(name), "*?") {
			name = path.Dir(strings.TrimRight(name, "/"))
		}
	}
	return name
}

// vital reports whether a path is the root, a system folder in it, the home folder or one that holds that.
func (i inspector) vital(name string) bool {
	homes := spelling.Names(i.Workspace.Resolve(i.Workspace.Home))
	return spelling.IsSystemFolder(spelling.Fold(name)) || slices.ContainsFunc(homes, func(home string) bool { return spelling.Holds(name, home) })
}

const diskPrefixes = "sd hd vd xvd nvme mmcblk disk rdisk md dm- mapper/ block/ root mem" // in /dev

// isDisk reports whether writing to a path would wipe a disk or stop the machine.
func isDisk(p tools.Path) bool {
	return slices.ContainsFunc(spelling.Names(p), func(name string) bool {
		device, ok := strings.CutPrefix(strings.TrimPrefix(spelling.Fold(name), spelling.BashDrive), "/dev/")
		startsDevice := func(prefix string) bool { return strings.HasPrefix(device, prefix) }
		return name == "/proc/sysrq-trigger" || ok && slices.ContainsFunc(strings.Fields(diskPrefixes), startsDevice)
	})
}
