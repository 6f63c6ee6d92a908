package watch_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"rein/internal/testkit"
	"rein/internal/watch"
)

type events = map[watch.Event]bool

func watching(t *testing.T, w *watch.Watcher, dir, label string) *watch.Watcher {
	t.Cleanup(w.Close)
	if !w.Add(dir, label) {
		t.Skip("the folder for temporary files cannot be watched")
	}
	return w
}

func expect(t *testing.T, w *watch.Watcher, want events) {
	t.Helper()
	got, complete := w.Take()
	testkit.Equal(t, got, want)
	testkit.Equal(t, complete, true)
}

func TestEachWatcherOfAFolderGetsItsOwnEvents(t *testing.T) {
	dir := t.TempDir()
	testkit.Write(t, filepath.Join(dir, "old"), "1")
	all, names := watching(t, &watch.Watcher{}, dir, "."), watching(t, &watch.Watcher{NamesOnly: true}, dir, "top")
	testkit.Must(t, os.WriteFile(filepath.Join(dir, "old"), nil, 0o644), os.Mkdir(filepath.Join(dir, "sub"), 0o755))
	expect(t, all, events{{Path: "old"}: true, {Path: "sub", Folder: true}: true})
	expect(t, names, events{{Path: "top/sub", Folder: true}: true})
	expect(t, all, events{})

	all.Close()
	testkit.Write(t, filepath.Join(dir, "new"), "1")
	expect(t, names, events{{Path: "top/new"}: true})
	_, complete := all.Take()
	testkit.Equal(t, complete, false)
}

func TestAWatcherPastItsLimitGivesUpAlone(t *testing.T) {
	dir := t.TempDir()
	other, limited := watching(t, &watch.Watcher{}, dir, "."), watching(t, &watch.Watcher{Limit: 1}, dir, ".")
	testkit.Equal(t, limited.Add(filepath.Join(dir, "missing"), "missing"), false)
	testkit.Equal(t, limited.Working(), true)
	testkit.Equal(t, limited.Add(t.TempDir(), "second"), false)
	testkit.Equal(t, limited.Working(), false)
	testkit.Write(t, filepath.Join(dir, "new"), "1")
	expect(t, other, events{{Path: "new"}: true})
}

func TestTooManyEventsAreNotComplete(t *testing.T) {
	dir := t.TempDir()
	name := func(i int) string { return filepath.Join(dir, fmt.Sprint(i)) }
	testkit.Write(t, name(0), "")
	w := watching(t, &watch.Watcher{}, dir, ".")
	for i := range 17_000 {
		testkit.Must(t, os.Rename(name(i), name(i+1)))
	}
	_, complete := w.Take()
	testkit.Equal(t, complete, false)
	expect(t, w, events{})
}
