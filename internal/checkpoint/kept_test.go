//go:build unix

package checkpoint

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"rein/internal/testkit"
)

func (w *world) keptAt(path string) []Kept {
	w.Helper()
	kept, err := w.store.Kept(path)
	testkit.Must(w, err)
	return kept
}

// keeps checks all that is kept, newest first, each as "path=content".
func (w *world) keeps(want ...string) {
	w.Helper()
	var got []string
	for _, k := range w.keptAt(".") {
		content, err := w.store.Content(k.Version)
		testkit.Must(w, err)
		got = append(got, k.Path+"="+string(content))
	}
	w.equal("kept", got, want...)
}

func (w *world) putBack(versions ...Kept) []string {
	w.Helper()
	paths, err := w.store.PutBack(versions...)
	testkit.Must(w, err)
	return paths
}

func TestWhatAnUndoTakesAwayOutlastsLaterStepsAndPruning(t *testing.T) {
	large := strings.Repeat("L", 5000)
	w := newWorld(t, "notes=old", "log=1").with(func(s *Store) { s.limits.file, s.limits.past = 3000, 10_000 })
	w.command(func() { w.put("notes=saved meanwhile", "log="+large, "new/dir/file=made") })
	w.undo()
	for turn := range 30 {
		w.mark.Turn++
		w.store.StartScan()
		w.command(func() { w.put("churn=" + strings.Repeat(string(rune('A'+turn)), 2000)) })
	}
	testkit.Lacks(t, testkit.Read(t, w.store.journal.name), `"undo"`)
	w.remove("churn")
	w.restart()
	before := w.picture()
	w.equal("recovered", w.putBack(Latest(w.keptAt("."))...), "log", "new/dir/file", "notes")
	w.holds("notes=saved meanwhile", "log="+large, "new/dir/file=made")
	w.equal("recovered again", w.putBack(Latest(w.keptAt("."))...))
	w.undo()
	w.expect(before)
}

func TestEachVersionIsKeptWithItsNumber(t *testing.T) {
	w := newWorld(t, "a=0")
	w.write("a=1")
	w.undo()
	w.redo()
	w.write("a=2")
	testkit.Must(t, w.planned(w.store.Rewind("c", 2)).Apply(false))
	var listed []string
	for _, k := range w.keptAt("a") {
		listed = append(listed, fmt.Sprint(k.Number, k.By))
	}
	w.equal("versions", listed, "3rewind", "2redo", "1undo")
	w.put("a=mine")
	w.putBack(w.keptAt("a")[1])
	w.holds("a=0")
	w.keeps("a=mine", "a=2", "a=0", "a=1")
}

func TestPutBackLeavesAFolderThatIsInTheWay(t *testing.T) {
	w := newWorld(t)
	w.command(func() { w.put("a=1", "d/b=1") })
	w.undo()
	w.put("a/mine=1", "d=mine")
	for path, want := range map[string]string{"a": "is now a folder", "d/b": "where its folder was"} {
		_, err := w.store.PutBack(w.keptAt(path)...)
		testkit.Fails(t, err, want)
	}
	w.holds("a/mine=1", "d=mine")
}

func TestWhatCannotBeKeptIsNotDestroyed(t *testing.T) {
	w := newWorld(t).with(func(s *Store) { s.limits.kept = 10 })
	w.command(func() { w.put("first=12345678") })
	w.undo()
	w.mark.Turn++
	w.command(func() { w.put("d/large=abcdefgh", "small=1") })
	plan := w.planned(w.store.Undo())
	err := plan.Apply(false)
	w.is(err, ErrConflict)
	testkit.Fails(t, err, "d/large", "--forget")
	w.holds("d/large=abcdefgh", "small=1")
	testkit.Must(t, plan.Apply(true))
	w.holds("d/large=abcdefgh")

	w.redo()
	testkit.Must(t, w.store.Forget("first"))
	w.undo()
	w.holds()
	w.keeps("d/large=abcdefgh", "small=1", "small=1")
}

func TestKeptVersionsExpire(t *testing.T) {
	w := newWorld(t, "a=1", "b=1").with(func(s *Store) { s.limits.file = 3 })
	for _, file := range []string{"a=grown", "b=grown too"} {
		w.command(func() { w.put(file) })
		w.undo()
	}
	records, err := w.store.kept.read()
	records[0].Time, records[1].Time = time.Now().Add(-keptFor-time.Hour), time.Now().Add(-keptFor+time.Hour)
	testkit.Must(t, err, w.store.kept.replace(records))
	w.store.StartScan()
	<-w.store.ScanDone()
	w.keeps("b=grown too")
	testkit.Equal(t, w.store.blobs.loose.size(), int64(len("grown too")))
}

func TestAFileThatACommandMadeUnreadableIsRestoredAndKept(t *testing.T) {
	w := newWorld(t, "a=1")
	before := w.picture()
	w.command(func() { w.put("a=2"); testkit.Must(t, os.Chmod(w.abs("a"), 0)) })
	w.undo()
	w.expect(before)
	w.keeps("a=2")
}

func TestADatabaseIsRestoredWholeOrNotAtAll(t *testing.T) {
	w := newWorld(t, "a=1", "app.db=1", "app.db-wal=1", "app.db-shm=1")
	w.command(func() { w.put("a=2", "app.db=2", "app.db-wal=2", "app.db-shm=2") })
	w.put("app.db-wal=3")
	testkit.Must(t, w.planned(w.store.Undo()).Apply(true))
	w.holds("a=1", "app.db=2", "app.db-wal=3", "app.db-shm=2")
}
