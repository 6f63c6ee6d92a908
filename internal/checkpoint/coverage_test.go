//go:build unix

package checkpoint

import (
	"path/filepath"
	"strings"
	"testing"

	"rein/internal/testkit"
)

func (w *world) wouldLose(t *testing.T, path string) string {
	if name, lost := w.store.WouldLose(t.Context(), w.abs(path)); lost {
		return name
	}
	return ""
}

func TestWhatDeletingAPathWouldLose(t *testing.T) {
	w := newWorld(t, ".gitignore=data/\ndist/\nnode_modules/\nempty/\ndocs/\n.env", ".env=key", "src/a=1", "data/raw/x=1", "dist/js/app=1",
		"web/node_modules/m/i=1", "web/page=1", "ml/data/x=1", "media/film="+strings.Repeat("x", 200), "docs/page=1", "docs/drafts/d=1")
	w.store.limits.file = 100
	w.sh(newRepository + "git add -f docs/page; mkdir empty; ln -s data link")
	for path, want := range map[string]string{
		"src": "", "src/a": "", ".env": "", "missing": "", "data/missing": "", "empty": "", "link": "", "docs/page": "",
		"dist": "", "dist/js/app": "", "web": "",
		"data": "data", "data/raw/x": "data/raw/x", "ml": "ml/data", "docs": "docs/drafts",
		"media": "media/film", ".git/HEAD": ".git/HEAD", ".": ".git", "..": filepath.Dir(w.root),
	} {
		if got := w.wouldLose(t, path); got != want {
			t.Errorf("deleting %s would lose %q, want %q", path, got, want)
		}
	}
	first, _ := w.store.WouldLose(t.Context(), w.abs("web/page"), w.abs("missing"), w.abs("ml/data/x"), w.abs("data"))
	testkit.Equal(t, first, "ml/data/x")
	testkit.Equal(t, w.store.unused(), true)
}

func TestInAWorkspaceThatIsTooLargeEveryFileWouldBeLost(t *testing.T) {
	w := newWorld(t, ".gitignore=dist/", "src/a=1", "dist/app=1")
	w.store.limits.entries = 1
	w.store.StartScan()
	testkit.Equal(t, w.wouldLose(t, "src"), "src/a")
	testkit.Equal(t, w.wouldLose(t, "dist"), "")
}
