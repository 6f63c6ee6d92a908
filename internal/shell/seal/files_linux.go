package seal

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/paths"

	"golang.org/x/sys/unix"
)

const ownerWrites = 0o200

// move is a rename that works for real and fails in the seal, with EXDEV: that of a real folder, or one between two mounts.
// It is a wall unless the program copes as mv does, by making the target and then removing the source.
type move struct {
	target string
	made   bool
}

// seePath judges a call that names a file.
func (o *observer) seePath(n *notice, c call) {
	named := o.path(n, c.dir, c.path)
	if named == "" || named == os.DevNull {
		return
	}
	switch c.action {
	case executes:
		o.seeProgram(resolveLinks(o.root, named, nil))
		o.seeLister(n, named)
		o.seeScript(n, named)
	case changesMetadata:
		path := resolveLinks(o.root, named, nil)
		o.seeWrite(path, path, 0)
	case opens, truncates:
		path, flags := resolveLinks(o.root, named, nil), uint64(unix.O_WRONLY|unix.O_CREAT)
		if c.action == opens {
			flags = n.arg(c.detail)
		}
		switch {
		case flags&writeFlags == 0:
			o.isHidden(path)
		case flags&unix.O_CREAT != 0 && !exists(o.root+path):
			o.seeEntry(path, true)
		case flags&unix.O_EXCL == 0:
			o.seeWrite(path, path, ownerWrites)
		}
	case creates:
		if c.path2 != 0 {
			o.isHidden(o.entry(o.path(n, c.dir2, c.path2)))
		}
		if path := o.entry(named); !exists(o.root + path) {
			o.seeEntry(path, true)
		}
	case removes:
		o.seeRemoval(o.entry(named))
	default:
		if target := o.path(n, c.dir2, c.path2); target != "" {
			o.seeRename(o.entry(named), o.entry(target))
		}
	}
}

// entry resolves the links in a path but for the last.
func (o *observer) entry(path string) string {
	dir, name := filepath.Split(strings.TrimRight(path, "/"))
	return filepath.Join(resolveLinks(o.root, dir, nil), name)
}

func (o *observer) seeProgram(path string) {
	info, err := os.Stat(o.root + path)
	switch {
	case err == nil && info.Mode()&fs.ModeSetuid != 0 && os.Getuid() != 0:
		o.add(Unsupported, "run "+filepath.Base(path)+", which needs another user's rights")
	case err != nil && !paths.Contains("/proc", path) && !withinAny(o.Layers, path) && unix.Access(path, unix.X_OK) == nil:
		o.add(HiddenFile, path)
	}
}

func (o *observer) seeRemoval(path string) {
	if m := o.moves[path]; m != nil && m.made {
		delete(o.moves, path)
	}
	if slices.Contains(o.Caches, filepath.Dir(path)) && isFolder(path) { // as `go clean -cache` does
		o.add(WriteOutside, path)
	}
	if withinAny(o.Layers, path) && isFolder(path) {
		o.remade[path] = false
	}
	if exists(o.root+path) || !withinAny(o.Layers, path) && exists(path) {
		o.seeEntry(path, false)
	}
}

func (o *observer) seeRename(source, target string) {
	if !exists(o.root+source) && (withinAny(o.Layers, source) || !exists(source)) {
		return
	}
	o.seeEntry(source, false)
	o.seeEntry(target, true)
	from, to := o.mountOf(source), o.mountOf(target)
	if from != to || from != "/" && isFolder(source) && isFolder(o.root+source) && !o.isRemade(source) {
		o.moves[source] = &move{target: target}
	}
}

// isRemade reports whether a folder is the command's own, though the real files have one of that name.
func (o *observer) isRemade(path string) bool {
	for ; path != "/"; path = filepath.Dir(path) {
		if o.remade[path] {
			return true
		}
	}
	return false
}

// mountOf returns the layer or cache that holds path, or else the root.
func (o *observer) mountOf(path string) string {
	found := "/"
	for _, dir := range slices.Concat(o.Layers, o.Caches) {
		if paths.Contains(dir, path) && len(dir) > len(found) {
			found = dir
		}
	}
	return found
}

// seeEntry judges a name that is added to a folder, or taken from it.
func (o *observer) seeEntry(path string, added bool) {
	var stat unix.Stat_t
	if unix.Lstat(path, &stat) == nil && stat.Mode&unix.S_IFMT == unix.S_IFREG && stat.Nlink > 1 {
		o.replaced[path] = true
	}
	if added {
		for _, m := range o.moves {
			m.made = m.made || m.target == path
		}
		if _, removed := o.remade[path]; removed {
			o.remade[path] = true
		}
	}
	o.seeWrite(path, filepath.Dir(path), ownerWrites)
}

// seeWrite judges a change to path. Changed is what gets written: path itself, or its folder if the name comes or goes.
// Needs are the mode bits that the owner must have on that.
func (o *observer) seeWrite(path, changed string, needs fs.FileMode) {
	_, replaced := o.Texts[path]
	switch temp := o.tempTop(path); {
	case o.isHidden(path):
	case withinAny(o.Layers, path) && replaced:
		o.add(HiddenFile, o.name(path))
	case withinAny(o.Layers, path):
		o.seeLayerWrite(changed, needs)
	case withinAny(o.Caches, path):
		o.usedCaches.Store(true)
	case o.isScratch(path):
	case temp != "":
		o.left[temp] = nil
	case path != changed && isFolder(path) && !exists(o.root+path) && !withinAny(o.System, path):
		// `mkdir -p ~/.config` would have done nothing for real.
	case mayWrite(changed):
		o.add(WriteOutside, path)
	}
}

func (o *observer) isHidden(path string) bool {
	hidden := withinAny(o.hidden, path)
	if hidden {
		o.add(HiddenFile, o.name(path))
	}
	return hidden
}

// seeLayerWrite notes a write in the repository that the copy cannot do as the real files would.
func (o *observer) seeLayerWrite(path string, needs fs.FileMode) {
	info, err := os.Lstat(o.root + path)
	if err != nil {
		return
	}
	if info.Mode()&fs.ModeNamedPipe != 0 && exists(path) {
		o.add(LocalService, o.name(path))
	}
	if os.Getuid() == 0 {
		if !isOwn(info) || info.Mode()&needs != needs {
			o.add(Unsupported, "use root's right to write to "+o.name(path))
		}
		return
	}
	// A file is copied with the folders above it, and only the user's own can be.
	for ; withinAny(o.Layers, path); path = filepath.Dir(path) {
		if info, err := os.Lstat(path); err == nil && !isOwn(info) {
			o.add(Unsupported, "change "+o.name(path)+", which belongs to another user or group")
		}
	}
}

// isScratch reports whether nobody would miss a write to path.
func (o *observer) isScratch(path string) bool {
	return strings.Contains(path, "/__pycache__") || o.isToolScratch(path) || slices.Contains(o.Temp, path) ||
		strings.HasPrefix(path, "/dev/") && !withinAny(o.Temp, path) && exists(o.root+path) ||
		strings.HasPrefix(path, "/proc/") && !strings.HasPrefix(path, "/proc/sys/")
}

// tempTop returns the entry of a temporary folder that path is, or is in; or "".
func (o *observer) tempTop(path string) (found string) {
	for _, temp := range o.Temp {
		if rest, ok := strings.CutPrefix(path, temp+"/"); ok {
			// The home folder, or the folder around the repository, may itself lie in /tmp.
			first, _, _ := strings.Cut(rest, "/")
			top := temp + "/" + first
			holdsUsers := withinAny([]string{top}, o.Home) || withinAny([]string{top}, o.Layers[0])
			if len(top) > len(found) && !holdsUsers && !withinAny(o.Shown, path) && !withinAny(o.System, path) {
				found = top
			}
		}
	}
	return found
}

// mayWrite reports whether the user could really change path, or make it.
func mayWrite(path string) bool {
	for !exists(path) {
		path = filepath.Dir(path)
	}
	info, err := os.Lstat(path)
	return err == nil && isOwn(info) || unix.Access(path, unix.W_OK) == nil
}

func isFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}
