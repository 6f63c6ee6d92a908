package seal

import (
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// The temporary folders go with the command. Nobody misses what tools leave there, but a file that the output or a script
// names was meant for later. So was one that a later command looks for.

// maxLeft is the most files that are noted below one name in a temporary folder, and the most names kept for later commands.
const maxLeft = 1000

// findLeft notes the files that the command has left in the temporary folders, and the folders that hold them.
func (o *observer) findLeft() {
	for top := range o.left {
		var files []string
		_ = filepath.WalkDir(o.root+top, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				files = append(files, strings.TrimPrefix(path, o.root))
			}
			if len(files) == maxLeft {
				return fs.SkipAll
			}
			return nil
		})
		if o.left[top] = files; files == nil {
			delete(o.left, top)
		}
	}
}

// seeLeft adds a wall for what was left and is named.
func (c *Cell) seeLeft(output string) {
	o := c.observer
	o.mu.Lock()
	left := maps.Clone(o.left)
	o.mu.Unlock()
	if len(left) == 0 {
		return
	}
	_, scripts := c.Ran()
	for _, top := range slices.Sorted(maps.Keys(left)) {
		if left[top] == nil { // it was stopped before anyone looked
			continue
		}
		c.store.noteLeft(top)
		name := filepath.Base(top) // a script may join it to $TMPDIR
		isNamed := strings.Contains(scripts, "/"+name+"/") || mentions(scripts, "/"+name) ||
			strings.Contains(scripts, `"`+name+`"`) || strings.Contains(scripts, "'"+name+"'")
		if isNamed || strings.Contains(output, top) && slices.ContainsFunc(left[top], func(file string) bool {
			return mentions(output, file) || file != top && mentions(output, filepath.Dir(file))
		}) {
			o.meet(WriteOutside, top)
		}
	}
}

// mentions reports whether text has a path, and not only a longer one that begins with it.
func mentions(text, path string) bool {
	return slices.ContainsFunc(strings.Split(text, path)[1:], func(rest string) bool {
		rest = strings.TrimLeft(rest, "./-_")
		return rest == "" || rest[0] > unicode.MaxASCII || !unicode.IsLetter(rune(rest[0])) && !unicode.IsDigit(rune(rest[0]))
	})
}

func (s *Store) noteLeft(path string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Contains(s.left, path) {
		s.left = append(s.left[max(0, len(s.left)+1-maxLeft):], path)
	}
}

// leftEarlier returns, by temporary folder, the names that earlier commands left there.
func (s *Store) leftEarlier() map[string][]string {
	s.mu.Lock()
	defer s.mu.Unlock()
	left := map[string][]string{}
	for _, path := range s.left {
		left[filepath.Dir(path)] = append(left[filepath.Dir(path)], filepath.Base(path))
	}
	return left
}
