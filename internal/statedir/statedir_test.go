package statedir

import (
	"os"
	"path/filepath"
	"testing"

	"rein/internal/testkit"
)

// home has workspaces, and their state folders under "state".
type home struct {
	*testing.T
	top string
}

func newHome(t *testing.T) home {
	h := home{t, t.TempDir()}
	t.Setenv("HOME", h.top)
	if !identityOf(h.top).isCertain() {
		t.Skip("this file system keeps no time of birth")
	}
	return h
}

func (h home) path(name string) string   { return filepath.Join(h.top, name) }
func (h home) state(name string) string  { return For(h.path("state"), h.path(name)) }
func (h home) follow(name string) string { return Follow(h.state(name), h.path(name)) }

// use makes a workspace that has a conversation named after it, undo data and trust.
func (h home) use(name string) {
	testkit.Must(h, os.MkdirAll(h.path(name), 0o755), Label(h.state(name), h.path(name)))
	for _, file := range []string{"conversations/" + filepath.Base(name), "undo/journal.jsonl", "trust.toml"} {
		testkit.Write(h, filepath.Join(h.state(name), file), name)
	}
	testkit.Write(h, undoLabel(h.state(name)), h.path(name))
}

func (h home) move(from, to string) {
	testkit.Must(h, os.MkdirAll(filepath.Dir(h.path(to)), 0o755), os.Rename(h.path(from), h.path(to)))
}

// has returns the content of a file in a workspace's state folder, or "".
func (h home) has(name, file string) string {
	data, _ := os.ReadFile(filepath.Join(h.state(name), file))
	return string(data)
}

func TestStateFollowsAMovedFolder(t *testing.T) {
	h := newHome(t)
	h.use("a")
	testkit.Equal(t, h.follow("a"), "")
	h.move("a", "deep/项目")
	testkit.Contains(t, h.follow("deep/项目"), "was moved from "+h.path("a"))
	testkit.Equal(t, h.follow("deep/项目"), "")
	testkit.Equal(t, h.has("deep/项目", "conversations/a")+h.has("deep/项目", "trust.toml"), "aa")
}

func TestTwoFoldersThatSwapNamesKeepTheirOwnState(t *testing.T) {
	h := newHome(t)
	h.use("a")
	h.use("b")
	h.move("a", "c")
	h.move("b", "a")
	h.move("c", "b")
	h.follow("a")
	h.follow("b")
	testkit.Equal(t, h.has("a", "trust.toml")+h.has("b", "trust.toml"), "ba")
}

func TestAnotherFolderGetsNothing(t *testing.T) {
	h := newHome(t)
	h.use("x/a")
	testkit.Must(t, os.MkdirAll(h.path("y/a"), 0o755))
	testkit.Equal(t, h.follow("y/a"), "")
	testkit.Must(t, os.Mkdir(h.path("x/b"), 0o755), os.Remove(h.path("x/a")))
	testkit.Equal(t, h.follow("x/b"), "")
	testkit.Equal(t, h.has("x/a", "trust.toml"), "x/a")
}

func TestAFreshFolderAtTheSamePathKeepsTheState(t *testing.T) {
	h := newHome(t)
	h.use("a")
	testkit.Must(t, os.Remove(h.path("a")), os.Mkdir(h.path("a"), 0o755))
	testkit.Equal(t, h.follow("a"), "")
	testkit.Equal(t, h.has("a", "conversations/a"), "a")
}

func TestAnUncertainMoveIsAnnouncedAndCanBeAdopted(t *testing.T) {
	for to, move := range map[string]func(home){
		"other disk/a": func(h home) { testkit.Must(h, os.MkdirAll(h.path("other disk/a"), 0o755), os.Remove(h.path("a"))) },
		"b":            func(h home) { h.move("a", "b"); testkit.Must(h, os.Remove(filepath.Join(h.state("a"), labelFile))) },
	} {
		h := newHome(t)
		h.use("a")
		move(h)
		testkit.Contains(t, h.follow(to), h.path("a"), "rein adopt")
		testkit.Equal(t, h.has(to, "conversations/a"), "")
		_, err := Adopt(h.state(to), h.path(to), h.path("a"))
		testkit.Must(t, err)
		testkit.Equal(t, []string{h.has(to, "conversations/a"), h.has(to, "undo/journal.jsonl"), h.has(to, "trust.toml")}, []string{"a", "a", ""})
		testkit.Equal(t, Orphaned(h.state(to)), false)
	}
}

func TestAdoptOverwritesNothing(t *testing.T) {
	h := newHome(t)
	h.use("a")
	h.use("b")
	for old, want := range map[string]string{"a": "still exists", "b": "that is this workspace", "c": "has no conversations"} {
		_, err := Adopt(h.state("b"), h.path("b"), h.path(old))
		testkit.Fails(t, err, want)
	}
	testkit.Must(t, os.Remove(h.path("a")))
	report, err := Adopt(h.state("b"), h.path("b"), h.path("a"))
	testkit.Must(t, err)
	testkit.Contains(t, report, "the old one stays in "+h.state("a"))
	testkit.Equal(t, h.has("b", "conversations/a")+h.has("b", "conversations/b")+h.has("b", "undo/journal.jsonl"), "abb")
}

func TestAMovedFolderIsNoOrphan(t *testing.T) {
	h := newHome(t)
	h.use("src/moved")
	h.use("src/deleted")
	h.move("src/moved", "archive/2026/renamed")
	testkit.Must(t, os.Remove(h.path("src/deleted")))
	testkit.Equal(t, []bool{Orphaned(h.state("src/moved")), Orphaned(h.state("src/deleted"))}, []bool{false, true})
}

func TestTheStoredLabel(t *testing.T) {
	testkit.Equal(t, readLabel("testdata/version1"), label{1, "/home/ada/project", identity{Inode: 42, Born: 1700000000000000000}})
}
