package paths_test

import (
	"testing"

	"rein/internal/paths"
)

func TestOnlyWhatLiesInAFolderIsInside(t *testing.T) {
	for _, c := range []struct {
		dir, path, rel string
		inside         bool
	}{
		{"/a", "/a/b/c", "b/c", true},
		{"/a", "/a", ".", true},
		{"/a/", "/a/..b", "..b", true},
		{"/", "/a", "a", true},
		{"/a", "/ab", "/ab", false},
		{"/a/b", "/a", "/a", false},
		{"/a", "/a/../b", "/a/../b", false},
		{"", "/a", "/a", false},
	} {
		if rel, inside := paths.Rel(c.dir, c.path); rel != c.rel || inside != c.inside || paths.Contains(c.dir, c.path) != c.inside {
			t.Errorf("Rel(%q, %q) = %q, %v", c.dir, c.path, rel, inside)
		}
	}
}
