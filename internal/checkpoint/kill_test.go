//go:build unix

package checkpoint

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// TestChild is the process that the other tests kill.
func TestChild(t *testing.T) {
	dir := os.Getenv("CHECKPOINT_DIR")
	if dir == "" {
		t.Skip("runs only as a child")
	}
	w := worldIn(t, dir)
	switch os.Getenv("CHECKPOINT_ROLE") {
	case "command":
		w.begin("")
		w.put("a=2", "b=2")
		w.remove("c")
	case "undo":
		plan := w.planned(w.store.Undo())
		fmt.Println("ready")
		w.must(plan.Apply(false))
	case "full":
		w.must(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1000, Max: 1000}))
		_, err := w.store.Begin(t.Context(), w.mark, "")
		w.mentions(err, "cannot save a checkpoint", "too large")
	}
	fmt.Println("ready")
	_, _ = io.Copy(io.Discard, os.Stdin)
}

// kill runs a child and kills it some time after it is ready.
func (w *world) kill(role string, after time.Duration) {
	child := exec.Command(os.Args[0], "-test.run=^TestChild$")
	child.Env = append(os.Environ(), "CHECKPOINT_DIR="+filepath.Dir(w.root), "CHECKPOINT_ROLE="+role)
	_, errIn := child.StdinPipe()
	out, errOut := child.StdoutPipe()
	w.must(errIn, errOut, child.Start())
	line, _ := bufio.NewReader(out).ReadString('\n')
	time.Sleep(after)
	_, _ = child.Process.Kill(), child.Wait()
	w.equal("the child's word", []string{line}, "ready\n")
}

func TestAKilledCommandIsUndoneButNotALaterEdit(t *testing.T) {
	w := newWorld(t, "a=1", "b=1", "c=1")
	w.kill("command", 0)
	// The last heartbeat falls between the command's edits and the user's.
	now := time.Now()
	w.must(os.Chtimes(filepath.Join(w.store.dir, "0.open"), now, now.Add(-w.store.slack)))
	w.age(50 * time.Millisecond)
	w.put("b=mine")
	plan := w.planned(w.store.Undo())
	w.equal("conflicts", plan.Conflicts, "b")
	w.must(plan.Apply(true))
	w.holds("a=1", "b=mine", "c=1")
}

func TestAKilledUndoIsFinishedByRunningItAgain(t *testing.T) {
	w, random := newWorld(t), rand.New(rand.NewPCG(1, 2))
	for i := range 8 {
		w.put(fmt.Sprintf("d%d/f=1", i), fmt.Sprintf("f%d=1", i), fmt.Sprintf("ro/l%d=%s", i, strings.Repeat("old", 5000)))
		w.must(os.Link(w.abs(fmt.Sprint("ro/l", i)), w.abs(fmt.Sprint("l", i))))
	}
	w.must(os.Chmod(w.abs("ro"), 0o555))
	before := w.picture()
	w.command(func() {
		for i := range 8 {
			w.remove(fmt.Sprint("d", i), fmt.Sprint("f", i))
			w.put(fmt.Sprintf("d%d=2", i), fmt.Sprintf("f%d/f=2", i), fmt.Sprintf("l%d=new", i))
		}
	})
	after := w.picture()
	start := time.Now()
	w.undo()
	took := time.Since(start)
	for range 12 {
		w.redo()
		w.expect(after)
		w.restart()
		w.kill("undo", time.Duration(random.Int64N(int64(took))))
		plan, err := w.store.Undo()
		for path, s := range w.picture() {
			if s != before[path] && s != after[path] {
				t.Fatalf("%s is neither old nor new: %v, %d bytes", path, s.mode, len(s.text))
			}
		}
		if err == nil {
			w.must(plan.Apply(false))
		}
		w.expect(before)
	}
}

func TestAFailedWriteToTheStoreDamagesNothing(t *testing.T) {
	w := newWorld(t, "a="+strings.Repeat("x", 5000), "b=1")
	before := w.picture()
	w.kill("full", 0)
	w.command(func() { w.remove("a", "b") })
	w.undo()
	w.expect(before)
}
