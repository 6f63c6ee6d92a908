package seal

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/parallel"
	"rein/internal/paths"

	"golang.org/x/sys/unix"
)

// A command may quietly do without ~/.toolrc or /srv/data, and so give another answer than it would for real.
// Watching every read would be too slow. But all that is out of sight lies below a hollow folder, such as / or the home
// folder, which holds only the way to what is in sight. The kernel remembers the names that were looked up in one, found
// or not, and its time of access tells whether it was listed. So afterwards each is compared with the real folder.
// For that to work, rein itself must look up no other name in the seal than the command has.

// routineNames are looked for by many programs, whose answers do not depend on them.
var routineNames = []string{".bashrc", ".inputrc", ".terminfo", ".netrc", ".git", ".gitignore"}

// findHollow notes the folders on the way to what is in sight, and the real ones on the way to a routine path.
// Without the latter, a look for /run/nscd could not be told from one for anything else in /run.
func (l *layout) findHollow() {
	hollow, shown := map[string]bool{"/": true}, append(l.shown(), l.Empty...)
	l.mounted = map[string]bool{}
	add := func(dir string, onlyReal bool) {
		for ; !hollow[dir]; dir = filepath.Dir(dir) {
			if !withinAny(shown, dir) && (!onlyReal || isFolder(dir)) {
				hollow[dir], onlyReal = true, false
			}
		}
	}
	for _, dir := range append([]string{l.Home}, l.Temp...) {
		add(dir, false)
	}
	for _, m := range l.mounts {
		l.mounted[m.Path] = true
		add(filepath.Dir(m.Path), false)
	}
	for _, path := range l.Routine {
		add(filepath.Dir(path), true)
	}
	for _, dir := range l.Common {
		add(dir, true)
	}
	l.hollow = hollow
}

// visit is what a command has asked of a hollow folder. Its paths are all entries of the real folder, or were left by an earlier command.
type visit struct {
	missed, found []string // looked up, and not there or there in the seal
	listed        bool
	passedOver    []string // if it was listed, the paths that were not looked up
}

// seeLookups adds a wall for each real path that the command looked for and could not see. The command must have ended.
func (o *observer) seeLookups() {
	root, err := unix.Open(o.root, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer unix.Close(root)
	o.seeProcessList(root)
	folders := slices.Concat(slices.Sorted(maps.Keys(o.hollow)), o.Empty)
	visits := make([]visit, len(folders))
	_ = parallel.Each(context.Background(), len(folders), func(i int) error {
		visits[i] = o.visitOf(root, folders[i])
		return nil
	})
	// esbuild lists every folder above a file that it reads, to find settings that are in sight.
	searchedUpwards := true
	for i, dir := range folders {
		searchedUpwards = searchedUpwards && (visits[i].listed || !paths.Contains(dir, o.Layers[0]))
	}
	for i, dir := range folders {
		o.judgeVisit(dir, visits[i], searchedUpwards)
	}
}

func (o *observer) judgeVisit(dir string, v visit, searchedUpwards bool) {
	for _, path := range v.missed {
		switch {
		case !o.isOutOfSight(path):
		case exists(path):
			o.add(HiddenFile, path)
		case slices.Contains(o.leftEarlier[dir], filepath.Base(path)):
			o.add(Unsupported, "use "+path+", which was thrown away with an earlier one")
		}
	}
	// The command made its own ~/.toolrc, say, where a real one exists. That does no harm in a cache, or for an empty folder.
	for _, path := range v.found {
		if !slices.Contains(o.Empty, dir) && o.isOutOfSight(path) && exists(path) && (!isFolder(path) || len(namesIn(path)) > 0) {
			o.add(HiddenFile, path)
		}
	}
	if v.listed && (!searchedUpwards || !o.inSight(dir)) && slices.ContainsFunc(slices.Concat(v.passedOver, v.missed), o.isOutOfSight) {
		o.add(Unsupported, "see all that is in "+dir)
	}
}

func (o *observer) visitOf(root int, dir string) (v visit) {
	sealed, err := openIfAsked(root, "."+dir)
	if err != nil {
		return v
	}
	defer unix.Close(sealed)
	var stat unix.Stat_t
	if unix.Fstat(sealed, &stat) != nil || withinAny(o.standIns, dir) || o.isToolScratch(dir) || withinAny(o.Routine, dir) {
		return v
	}
	v.listed = stat.Atim.Sec != 0
	// A cache's layer is on the disk, where a backup or an indexer lists it too. Unlike the command, that comes through the slot.
	if v.listed && slices.Contains(o.Empty, dir) {
		v.listed = unix.Stat(o.slot, &stat) == nil && stat.Atim.Sec == 0
	}
	for _, name := range slices.Concat(namesIn(dir), o.leftEarlier[dir]) {
		path := strings.TrimSuffix(dir, "/") + "/" + name
		if o.hollow[path] || o.mounted[path] || dir == "/dev" && isConsoleOrDisk(name) {
			continue
		}
		switch fd, err := openIfAsked(sealed, name); {
		case err == nil:
			unix.Close(fd)
			v.found = append(v.found, path)
		case errors.Is(err, unix.ENOENT):
			v.missed = append(v.missed, path)
		case v.listed:
			v.passedOver = append(v.passedOver, path)
		}
	}
	return v
}

// isConsoleOrDisk is true for most of /dev, which is not worth the time: no program quietly does without tty12 or loop3.
func isConsoleOrDisk(name string) bool {
	return slices.Contains([]string{"tty", "ttyS", "vcs", "vcsa", "vcsu", "loop", "nbd", "ram"}, strings.TrimRight(name, "0123456789"))
}

func (l *layout) isOutOfSight(path string) bool { return !l.isRoutine(path) && !l.inSight(path) }

func (l *layout) isRoutine(path string) bool {
	return slices.Contains(routineNames, filepath.Base(path)) || slices.Contains(l.Routine, path) || l.isToolScratch(path)
}

func (l *layout) isToolScratch(path string) bool {
	return slices.ContainsFunc(l.Scratch, func(start string) bool { return strings.HasPrefix(path, start) })
}

// openIfAsked fails with EAGAIN for a name that nobody has looked up, and with ENOENT for one that was not found.
func openIfAsked(dir int, name string) (int, error) {
	const resolveCached = 0x20 // the kernel's RESOLVE_CACHED
	return unix.Openat2(dir, name, &unix.OpenHow{Flags: unix.O_PATH | unix.O_NOFOLLOW | unix.O_CLOEXEC, Resolve: resolveCached | unix.RESOLVE_NO_SYMLINKS})
}

func namesIn(dir string) []string {
	fd, err := unix.Open(dir, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	return namesFrom(fd)
}

// namesFrom reads the rest of an open folder, and closes it.
func namesFrom(fd int) []string {
	folder := os.NewFile(uintptr(fd), "")
	defer folder.Close()
	names, _ := folder.Readdirnames(0)
	return names
}
