package seal

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/paths"

	"golang.org/x/sys/unix"
)

// A command may quietly do without ~/.toolrc or ../other-project, and so give another answer than it would for real.
// Watching every read would be too slow. But the kernel remembers the names that it did not find, so afterwards
// it is asked about each real name in the few folders where programs look.

// maxWatchedNames is the most names of one folder that are asked about.
const maxWatchedNames = 2000

// routineNames are looked for by many programs, whose answers do not depend on them.
const routineNames = ".local .bashrc .inputrc .terminfo .netrc .git .gitignore git"

// watchedFolders returns the home folder, its settings and the folders above the repository, each before those in it.
func (l *layout) watchedFolders() []string {
	folders := []string{l.Home, l.Home + "/.config"}
	for dir := filepath.Dir(l.Layers[0]); paths.Contains(l.Home, dir) && dir != "/"; dir = filepath.Dir(dir) {
		folders = append(folders, dir)
	}
	folders = append(folders, filepath.Dir(l.Layers[0]))
	slices.Sort(folders)
	return slices.DeleteFunc(slices.Compact(folders), func(dir string) bool {
		return dir == "/" || slices.Contains(l.Temp, dir) || withinAny(slices.Concat(l.System, l.Shown, l.Layers), dir)
	})
}

func (l *layout) watchedMounts() (mounts []mount) {
	var outer []string
	for _, dir := range l.watchedFolders() {
		if !withinAny(outer, dir) {
			outer, mounts = append(outer, dir), append(mounts, mount{Kind: watched, Path: dir})
		}
	}
	return mounts
}

// seeLookups is for when the command has ended.
func (o *observer) seeLookups() {
	for _, dir := range o.watchedFolders() {
		for _, name := range missedNames(dir, o.root+dir) {
			path := filepath.Join(dir, name)
			// rein itself has looked for the hidden paths.
			isReins := slices.ContainsFunc(slices.Concat(o.hidden, o.Private), func(own string) bool { return paths.Contains(path, own) })
			if !isReins && !slices.Contains(strings.Fields(routineNames), name) && !o.inSight(path) {
				o.add(HiddenFile, path)
			}
		}
	}
}

// missedNames returns the names in a real folder that were looked for in vain in the sealed one.
func missedNames(dir, sealed string) []string {
	folder, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer folder.Close()
	inSeal, err := unix.Open(sealed, unix.O_PATH|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer unix.Close(inSeal)
	names, _ := folder.Readdirnames(maxWatchedNames)
	slices.Sort(names)
	return slices.DeleteFunc(names, func(name string) bool {
		// For a name that nobody has looked for, the answer is EAGAIN.
		fd, err := unix.Openat2(inSeal, name, &unix.OpenHow{Flags: unix.O_PATH | unix.O_NOFOLLOW | unix.O_CLOEXEC, Resolve: resolveCached})
		if err == nil {
			unix.Close(fd)
		}
		return !errors.Is(err, unix.ENOENT)
	})
}

// resolveCached is the kernel's RESOLVE_CACHED.
const resolveCached = 0x20
