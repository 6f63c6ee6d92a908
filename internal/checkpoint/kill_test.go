//go:build unix

package checkpoint

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"rein/internal/testkit"
)

// afterKill sets a world up, lets a second process work in it until that is killed, and returns what is left.
// The process runs the calling test, of which it gets no further than this call.
func afterKill(t *testing.T, setUp, work func(*world)) *world {
	if dir := os.Getenv("CHECKPOINT_CHILD_DIR"); dir != "" {
		work(worldIn(t, dir))
		t.Fatal("the child was not killed")
	}
	w := newWorld(t)
	setUp(w)
	w.restart()
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "CHECKPOINT_CHILD_DIR="+filepath.Dir(w.root))
	if out, err := child.CombinedOutput(); err == nil || err.Error() != "signal: killed" {
		t.Fatalf("the child ended with %v: %s", err, out)
	}
	return w
}

func (w *world) die() {
	testkit.Must(w, syscall.Kill(os.Getpid(), syscall.SIGKILL))
	select {}
}

// awaitFileTime waits until a file that changes gets a time after t. The file system's clock lags the program's.
func (w *world) awaitFileTime(t time.Time) {
	probe := filepath.Join(filepath.Dir(w.root), "probe")
	testkit.Eventually(w, "the file system's clock", func() bool {
		testkit.Must(w, os.RemoveAll(probe), os.WriteFile(probe, nil, 0o600))
		info, err := os.Stat(probe)
		return err == nil && info.ModTime().After(t)
	})
}

func TestAKilledCommandIsUndoneButNotALaterEdit(t *testing.T) {
	w := afterKill(t, func(w *world) { w.put("a=1", "b=1", "c=1") }, func(w *world) {
		w.begin()
		w.put("a=2", "b=2")
		w.remove("c")
		w.die()
	})
	// The last heartbeat falls between the command's edits and the user's.
	now := time.Now()
	testkit.Must(w, os.Chtimes(filepath.Join(w.store.dir, "0.open"), now, now.Add(-w.store.slack)))
	w.awaitFileTime(now)
	w.put("b=mine")
	plan := w.planned(w.store.Undo())
	w.equal("conflicts", plan.Conflicts, "b")
	testkit.Must(w, plan.Apply(true))
	w.holds("a=1", "b=mine", "c=1")
}

func TestALivingProcessRecordsTheStepsThatAnotherLeftOpen(t *testing.T) {
	large := strings.Repeat("x", 2*bufferSize)
	w := newWorld(t, "large="+large, "linked=1")
	testkit.Must(t, os.Link(w.abs("linked"), w.abs("other name")))
	w.command(func() {})
	other := w.other()
	other.begin()
	w.put("linked=2")
	other.store.Close()
	w.undo()
	w.holds("large="+large, "linked=1", "other name=1")

	other.restart()
	other.begin()
	w.remove("large")
	other.store.Close()
	w.undo()
	w.holds("large="+large, "linked=1", "other name=1")
}

func TestAFailedWriteToTheStoreDamagesNothing(t *testing.T) {
	files := []string{"a=" + strings.Repeat("x", 5000), "b=1"}
	w := afterKill(t, func(w *world) { w.put(files...) }, func(w *world) {
		testkit.Must(w, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1000, Max: 1000}))
		_, err := w.store.Begin(t.Context(), w.mark)
		testkit.Fails(w, err, "cannot save a checkpoint", "too large")
		w.die()
	})
	w.command(func() { w.remove("a", "b") })
	w.undo()
	w.holds(files...)
}
