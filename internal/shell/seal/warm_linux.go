package seal

import (
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
)

// Tools' caches inside the repository pass from one copy to the next. In between they lie in one folder,
// each under its escaped path. A rename hands one to a single command, so that needs no lock.

func (c *Cell) warmFolder() string {
	return c.store.dir + "/caches/" + digest(c.layout.Layers[0]) + "-warm"
}

// takeWarm moves the caches into the copy, but for those whose place has gone.
func (c *Cell) takeWarm() {
	repository, upper, warm := c.layout.Layers[0], c.upper(0), c.warmFolder()
	entries, _ := os.ReadDir(warm)
	made := map[string]bool{".": true}
	var makeParent func(dir string) bool
	makeParent = func(dir string) bool {
		if !made[dir] && makeParent(filepath.Dir(dir)) {
			info, err := os.Lstat(filepath.Join(repository, dir))
			if err == nil && info.IsDir() && isOwn(info) && os.Mkdir(filepath.Join(upper, dir), 0o700) == nil {
				made[dir] = true
			}
		}
		return made[dir]
	}
	for _, entry := range entries {
		dir, _ := url.PathUnescape(entry.Name())
		inPlace := filepath.Join(repository, dir)
		fits := filepath.IsLocal(dir) && (isFolder(inPlace) || !exists(inPlace)) && makeParent(filepath.Dir(dir))
		if fits && os.Rename(filepath.Join(warm, entry.Name()), filepath.Join(upper, dir)) == nil {
			c.copy.KeepWarm(dir)
		}
	}
	for _, dir := range slices.Backward(slices.Sorted(maps.Keys(made))) {
		_ = copyAttributes(filepath.Join(repository, dir), filepath.Join(upper, dir))
	}
}

// keepWarm moves them out again, once nothing is mounted.
func (c *Cell) keepWarm() {
	if c.copy.Layers == nil || len(c.copy.warm) == 0 { // a copy past a limit is discarded while its reader may still call KeepWarm
		return
	}
	warm := c.warmFolder()
	_ = os.Mkdir(warm, 0o700)
	for _, dir := range c.copy.warm {
		// The command may have put a link on the way.
		if path := filepath.Join(c.upper(0), dir); filepath.IsLocal(dir) && resolveLinks("", path, nil) == path && isFolder(path) {
			target := filepath.Join(warm, url.PathEscape(dir))
			if removeAll(target); c.store.tidy(path) {
				_ = os.Rename(path, target)
			}
		}
	}
	if size, _ := diskUse(warm, nil); size > c.store.limits.Caches {
		removeAll(warm)
	}
}
