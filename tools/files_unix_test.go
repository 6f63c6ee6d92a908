//go:build unix

package tools

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"rein/internal/change"
	"rein/internal/testkit"
)

func (d *desk) link(name, target string) { testkit.Must(d, os.Symlink(target, d.path(name))) }

func TestResolve(t *testing.T) {
	d := newDesk(t, map[string]string{"a/b/c": "", "secret": ""})
	d.Home = d.path("a")
	d.link("deep", "a/b")
	d.link("dangling", d.path("a/new"))
	d.link("loop", "loop")
	d.link("here", ".")
	d.link("alias", "secret")
	for name, want := range map[string]string{
		"": d.Root, "deep/c": d.path("a/b/c"), "deep/../x": d.path("a/x"), "dangling": d.path("a/new"), "~/b": d.path("a/b"),
		"missing/../alias": d.path("secret"), "loop/../alias": nowhere, strings.Repeat("here/", maxLinks) + "alias": nowhere,
	} {
		if got := d.Resolve(name).Real; got != want {
			t.Errorf("%q leads to %s, want %s", name, got, want)
		}
	}
}

func TestWritesKeepLinksAndStayInside(t *testing.T) {
	d, outside := newDesk(t, map[string]string{"a": "one", "b": "two"}), t.TempDir()
	d.link("link", d.path("a"))
	d.link("out", outside)
	testkit.Must(d, os.Link(d.path("a"), d.path("twin")))
	const edit = `{"path":"link","old_text":"o","new_text":"0"}`
	d.refuses("edit_file", edit, "somewhere else", func(*change.File) {
		testkit.Must(d, os.Remove(d.path("link")))
		d.link("link", "b")
	})
	d.says("edit_file", edit, "link → b")
	d.holds("b", "tw0")
	d.says("edit_file", `{"path":"a","old_text":"one","new_text":"1"}`, "Changed")
	d.holds("twin", "1")
	for _, name := range []string{"out/x", "../" + filepath.Base(outside) + "/x", outside + "/x"} {
		d.refuses("write_file", fmt.Sprintf(`{"path":%q,"content":"x"}`, name), "outside the workspace")
	}
	testkit.Must(d, os.Chmod(d.path("b"), 0o444))
	d.refuses("edit_file", `{"path":"b","old_text":"t","new_text":"x"}`, "read-only")
}

func TestALoopOfLinksIsNamedAndCanBeDeleted(t *testing.T) {
	d := newDesk(t, nil)
	d.link("loop", "loop")
	d.refuses("read_file", `{"path":"loop"}`, "loop: its links lead in a circle")
	d.refuses("write_file", `{"path":"loop/a","content":"x"}`, "loop/a: its links lead in a circle")
	d.says("apply_patch", `{"input":"*** Begin Patch\n*** Delete File: loop\n*** End Patch"}`, "Deleted loop")
}

func TestAFileInAReadOnlyFolderIsWritten(t *testing.T) {
	d := newDesk(t, map[string]string{"dir/a": "one"})
	testkit.Must(d, os.Chmod(d.path("dir"), 0o555))
	t.Cleanup(func() { testkit.Must(d, os.Chmod(d.path("dir"), 0o755)) })
	d.says("edit_file", `{"path":"dir/a","old_text":"one","new_text":"1"}`, "Changed")
	d.holds("dir/a", "1")
}

func TestSearchesFollowNoLinksAndOpenNoPipes(t *testing.T) {
	d, outside := newDesk(t, map[string]string{"secret": "needle"}), newDesk(t, map[string]string{"a": "needle"})
	d.link("alias", "secret")
	d.link("out", outside.Root)
	testkit.Must(d, syscall.Mkfifo(d.path("pipe"), 0o600))
	d.says("grep", `{"pattern":"needle"}`, "No matching line in 0 files")
	d.refuses("grep", `{"pattern":"x","path":"pipe"}`, "not a regular file")
	d.refuses("read_file", `{"path":"pipe"}`, "not a regular file")
	d.refuses("write_file", `{"path":"pipe","content":"x"}`, "not a regular file")
	d.refuses("list_dir", `{"path":"pipe"}`, "not a folder")
}

func TestAPatchKeepsModesAndDeletesALinkItself(t *testing.T) {
	d := newDesk(t, map[string]string{"run.sh": "a\n", "target": "kept\n"})
	testkit.Must(t, os.Chmod(d.path("run.sh"), 0o750))
	testkit.Must(t, os.Symlink("target", d.path("link")))
	d.refuses("apply_patch", patchArgs("*** Update File: link\n*** Move to: other\n"), "it is a link")
	d.refuses("apply_patch", patchArgs("*** Delete File: link\n*** Update File: link\n-kept\n+x\n"), "about to be deleted")
	d.says("apply_patch", patchArgs("*** Delete File: link\n*** Update File: run.sh\n*** Move to: bin/run\n"), "Deleted link.")
	d.lacks("link")
	d.holds("target", "kept\n")
	if info, err := os.Stat(d.path("bin/run")); err != nil || info.Mode() != 0o750 {
		t.Errorf("got %v, %v", info, err)
	}
}
