//go:build unix

package checkpoint

import (
	"os"
	"testing"

	"pgregory.net/rapid"

	"rein/internal/testkit"
)

// scanWhileThinking takes the walks that come before a command, until they have no file to read and no folder to list again.
func (w *world) scanWhileThinking(t testing.TB) {
	testkit.Eventually(t, "the clock has moved on", func() bool {
		w.store.StartScan()
		<-w.store.ScanDone()
		for _, entries := range w.store.recorder.snapshot.tree.folders {
			for _, e := range entries {
				if e.Mode.IsRegular() && e.stamp == 0 {
					return false
				}
			}
		}
		return true
	})
	w.store.StartScan()
	<-w.store.ScanDone()
}

// saveUnseen rewrites a file in place, and leaves its size and its time of modification as they were.
func (w *world) saveUnseen(path string, letter byte) {
	if info, err := os.Lstat(w.abs(path)); err == nil && info.Mode().IsRegular() && info.Size() == 1 {
		if os.WriteFile(w.abs(path), []byte{letter}, 0) == nil {
			testkit.Must(w, os.Chtimes(w.abs(path), info.ModTime(), info.ModTime()))
		}
	}
}

// What the user saves after the last walk and just before a command is not the command's, even if the command then
// overwrites or deletes it. Undo gives back the user's version.
func TestASaveJustBeforeACommandStaysTheUsers(t *testing.T) {
	files := []string{"a/a", "a/b/a", "a/b/b", "b"}
	rapid.Check(t, func(r *rapid.T) {
		m := &model{world: worldIn(r, t.TempDir()).with(func(s *Store) { s.unwatched = true })}
		for _, file := range files {
			m.put(file + "=1")
		}
		m.scanWhileThinking(t)
		change := func(letter byte) {
			for range rapid.IntRange(0, 3).Draw(r, "edits") {
				m.edit(r)
			}
			for _, file := range rapid.SliceOf(rapid.SampledFrom(files)).Draw(r, "saved in place") {
				m.saveUnseen(file, letter)
			}
		}
		change('u')
		users := m.picture()
		changes := m.command(func() { change('c') })
		m.equal("the command's changes", pathsOf(changes), users.differences(m.picture())...)
		m.undo()
		m.expect(users)
	})
}

func TestAWalkSeesNamesComeAndGoInFoldersThatItHasListed(t *testing.T) {
	w := newWorld(t, "a/f=1", "b/f=1", "c/f=1", "d/f=1").with(func(s *Store) { s.unwatched = true })
	w.scanWhileThinking(t)
	changes := w.command(func() {
		info, err := os.Stat(w.abs("a"))
		w.put("a/new=1")
		testkit.Must(t, err, os.Chtimes(w.abs("a"), info.ModTime(), info.ModTime())) // as tar and rsync do
		w.remove("b/f")
		w.move("c/f", "c/g")
		w.saveUnseen("d/f", '2')
	})
	w.equal("changes", pathsOf(changes), "a/new", "b/f", "c/f", "c/g", "d/f")
}

func TestAFolderThatIsNoLongerIgnoredIsListedAgain(t *testing.T) {
	w := newWorld(t, "data/f=1").with(func(s *Store) { s.unwatched = true })
	for _, rules := range []string{"", "data/", ""} {
		w.put(".gitignore=" + rules)
		w.scanWhileThinking(t)
	}
	w.command(func() { w.put("data/f=2") })
	w.undo()
	w.holds(".gitignore=", "data/f=1")
}

// A rename leaves the times of the folders inside as they were, so those cannot tell that a scan has lost a file.
func TestAFileIsFoundAgainThatAScanMissedWhileItsFolderWasAway(t *testing.T) {
	w := newWorld(t, "a/b/f=1").with(func(s *Store) { s.unwatched = true })
	w.scanWhileThinking(t)
	snapshot := w.store.recorder.snapshot
	snapshot.dirty = map[string]bool{"a/b/f": true}
	w.move("a", "../away") // just after the scan has taken its events
	found, err := snapshot.scan(t.Context(), scanBetweenSteps)
	testkit.Must(t, err, snapshot.commit(found))
	w.move("../away", "a")

	w.command(func() { w.remove("a/b/f") })
	w.undo()
	w.holds("a/b/f=1")
}
