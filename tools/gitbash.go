package tools

import (
	"strings"

	"rein/internal/lazy"
)

var gitBashDrive = lazy.Regexp(`^(?:/cygdrive)?/([a-zA-Z])(?:/|$)`)

// FromGitBash returns the name that a system has for a path that a command printed.
// On Windows, Git's bash writes C:/src as /c/src. Every other path stays as it is.
func FromGitBash(goos, path string) string {
	if goos != "windows" {
		return path
	}
	drive := gitBashDrive().FindStringSubmatch(path)
	if drive == nil {
		return path
	}
	return strings.ToUpper(drive[1]) + ":/" + path[len(drive[0]):]
}
