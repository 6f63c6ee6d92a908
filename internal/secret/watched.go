package secret

import (
	"os"
	"path/filepath"

	"rein/internal/folders"
)

// watched is what was last seen of a file that is learnt from. The zero value has it looked at again.
type watched struct {
	// Most such files, ~/.aws/credentials say, do not exist. Then missingFrom is the nearest folder above that does,
	// and the stamp is that folder's: one look at the home folder answers for dozens of them.
	missingFrom string
	stamp       folders.Stamp
}

func (k *Keeper) watch(path string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if _, known := k.files[path]; !known {
		k.files[path] = watched{}
	}
}

// watchSecret watches those of the paths that are secret files, and reports whether there are any.
func (k *Keeper) watchSecret(paths []string) (found bool) {
	for _, path := range paths {
		if kindOf(path) != ordinary {
			k.watch(path)
			found = true
		}
	}
	return found
}

// readChanged learns from the watched files that have changed, and reports whether none was larger than size.
func (k *Keeper) readChanged(size int64) (whole bool) {
	whole, above := true, folderStamps{}
	for path, seen := range k.mayExist(above) {
		now, err := folders.StampOf(path)
		switch {
		case err != nil:
			k.saw(path, above.missing(path))
		case now == seen.stamp || now.Size > maxFileSize:
		case now.Size > size:
			whole = false
		default:
			settled := now.Settled()
			k.values.add(valuesOfFile(path, kindOf(path), k.project()))
			if settled { // only now, or a look beside this one would go ahead without the values
				k.saw(path, watched{stamp: now})
			}
		}
	}
	return whole
}

// mayExist returns the watched files, less those that are sure to be missing still.
func (k *Keeper) mayExist(above folderStamps) map[string]watched {
	k.mu.Lock()
	defer k.mu.Unlock()
	files := map[string]watched{}
	for path, seen := range k.files {
		if seen.missingFrom == "" || above.of(seen.missingFrom) != seen.stamp {
			files[path] = seen
		}
	}
	return files
}

func (k *Keeper) saw(path string, seen watched) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.files[path] = seen
}

// folderStamps looks at each folder once. A folder that is missing has the zero stamp.
type folderStamps map[string]folders.Stamp

func (f folderStamps) of(dir string) folders.Stamp {
	s, known := f[dir]
	if !known {
		var err error
		if s, err = folders.StampOf(dir); err != nil {
			s = folders.Stamp{}
		} else if !s.Settled() {
			s.Size = -1 // equal to none that is remembered
		}
		f[dir] = s
	}
	return s
}

// missing finds the folder that has to change before path can exist. A dangling link has none.
func (f folderStamps) missing(path string) watched {
	dir := filepath.Dir(path)
	for dir != path && f.of(dir) == (folders.Stamp{}) {
		path, dir = dir, filepath.Dir(dir)
	}
	if _, err := os.Lstat(path); !os.IsNotExist(err) || f.of(dir).Size < 0 {
		return watched{}
	}
	return watched{missingFrom: dir, stamp: f.of(dir)}
}
