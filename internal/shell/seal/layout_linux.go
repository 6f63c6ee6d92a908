package seal

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"rein/internal/paths"

	"golang.org/x/sys/unix"
)

// layout is a view worked out as mounts. Its paths have no links in them.
type layout struct {
	View
	mountPoints []string // the machine's
	links       map[string]string
	mounts      []mount
	mounted     map[string]bool // the paths of the mounts
	hollow      map[string]bool // see lookups_linux.go
}

func newLayout(view View, mountTable string) (*layout, error) {
	l := &layout{mountPoints: mountPoints(mountTable), links: map[string]string{
		"/dev/fd": "/proc/self/fd", "/dev/ptmx": "pts/ptmx",
		"/dev/stdin": "fd/0", "/dev/stdout": "fd/1", "/dev/stderr": "fd/2",
	}}
	l.View = View{
		Layers: l.resolve(view.Layers...), System: l.resolve(view.System...), Shown: l.resolve(view.Shown...),
		Caches: l.resolve(view.Caches...), Empty: l.resolve(view.Empty...), Temp: l.resolve(view.Temp...),
		Routine: l.resolve(view.Routine...), Common: l.resolve(view.Common...),
		Scratch: l.resolve(view.Scratch...), Home: l.resolve(view.Home)[0], Texts: map[string]string{},
	}
	for _, temp := range l.Temp {
		for _, start := range view.TempScratch {
			l.Scratch = append(l.Scratch, temp+"/"+start)
		}
	}
	for _, path := range view.Private {
		l.Private = append(l.Private, resolveLinks("", path, nil))
	}
	for path, text := range view.Texts {
		l.Texts[l.resolve(path)[0]] = text
	}
	for _, dir := range l.Layers {
		if err := l.checkLayer(dir); err != nil {
			return nil, err
		}
	}
	l.addBasics()
	l.addReadOnly()
	l.addCaches()
	for path, text := range l.Texts {
		// One that does not exist cannot be made inside a read-only folder.
		if exists(path) || !withinAny(slices.Concat(l.System, l.Shown, l.Layers), path) {
			l.mounts = append(l.mounts, mount{Kind: textFile, Path: path, Text: text})
		}
	}
	slices.SortStableFunc(l.mounts, func(a, b mount) int { return cmp.Compare(a.Path, b.Path) }) // a folder before what it holds
	var first []mount
	for _, path := range slices.Sorted(maps.Keys(l.links)) {
		first = append(first, mount{Kind: link, Path: path, Text: l.links[path]})
	}
	l.mounts = append(first, l.mounts...)
	l.findHollow()
	return l, nil
}

// resolve returns the real paths, and notes the links on the way, which the command needs too.
func (l *layout) resolve(paths ...string) (resolved []string) {
	for _, path := range paths {
		resolved = append(resolved, resolveLinks("", path, l.links))
	}
	return resolved
}

// resolveLinks returns the real form of an absolute path as seen below root, as far as the path exists.
// It adds the links on the way to links, unless that is nil.
func resolveLinks(root, path string, links map[string]string) string {
	resolved, target := "/", make([]byte, 1024)
	for rest, hops := path, 0; rest != ""; {
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		next := filepath.Join(resolved, name)
		n := 0
		if name != "" && hops < 40 {
			n, _ = unix.Readlink(root+next, target)
		}
		if n <= 0 {
			resolved = next
			continue
		}
		if hops++; links != nil {
			links[next] = string(target[:n])
		}
		if rest = string(target[:n]) + "/" + rest; target[0] == '/' {
			resolved = "/"
		}
	}
	return resolved
}

// checkLayer says why a copy of dir would show too much, or would not behave as dir does.
func (l *layout) checkLayer(dir string) error {
	info, err := os.Stat(dir)
	switch {
	case err != nil:
		return err
	case paths.Contains(dir, l.Home):
		return fmt.Errorf("%s holds your whole home folder: start rein in a project's folder", dir)
	case slices.ContainsFunc(l.Private, func(private string) bool { return paths.Contains(dir, private) || paths.Contains(private, dir) }):
		return fmt.Errorf("%s and rein's own files lie one inside the other: keep them apart", dir)
	case l.hasMounts(dir):
		return fmt.Errorf("another file system is mounted inside %s, and a copy would not show it", dir)
	case !isOwn(info):
		return fmt.Errorf("%s belongs to another user or group: run rein as its owner", dir)
	}
	return nil
}

// isOwn reports whether a copy of the file can be changed as the real one can. Only root's seal knows other groups.
func isOwn(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Getuid() && (stat.Uid == 0 || int(stat.Gid) == os.Getgid())
}

func (l *layout) hasMounts(dir string) bool {
	return slices.ContainsFunc(l.mountPoints, func(point string) bool { return point != dir && paths.Contains(dir, point) })
}

func (l *layout) add(kind mountKind, path string) {
	l.mounts = append(l.mounts, mount{Kind: kind, Path: path})
}

func (l *layout) addBasics() {
	for _, name := range []string{"null", "zero", "full", "random", "urandom", "tty"} {
		l.add(shownFile, "/dev/"+name)
	}
	if cpus := "/sys/devices/system/cpu"; exists(cpus) && !l.hasMounts(cpus) {
		l.add(kernelFolder, cpus)
	}
	// What /proc tells root alone, and the names of the user's keys.
	for name := range strings.FieldsSeq("keys kcore kmsg kpagecgroup kpagecount kpageflags pagetypeinfo slabinfo timer_list vmallocinfo") {
		if exists("/proc/"+name) && (name == "keys" || os.Getuid() == 0) {
			l.add(textFile, "/proc/"+name)
		}
	}
	for _, dir := range l.Layers {
		l.add(overlay, dir)
	}
}

func (l *layout) addReadOnly() {
	l.Shown = slices.DeleteFunc(l.Shown, func(path string) bool {
		return withinAny(l.Layers, path) || withinAny(l.Private, path) || path == "/" || withinAny([]string{"/proc", "/dev"}, path)
	})
	var system, shown []string
	for _, path := range slices.Sorted(slices.Values(l.System)) {
		if !withinAny(system, path) {
			system = append(system, path)
			l.show(publicFolder, path)
		}
	}
	for _, path := range slices.Sorted(slices.Values(l.Shown)) {
		if !withinAny(shown, path) && (!withinAny(system, path) || l.Home != "/" && withinAny(system, l.Home) && paths.Contains(l.Home, path)) {
			shown = append(shown, path)
			l.show(shownFolder, path)
		}
	}
	for _, dir := range slices.Concat(l.Temp, []string{l.Home}) {
		switch {
		case withinAny(l.Layers, dir) || withinAny(shown, dir):
		case withinAny(system, dir) && exists(dir):
			l.mounts = slices.Insert(l.mounts, 0, mount{Kind: blank, Path: dir})
		}
	}
	var covered []string
	for _, dir := range slices.Sorted(slices.Values(l.Private)) {
		if withinAny(slices.Concat(system, shown, l.Caches), dir) && !withinAny(covered, dir) && isFolder(dir) {
			covered = append(covered, dir)
			l.add(blank, dir)
		}
	}
}

// show adds a file or folder. An overlay cannot be made of a folder with mounts in it, so that is shown piece by piece.
func (l *layout) show(kind mountKind, path string) {
	info, err := os.Lstat(path)
	switch {
	case err != nil || withinAny(l.Layers, path) || withinAny(l.Private, path):
	case kind == publicFolder && info.Mode()&0o004 == 0:
	case info.Mode().IsRegular():
		l.add(shownFile, path)
	case info.Mode()&fs.ModeSymlink != 0:
		l.links[path], _ = os.Readlink(path)
	case info.IsDir() && !l.hasMounts(path):
		l.add(kind, path)
	case info.IsDir():
		l.add(folder, path)
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			l.show(kind, filepath.Join(path, entry.Name()))
		}
	}
}

func (l *layout) addCaches() {
	var caches []string
	for _, dir := range slices.Concat(l.Empty, l.Caches) {
		switch present := exists(dir); {
		case slices.Contains(caches, dir) || withinAny(l.Layers, dir) || withinAny(l.Private, dir) || paths.Contains(dir, l.Home):
			continue
		case slices.Contains(l.Empty, dir) && withinAny(l.Shown, dir), !present && withinAny(slices.Concat(l.System, l.Shown), dir):
			continue
		case slices.Contains(l.Empty, dir) && present:
			l.add(emptyOverlay, dir)
		case slices.Contains(l.Empty, dir) || !present && !withinAny(caches, dir):
			l.add(keptFolder, dir)
		case present && !l.hasMounts(dir):
			l.add(overlay, dir)
		default:
			continue
		}
		caches = append(caches, dir)
	}
	l.Caches = caches
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// mountPoints reads them from the text of /proc/self/mountinfo, where a space in a name is \040.
func mountPoints(table string) (points []string) {
	for line := range strings.Lines(table) {
		if fields := strings.Split(line, " "); len(fields) > 4 {
			parts := strings.Split(fields[4], `\`)
			for i, part := range parts[1:] {
				code, _ := strconv.ParseUint(part[:3], 8, 8)
				parts[i+1] = string([]byte{byte(code)}) + part[3:]
			}
			points = append(points, strings.Join(parts, ""))
		}
	}
	return points
}
