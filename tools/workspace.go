package tools

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"rein/internal/paths"
)

// maxLinks ends a loop of symlinks.
const maxLinks = 40

// nowhere is the real path of such a loop. It can never be opened, where a path with a link left in it might lead anywhere.
const nowhere = os.DevNull + "/too many links"

// Workspace is the folder that rein works in.
type Workspace struct {
	Root string // absolute, with no symlinks
	Home string
}

// OpenWorkspace returns the workspace at dir.
func OpenWorkspace(dir string) (Workspace, error) {
	root, err := filepath.Abs(dir)
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err != nil {
		return Workspace{}, fmt.Errorf("cannot open the workspace: %w", err)
	}
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return Workspace{}, fmt.Errorf("cannot open the workspace: %s is not a folder", dir)
	}
	home, err := os.UserHomeDir()
	return Workspace{Root: Workspace{}.Resolve(root).Real, Home: home}, err
}

// Path is a place in the file system, by the name it was given and by the name it really has.
type Path struct {
	Given string // absolute and clean, with its symlinks left in
	Real  string // absolute, with every symlink followed and every name spelt as on disk; it need not exist
}

// Resolve finds what name, relative to the workspace or absolute, refers to. It reads no file's content.
func (w Workspace) Resolve(name string) Path {
	name = filepath.FromSlash(FromGitBash(runtime.GOOS, name))
	if name == "~" || strings.HasPrefix(name, "~"+string(filepath.Separator)) {
		name = w.Home + name[1:]
	}
	links := maxLinks
	rest := name
	if inside, ok := strings.CutPrefix(name, w.Root+string(filepath.Separator)); ok && w.Root != "" {
		rest = "." + string(filepath.Separator) + inside // the root is real already
	}
	path := Path{Given: filepath.Join(w.Root, name), Real: follow(w.Root, rest, &links)}
	if filepath.IsAbs(name) {
		path.Given = filepath.Clean(name)
	}
	if links < 0 {
		path.Real = nowhere
	}
	return path
}

// follow walks name from dir as the kernel does: ".." leaves the folder that a link led to, and a dangling link is followed too.
func follow(dir, name string, links *int) string {
	if filepath.IsAbs(name) {
		volume := filepath.VolumeName(name)
		dir, name = plainVolume(volume)+string(filepath.Separator), name[len(volume):]
	}
	for part := range strings.SplitSeq(name, string(filepath.Separator)) {
		if runtime.GOOS == "windows" && part != ".." { // Windows drops these
			part = strings.TrimRight(part, ". ")
		}
		next := filepath.Join(dir, part)
		if part == "" || part == "." || part == ".." {
			dir = next
			continue
		}
		if info, err := os.Lstat(next); err == nil {
			if target, ok := linkTarget(next, info); !ok {
				next = filepath.Join(dir, spelling(dir, part, info))
			} else if *links--; *links >= 0 {
				next = follow(dir, target, links)
			}
		}
		dir = next
	}
	return dir
}

func linkTarget(path string, info fs.FileInfo) (string, bool) {
	if info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) == 0 { // a Windows junction is irregular
		return "", false
	}
	target, err := os.Readlink(path)
	return target, err == nil
}

// plainVolume gives a Windows drive one name: C: for c: and for \\?\C:.
func plainVolume(volume string) string {
	if strings.HasSuffix(volume, ":") {
		return strings.ToUpper(volume[len(volume)-2:])
	}
	return volume
}

// spelling returns the name under which dir lists the file that answers to name. Many file systems
// let a file answer to more names than its own: in another letter case, Unicode form or short form.
func spelling(dir, name string, file fs.FileInfo) string {
	answersTo := func(name string) bool {
		other, err := os.Lstat(filepath.Join(dir, name))
		return err == nil && os.SameFile(file, other)
	}
	otherCase := strings.ToUpper(name)
	if otherCase == name {
		otherCase = strings.ToLower(name)
	}
	if runtime.GOOS == "linux" && (otherCase == name || !answersTo(otherCase)) {
		return name
	}
	return listedName(dir, name, answersTo)
}

func listedName(dir, name string, answersTo func(name string) bool) string {
	folder, err := os.Open(dir)
	if err != nil {
		return name
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(0)
	if slices.Contains(names, name) {
		return name
	}
	i := slices.IndexFunc(names, func(listed string) bool { return strings.EqualFold(listed, name) })
	if i < 0 {
		i = slices.IndexFunc(names, answersTo)
	}
	if i < 0 {
		return name
	}
	return names[i]
}

// FromHome writes an absolute path as people do: with slashes, and from ~ if it lies in the home folder.
func (w Workspace) FromHome(name string) string {
	rest, inside := paths.Rel(w.Home, name)
	if inside {
		return path.Join("~", rest)
	}
	return rest
}

// Rel returns an absolute path relative to the workspace, with slashes, and whether it lies inside.
// A path outside is returned whole.
func (w Workspace) Rel(path string) (string, bool) { return paths.Rel(w.Root, path) }
