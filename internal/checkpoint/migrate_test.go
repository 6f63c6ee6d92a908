//go:build unix

package checkpoint

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"rein/internal/testkit"
)

func TestRecoverFromANoteOfFormat1(t *testing.T) {
	for _, c := range []struct {
		version, found, want, notice string
		kept                         []string
	}{
		{"1", "NEW Content", "old content", "is back", []string{"a.txt=NEW Content"}},
		{"1", "NEW CONTENT!", "NEW CONTENT!", "", nil},
		{"1", "someone's work", "someone's work", "has changed since", []string{"a.txt=old content"}},
		{"2", "NEW Content", "NEW Content", "has format 2", nil},
	} {
		w := newWorld(t, "a.txt="+c.found)
		note := strings.NewReplacer("ROOT", w.root, `"Version":1`, `"Version":`+c.version).Replace(testkit.Read(t, "testdata/note-v1.json"))
		testkit.Write(t, filepath.Join(w.state, "backups", "write-1.json"), note)
		notice := strings.Join(w.store.Recover(), "")
		w.holds("a.txt=" + c.want)
		w.keeps(c.kept...)
		testkit.Contains(t, notice, c.notice)
		testkit.Equal(t, notice == "", c.notice == "")
	}
}

func TestATemporaryFileOfFormat1IsRemoved(t *testing.T) {
	w := newWorld(t, "d/a=1", "d/.rein-ABC.tmp=half")
	testkit.Write(t, filepath.Join(w.state, "backups", "write-1.json"), `{"Version":1,"Name":"d/a","Temp":"d/.rein-ABC.tmp"}`)
	w.equal("notices", w.store.Recover())
	w.holds("d/a=1")
}

func format1World(t *testing.T, files ...string) *world {
	w := newWorld(t, files...)
	for _, file := range files {
		path, _, _ := strings.Cut(file, "=")
		testkit.Must(t, os.Chmod(w.abs(path), 0o644))
	}
	testkit.Must(t, os.CopyFS(w.store.dir, os.DirFS("testdata/format1")))
	return w
}

func TestAKilledUndoOfFormat1IsTakenBack(t *testing.T) {
	// Format 1 wrote a restore's record first. This one was to redo the fixture's step, and had got as far as "a".
	w := format1World(t, "a=new", "gone=2", ".rein-undo-KILLED=half")
	steps, err := w.store.journal.read()
	testkit.Must(t, err, w.store.journal.replace(append(steps, record{Kind: kindRedo, ID: "KILLED", Changes: steps[0].Changes})))
	testkit.Contains(t, fmt.Sprint(w.store.Recover()), "The last redo was interrupted")
	w.holds("a=old", "gone=2")
	w.restart()
	w.equal("notices at the next start", w.store.Recover())
}

func TestAKilledWriteOfFormat1CanBeUndone(t *testing.T) {
	w := format1World(t, "a=new", "made=1", "written=1")
	testkit.Write(t, filepath.Join(w.store.dir, "0.open"), `{"steps":[{"conversation":"old","turn":9,"step":9,"held":[{"path":"written"}]}]}`+"\n")
	w.undo()
	w.holds("a=new", "made=1")
}

func TestRecoverCreatesNothingWhereNothingWasCutShort(t *testing.T) {
	w := newWorld(t, "a=1")
	w.equal("notices", w.store.Recover())
	_, err := os.Stat(w.state)
	w.is(err, os.ErrNotExist)
}

func TestAStoreOfFormat2(t *testing.T) {
	w := newWorld(t, "a=old", "gone=2")
	testkit.Must(t, os.Chmod(w.abs("a"), 0o644), os.Chmod(w.abs("gone"), 0o644), os.CopyFS(w.store.dir, os.DirFS("testdata/format2")))
	kept := filepath.Join(w.store.dir, "kept.jsonl") // what it lists would expire after a month
	testkit.Write(t, kept, strings.Replace(testkit.Read(t, kept), "2027-01-02", time.Now().Format(time.DateOnly), 1))
	w.keeps("a=grown", "made=1")
	w.redo()
	w.holds("a=grown", "made=1")
	w.undo()
	w.holds("a=old", "gone=2")
	if os.Geteuid() == 0 {
		info, err := os.Stat(w.abs("gone"))
		testkit.Must(t, err)
		testkit.Equal(t, info.Sys().(*syscall.Stat_t).Uid, 1234)
	}
}

// The fixture's step moved the folder "packages" into the store, and took the time of "stamp" from 2001 to 2002.
func TestAStoreOfFormat2WithAMovedFolderAndNewTimes(t *testing.T) {
	w := newWorld(t, "stamp=")
	touched := time.Date(2002, 1, 1, 0, 0, 0, 0, time.UTC)
	testkit.Must(t, os.Chtimes(w.abs("stamp"), touched, touched), os.CopyFS(w.store.dir, os.DirFS("testdata/format2-moved")))
	const moved = "moved/other/01798898171945938192-2/0"
	for name, recorded := range map[string]int64{"a/index.js": 1798898171937011614, "readme": 1798898171937165863} { // git keeps no times
		testkit.Must(t, os.Chtimes(filepath.Join(w.store.dir, moved, name), time.Time{}, time.Unix(0, recorded)))
	}
	expect := func(year int, files ...string) {
		t.Helper()
		w.holds(files...)
		info, err := os.Stat(w.abs("stamp"))
		testkit.Must(t, err)
		testkit.Equal(t, info.ModTime().UTC().Year(), year)
	}
	w.undo()
	expect(2001, "packages/a/index.js=1", "packages/readme=2", "stamp=")
	w.redo()
	expect(2002, "stamp=")
}
