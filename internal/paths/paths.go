// Package paths says whether one path lies in another. It goes by the names alone, so callers resolve links first.
package paths

import "path/filepath"

// Temporary lists the folders that a Unix system keeps for temporary files.
func Temporary() []string { return []string{"/tmp", "/var/tmp", "/dev/shm"} }

// Rel returns the way from dir to a path that is dir or lies in it, with slashes: /a and /a/b/c give "b/c".
// A path outside, such as /ab, is returned whole.
func Rel(dir, path string) (rel string, inside bool) {
	if rel, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel), true
	}
	return filepath.ToSlash(path), false
}

// Contains reports whether path is dir or lies in it.
func Contains(dir, path string) bool {
	_, inside := Rel(dir, path)
	return inside
}
