//go:build unix

package checkpoint

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"rein/internal/testkit"
)

func TestCommandsAtTheEdgeOfWhatIsCovered(t *testing.T) {
	start := []string{".gitignore=out/\n.env", ".env=key", "out/o=built", "src/a=1", "big=" + strings.Repeat("b", 200)}
	large, many := strings.Repeat("x", 200), strings.Fields("n/1= n/2= n/3= n/4= n/5=")
	cases := map[string]struct {
		do    func(*world)
		extra []string // what undo leaves besides the start
		note  string
	}{
		"an ignored file":    {do: func(w *world) { w.remove(".env") }},
		"deleted rules":      {do: func(w *world) { w.remove(".gitignore") }},
		"new rules":          {do: func(w *world) { w.put(".gitignore=src/"); w.remove("src/a") }},
		"a file that grows":  {do: func(w *world) { w.put("src/a=" + large) }},
		"a FIFO for a file":  {do: func(w *world) { w.remove("src/a"); testkit.Must(w, syscall.Mkfifo(w.abs("src/a"), 0o600)) }},
		"a link to outside":  {do: func(w *world) { w.remove("src"); testkit.Must(w, os.Symlink(w.state, w.abs("src"))) }},
		"a new large file":   {func(w *world) { w.put("new=" + large) }, []string{"new=" + large}, noteKept + "new"},
		"an install":         {func(w *world) { w.put("app/p=1", "app/out/m=2") }, []string{"app/out/m=2"}, noteHolds + "app/out"},
		"too many new files": {func(w *world) { w.remove(".env"); w.put(many...) }, many, noteHolds + "n"},
	}
	eachDetector(t, func(t *testing.T, setUp func(*Store)) {
		for name, c := range cases {
			t.Run(name, func(t *testing.T) {
				w := newWorld(t, start...).with(func(s *Store) { setUp(s); s.limits.file, s.limits.entries = 100, 10 })
				w.command(func() { c.do(w) })
				testkit.Contains(w, fmt.Sprint(w.store.Warnings()), "ignored folders (here: out)", "(big)")
				w.equal("warnings given twice", w.store.Warnings())
				testkit.Contains(w, fmt.Sprint(w.undo().Notes), c.note)
				w.holds(append(c.extra, start...)...)
			})
		}
	})
}

func TestAGrownFileComesBackAndGoesAgain(t *testing.T) {
	w := newWorld(t, "log=a").with(func(s *Store) { s.limits.file = 3 })
	w.command(func() { w.put("log=abcdef") })
	for range 2 {
		w.undo()
		w.holds("log=a")
		w.redo()
		w.holds("log=abcdef")
	}
}

func TestAFileMovedInIsNotDeleted(t *testing.T) {
	w := newWorld(t, ".gitignore=out", "out/data=only copy", "a=1").with(func(s *Store) { s.slack = 0 })
	if !bornBefore(w.abs("a"), time.Now()) {
		t.Skip("this file system keeps no time of birth")
	}
	w.command(func() { w.move("out", "kept"); w.move("a", "b") })
	testkit.Contains(w, fmt.Sprint(w.undo().Notes), noteMovedIn+"kept/data", noteEmpty+"out")
	w.holds(".gitignore=out", "kept/data=only copy", "a=1")
}

func TestWritesAreCoveredWhereCommandsAreNot(t *testing.T) {
	for gap, setUp := range map[string]func(*world){
		"ignored folders": func(*world) {},
		"holds over":      func(w *world) { w.store.limits.entries = 1 },
		"home folder":     func(w *world) { t.Setenv("HOME", w.root) },
	} {
		w := newWorld(t, ".gitignore=out", "out/a=1")
		setUp(w)
		before := w.picture()
		w.command(func() {})
		testkit.Contains(w, fmt.Sprint(w.store.Warnings()), gap)
		w.write("out/a=2")
		w.equal("changes", pathsOf(w.write("out/x/y/b=3")), "out/x", "out/x/y", "out/x/y/b")
		w.undo()
		w.expect(before)
	}
}

func TestHardLinks(t *testing.T) {
	eachDetector(t, func(t *testing.T, setUp func(*Store)) {
		w := newWorld(t, "a=1", "d/c=3").with(setUp)
		testkit.Must(w, os.Link(w.abs("a"), w.abs("d/b")))
		w.command(func() { w.put("a=2"); w.remove("d/c"); testkit.Must(w, os.Link(w.abs("a"), w.abs("d/c"))) })
		w.undo()
		w.holds("a=1", "d/b=1", "d/c=3")
		w.put("a=4")
		w.holds("a=4", "d/b=4", "d/c=3")
	})
}

func TestAnotherProcessUndoesAndApplyChecksAgain(t *testing.T) {
	w := newWorld(t, "a=1", "b=1")
	changes := w.command(func() { w.put("a=2", "b=2") })
	other := w.other()
	old, err := other.store.Content(changes[0].Before)
	testkit.Must(w, err)
	w.equal("content", []string{string(old)}, "1")
	plan := w.planned(other.store.Undo())
	w.put("b=mine")
	w.is(plan.Apply(false), ErrConflict)
	testkit.Must(w, plan.Apply(true))
	w.holds("a=1", "b=mine")
	restored, err := w.store.Restored(time.Time{}, "c")
	testkit.Must(w, err)
	testkit.Equal(t, restored, []Restoration{{changes[0].Reversed(), ByUndo}})
	w.write("a=3")
	changes, err = w.store.Changes("c")
	testkit.Must(w, err)
	w.equal("net changes", pathsOf(changes), "a")
}

func TestGitIsUntouchedAndTheStateMayLieInside(t *testing.T) {
	w := newWorld(t, "a=1")
	w.state = w.abs("state")
	w.restart()
	w.sh(newRepository + "git add a; git commit -qm one; echo 2 >a; git stash -q; echo unsaved >a")
	before := w.picture()
	w.equal("changes", pathsOf(w.command(func() { w.sh("git show HEAD:a >a") })), "a")
	w.undo()
	w.expect(before)
}

func TestTrackedFilesInIgnoredFoldersAreCovered(t *testing.T) {
	eachDetector(t, func(t *testing.T, setUp func(*Store)) {
		w := newWorld(t, ".gitignore=out/", "out/docs/page=1", "out/cache/c=1").with(setUp)
		w.sh(newRepository + "git add -f .gitignore out/docs; git commit -qm one; git config core.fsmonitor 'touch ran'")
		w.put("out/docs/page=unsaved")
		changes := w.command(func() { w.sh("git -c core.fsmonitor= checkout -- ."); w.put("out/cache/c=2", "out/docs/new/n=1") })
		w.equal("changes", pathsOf(changes), "out/docs/new", "out/docs/page")
		w.equal("warnings", w.store.Warnings(),
			"Undo does not cover what commands do in .git or ignored folders (here: .git, out/cache).",
			"Undo does not cover what commands do in .git or ignored folders (here: out/docs/new).")
		w.undo()
		w.remove(".git")
		w.holds(".gitignore=out/", "out/docs/page=unsaved", "out/cache/c=2", "out/docs/new/n=1")
	})
}

func TestNothingIsRestoredUnderAnotherProcesssStep(t *testing.T) {
	w := newWorld(t, "a=1")
	w.write("a=2")
	other := w.other()
	planned := w.planned(other.store.Undo())
	step := w.begin()
	_, err := other.store.Undo()
	w.is(err, ErrRunning)
	w.is(planned.Apply(false), ErrRunning)
	w.end(step)
	other.undo()
	w.holds("a=1")
}

func TestACommandIsNotChargedWithAnotherProcesssWrites(t *testing.T) {
	w := newWorld(t, "mine=1", "theirs=1", "both=1")
	other := w.other()
	changes := w.command(func() {
		for _, file := range []string{"theirs=2", "theirs=3", "new/file=1", "both=2"} {
			other.write(file)
		}
		w.put("mine=2", "both=3")
	})
	w.equal("changes", pathsOf(changes), "both", "mine")
	w.equal("warnings", w.store.Warnings())
	w.undo()
	w.holds("mine=1", "theirs=3", "new/file=1", "both=2")
	w.undo()
	w.holds("mine=1", "theirs=1", "both=1")
}

func TestOverlappingCommandsOfTwoProcessesAreReportedAndCanBeRedone(t *testing.T) {
	w := newWorld(t, "mine=1", "theirs=1")
	other := w.other()
	w.command(func() {
		other.command(func() { w.put("theirs=2") })
		w.put("mine=2")
	})
	for _, rein := range []*world{w, other} {
		testkit.Contains(t, fmt.Sprint(rein.store.Warnings()), "another rein", "Step 1")
	}
	w.undo()
	w.holds("mine=1", "theirs=1")
	w.redo()
	w.holds("mine=2", "theirs=2")

	other.command(func() { w.put("theirs=3") })
	w.command(func() { w.put("mine=3") })
	w.equal("warnings when they take turns", append(w.store.Warnings(), other.store.Warnings()...))
}

func TestAnotherProcesssWriteOverACommandsChangeIsReported(t *testing.T) {
	w := newWorld(t, "a=1")
	w.command(func() {
		w.put("a=2")
		w.other().write("a=3")
	})
	testkit.Contains(t, fmt.Sprint(w.store.Warnings()), "another rein")
	w.undo()
	w.holds("a=1")
	w.redo()
	w.holds("a=3")
}

func TestANewStoreSweepsAwayThoseOfWorkspacesLongGone(t *testing.T) {
	top, long := t.TempDir(), time.Now().Add(-abandonedAfter-time.Hour)
	use := func(name string) *world {
		w := newWorld(t, "a=1")
		w.state = filepath.Join(top, name)
		w.restart()
		w.write("a=2")
		w.store.Close()
		return w
	}
	gone, justGone, idle := use("gone"), use("just gone"), use("idle")
	for _, w := range []*world{gone, idle} {
		files, _ := os.ReadDir(w.store.dir)
		for _, file := range files {
			testkit.Must(w, os.Chtimes(filepath.Join(w.store.dir, file.Name()), long, long))
		}
	}
	testkit.Must(gone, os.RemoveAll(gone.root), os.RemoveAll(justGone.root))
	use("new")
	if !gone.store.unused() || justGone.store.unused() || idle.store.unused() {
		t.Errorf("deleted: %v, %v, %v; want only the first", gone.store.unused(), justGone.store.unused(), idle.store.unused())
	}
}

func TestPruningKeepsTheNewestTurns(t *testing.T) {
	w := newWorld(t, "same=kept").with(func(s *Store) { s.limits.past = 20_000 })
	for turn := range 40 {
		w.mark.Turn++
		w.store.StartScan()
		w.command(func() { w.put("a=" + strings.Repeat(string(rune('A'+turn)), 2000)) })
	}
	if size := w.store.blobs.size(); size > 30_000 {
		t.Fatalf("the store holds %d bytes", size)
	}
	w.restart()
	w.command(func() { w.remove("same") })
	w.undo()
	w.undo()
	w.holds("same=kept", "a="+strings.Repeat(string(rune('A'+37)), 2000))
}

func TestAnEarlyCloseAndACancelledBegin(t *testing.T) {
	w := newWorld(t, "a=1")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	testkit.Must(w, w.store.mu.Acquire(t.Context(), 1)) // keeps the snapshot from starting
	_, err := w.store.Begin(ctx, w.mark)
	w.is(err, context.Canceled)
	w.store.cancel()
	w.store.mu.Release(1)
	w.store.Close()
	_, err = os.Stat(w.state)
	w.is(err, os.ErrNotExist)
}

func TestASnapshotThatIsCutShortIsFinishedLater(t *testing.T) {
	for name, cut := range map[string]func(*world){
		"by an interrupt": func(w *world) { w.store.blobs.appendMu.Unlock() },
		"by Close":        func(w *world) { w.store.cancel(); w.store.blobs.appendMu.Unlock(); w.restart() },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			for i := range 100 {
				w.put(fmt.Sprint("d", i%5, "/f", i, "=", i))
			}
			before := w.picture()
			w.store.blobs.appendMu.Lock() // holds the snapshot at its first file
			ctx, cancel := context.WithCancel(t.Context())
			var err error
			returned := make(chan struct{})
			go func() { defer close(returned); _, err = w.store.Begin(ctx, w.mark) }()
			testkit.Eventually(w, "the snapshot", func() bool { _, err := os.Stat(filepath.Join(w.store.dir, "0.index")); return err == nil })
			cancel()
			<-returned
			cut(w)
			w.is(err, context.Canceled)
			w.command(func() { w.remove("d0", "d4") })
			w.undo()
			w.expect(before)
		})
	}
}

func TestAWriteDuringTheFirstSnapshot(t *testing.T) {
	w := newWorld(t)
	for i := range 100 {
		w.put(fmt.Sprint("f", i, "=", i))
	}
	before := w.picture()
	w.store.ScanDone() // starts it at once
	for i := range 20 {
		w.write(fmt.Sprint("f", i, "=new"))
	}
	w.equal("changes", pathsOf(w.command(func() { w.remove("f0") })), "f0")
	w.undo()
	w.expect(before)
}

func TestAnEditBetweenTwoEqualStepsIsAConflict(t *testing.T) {
	w := newWorld(t, "a=1")
	w.write("a=2")
	w.write("a=3")
	w.put("a=2")
	w.write("a=3")
	w.equal("conflicts", w.planned(w.store.Undo()).Conflicts, "a")
}

func TestAnEditAfterTheEventQueueOverflows(t *testing.T) {
	w := newWorld(t, "0=", "1=", "d/a=1")
	changes := w.command(func() {
		for i := range 17_000 { // the kernel keeps 16,384 events by default, and merges equal neighbours
			testkit.Must(w, os.Chtimes(w.abs(fmt.Sprint(i%2)), time.Now(), time.Now()))
		}
		w.put("d/a=2")
	})
	w.equal("changes", pathsOf(changes), "d/a")
}

func TestTheStoredFormat(t *testing.T) {
	w := newWorld(t, "a=new", "made=1")
	testkit.Must(w, os.Chmod(w.abs("a"), 0o644), os.Chmod(w.abs("made"), 0o644), os.CopyFS(w.store.dir, os.DirFS("testdata/format1")))
	w.undo()
	w.holds("a=old", "gone=2")
	testkit.Must(w, os.WriteFile(filepath.Join(w.store.dir, "format"), []byte("3\n"), 0o600))
	w.restart()
	_, err := w.store.Redo()
	testkit.Fails(w, err, `format "3"`, "upgrade rein")
}

func TestTheStoredIndexReadsAndWritesTheSame(t *testing.T) {
	fixture := testkit.Read(t, "testdata/format1/0.index")
	x := index{name: filepath.Join(t.TempDir(), "0.index")}
	testkit.Write(t, x.name, fixture+"half an entry")
	var again []byte
	sizes := map[string]int64{}
	testkit.Must(t, x.open(t.Context(), func(rel string, e *entry) {
		again = appendEntry(again, rel, e)
		sizes[rel] = e.version().Size
	}))
	defer x.close()
	testkit.Equal(t, sizes, map[string]int64{"a": 3, "gone": 0, "made": 1})
	testkit.Equal(t, string(again), fixture)
	testkit.Equal(t, testkit.Read(t, x.name), fixture)
}

func TestACompactedIndexStillServesAnInterruptedCommand(t *testing.T) {
	w := newWorld(t, "-first/d/f=1", "z/f=1")
	w.command(func() {
		for i := range 600 {
			w.put(fmt.Sprint("temp/", i, "="))
		}
	})
	w.command(func() { w.remove("temp") })
	w.mark.Turn++
	w.store.StartScan()
	w.begin()
	testkit.Equal(t, w.store.recorder.snapshot.index.entries, 5)
	w.remove("-first", "z")
	w.restart()
	w.undo()
	w.holds("-first/d/f=1", "z/f=1")
}

func TestTheStoreIsPrivate(t *testing.T) {
	w := newWorld(t, "a=1")
	w.command(func() { w.put("a=2") })
	w.root = w.state
	for path, s := range w.picture() {
		if s.mode&0o077 != 0 {
			t.Errorf("%s has mode %v", path, s.mode)
		}
	}
}
