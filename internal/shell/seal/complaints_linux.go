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
// It is for after Wait. A complaint counts only if the real files bear it out.
func (c *Cell) ReadOutput(output string) {
	says := func(text string, phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
	}
	for line := range strings.Lines(output) {
		if says(line, "o such file", "ENOENT", "not exist", "not found", "annot find", "can't open", "没有那个文件") {
			if path := c.outOfSight(line); path != "" {
				c.observer.meet(HiddenFile, path)
			}
		}
	}
	if os.Getuid() == 0 && says(output, "ermission denied", "EACCES", "权限不够") {
		for _, layer := range c.copy.Layers {
			if path := cmp.Or(closedToRoot(layer.Upper), closedToRoot(layer.Real)); path != "" {
				c.observer.meet(Unsupported, "use root's right to read "+path)
			}
		}
	}
	c.copy.Walls = c.observer.met()
}

// outOfSight returns a real file that a line names and the command could not see, such as ../lib/go.mod; or "".
func (c *Cell) outOfSight(line string) string {
	l := c.layout
	inSight := slices.Concat(l.Layers, l.System, l.Shown, l.Caches, l.Private, []string{"/proc"})
	for part := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune("'\"`‘’“”():,\n", r) }) {
		for _, name := range append(strings.Fields(part), strings.TrimSpace(part)) {
			if !filepath.IsAbs(name) {
				name = c.dir + "/" + name
			}
			path := follow("", name, nil)
			_, replaced := l.Texts[path]
			isAbove := slices.ContainsFunc(slices.Concat(inSight, l.Temp), func(dir string) bool { return paths.Contains(path, dir) })
			if !withinAny(inSight, path) && !replaced && !isAbove && exists(path) {
				return path
			}
		}
	}
	return ""
}

// closedToRoot returns a path below dir that root cannot read without its special rights, or "".
func closedToRoot(dir string) (closed string) {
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
