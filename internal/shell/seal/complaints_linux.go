package seal

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/paths"
)

// ReadOutput adds the walls that only a command's complaints reveal, since watching every read would be too slow.
// It is for after Wait. A complaint about a file counts only if the real files bear it out.
func (c *Cell) ReadOutput(output string) {
	says := func(text string, phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
	}
	// While a call waits for the observer, a signal can make it fail where it never would for real.
	if says(output, "Interrupted system call", "被中断的系统调用") {
		c.observer.meet(Unsupported, "take a signal in the middle of a file operation")
	}
	denied := false
	for line := range strings.Lines(output) {
		missing := says(line, "o such file", "ENOENT", "not exist", "not found", "annot find", "can't open", "没有那个文件")
		deniedRoot := os.Getuid() == 0 && says(line, "ermission denied", "EACCES", "权限不够")
		if denied = denied || deniedRoot; !missing && !deniedRoot {
			continue
		}
		for _, path := range namedPaths(line, c.dir) {
			if exists(path) && (missing && !c.layout.inSight(path) || deniedRoot && c.layout.isRootOnly(path)) {
				c.observer.meet(HiddenFile, path)
			}
		}
	}
	if denied {
		for _, layer := range c.copy.Layers {
			if path := cmp.Or(firstUnreadable(layer.Upper), firstUnreadable(layer.Real)); path != "" {
				c.observer.meet(Unsupported, "use root's right to read "+path)
			}
		}
	}
	c.seeLeft(output)
	c.copy.Walls = c.observer.met()
}

// namedPaths returns the real paths that a line may name: each word, and each stretch between quotes or colons.
func namedPaths(line, dir string) (named []string) {
	for part := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune("'\"`‘’“”():,\n", r) }) {
		for _, name := range append(strings.Fields(part), strings.TrimSpace(part)) {
			if !filepath.IsAbs(name) {
				name = dir + "/" + name
			}
			named = append(named, resolveLinks("", name, nil))
		}
	}
	return named
}

// shown returns the files and folders that the command sees whole.
func (l *layout) shown() []string {
	caches := slices.DeleteFunc(slices.Clone(l.Caches), func(dir string) bool { return slices.Contains(l.Empty, dir) })
	return slices.Concat(l.Layers, l.System, l.Shown, caches, []string{"/proc", "/dev/pts"})
}

// inSight reports whether the command can see something at path.
func (l *layout) inSight(path string) bool {
	shown := l.shown()
	isAbove := slices.ContainsFunc(slices.Concat(shown, l.Temp), func(dir string) bool { return paths.Contains(path, dir) })
	_, replaced := l.Texts[path]
	return withinAny(shown, path) || isAbove || replaced
}

// isRootOnly reports whether path is a system file that not every user may read.
func (l *layout) isRootOnly(path string) bool {
	for ; withinAny(l.System, path); path = filepath.Dir(path) {
		if info, err := os.Lstat(path); err == nil && info.Mode()&0o004 == 0 {
			return true
		}
	}
	return false
}

// firstUnreadable returns a path below dir that root cannot read without its special rights, or "".
func firstUnreadable(dir string) (closed string) {
	diskUse(dir, func(path string, info fs.FileInfo) {
		reads := fs.FileMode(0o004)
		if isOwn(info) {
			reads = 0o400
		}
		if closed == "" && info.Mode()&reads == 0 && info.Mode()&fs.ModeDevice == 0 {
			closed = strings.TrimPrefix(path, dir+"/")
		}
	})
	return closed
}
