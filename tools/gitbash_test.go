package tools

import (
	"testing"

	"rein/internal/testkit"
)

func TestGitBashPathsNameDrivesOnWindowsOnly(t *testing.T) {
	for path, want := range map[string]string{
		"/c/Users/李/a.go": "C:/Users/李/a.go", "/D": "D:/", "/cygdrive/e/x": "E:/x",
		"/cd/x": "/cd/x", "c/x": "c/x", "//c/share": "//c/share", "C:/c/x": "C:/c/x",
	} {
		testkit.Equal(t, FromGitBash("windows", path), want)
		testkit.Equal(t, FromGitBash("linux", path), path)
	}
}
