// Package spelling compares and shows paths, of which a file system may accept many spellings.
package spelling

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"rein/tools"
)

// BashDrive is the drive, folded, that stands for the root of Git's bash on Windows.
const BashDrive = "a:"

// Names are the spellings by which a path is judged.
func Names(path tools.Path) []string { return slices.Compact([]string{path.Given, path.Real}) }

// Fold gives one spelling to all the names that some file system takes for the same path.
// Only what denies or asks compares folded paths, so folding too much is safe.
func Fold(name string) string {
	if runtime.GOOS == "windows" {
		if strings.Contains(name, "~") { // a short name such as GIT~1
			name = longName(name)
		}
		name = foldWindows(name)
	}
	return FoldCase(name)
}

// FoldCase folds letter case and Unicode forms alone, for what is not a whole path.
func FoldCase(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII }) { // a search folds every path
		return strings.ToLower(name)
	}
	return strings.ToLower(strings.ToUpper(norm.NFC.String(name)))
}

func longName(name string) string {
	if long, err := filepath.EvalSymlinks(name); err == nil {
		return long
	}
	if dir := filepath.Dir(name); dir != name {
		return filepath.Join(longName(dir), filepath.Base(name))
	}
	return name
}

// foldWindows drops what Windows ignores: the \\?\ prefix, a stream's name, and dots and spaces at the end of a name.
func foldWindows(name string) string {
	name = strings.ReplaceAll(name, `\`, "/")
	parts := strings.Split(strings.TrimPrefix(strings.TrimPrefix(name, "//?/"), "//./"), "/")
	for i := 1; i < len(parts); i++ {
		part, _, _ := strings.Cut(parts[i], ":")
		parts[i] = strings.TrimRight(part, ". ")
	}
	return strings.Join(parts, "/")
}

// Under returns what is left of name below dir, and whether it is dir or lies in it. Both have slashes.
func Under(dir, name string) (string, bool) {
	rest, ok := strings.CutPrefix(name, strings.TrimSuffix(dir, "/"))
	if !ok || rest != "" && rest[0] != '/' {
		return "", false
	}
	return strings.TrimPrefix(rest, "/"), true
}

// Holds reports whether name is dir or lies in it, in any spelling of either.
func Holds(dir, name string) bool {
	_, inside := Under(Fold(dir), Fold(name))
	return inside
}

// FromBash returns a path in a command as the system spells it.
func FromBash(name string) string { return fromBash(runtime.GOOS, name) }

// fromBash turns /c/Users into C:/Users on Windows, and /etc, which lies in Git's own folder, into A:/etc.
func fromBash(goos, name string) string {
	name = tools.FromGitBash(goos, name)
	if goos == "windows" && strings.HasPrefix(name, "/") && !strings.HasPrefix(name, "//") {
		return strings.ToUpper(BashDrive) + name
	}
	return name
}

// IsSystemFolder reports whether a folded path is the root, a drive, or one of the system's folders in them.
func IsSystemFolder(folded string) bool {
	if len(folded) > 1 && folded[1] == ':' && !strings.HasPrefix(folded, BashDrive) {
		return slices.Contains([]string{"/", "/windows", "/windows/system32", "/users", "/program files", "/program files (x86)"}, folded[2:])
	}
	const folders = "/ /bin /boot /dev /etc /home /lib /lib64 /opt /root /sbin /usr /usr/bin /usr/lib /var /users /system /library /applications"
	return slices.Contains(strings.Fields(folders), strings.TrimPrefix(folded, BashDrive))
}

// Show names a path for a person, in a form that a rule can take too.
func Show(workspace tools.Workspace, name string) string {
	shown, inside := workspace.Rel(name)
	if !inside {
		return workspace.FromHome(name)
	}
	if strings.ContainsAny(shown[:1], `~!$"'`) {
		return "./" + shown
	}
	return shown
}
