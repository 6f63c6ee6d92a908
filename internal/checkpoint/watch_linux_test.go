package checkpoint

import (
	"fmt"
	"slices"
	"testing"

	"rein/internal/testkit"

	"golang.org/x/sys/unix"
)

func TestRunningOutOfWatchesMissesNothing(t *testing.T) {
	t.Cleanup(func() { addWatch = unix.InotifyAddWatch })
	for limit := range 6 { // in the first snapshot, in a step, and never
		t.Run(fmt.Sprint(limit), func(t *testing.T) {
			watched := map[string]bool{}
			addWatch = func(fd int, name string, mask uint32) (int, error) {
				if watched[name] = true; len(watched) > limit {
					return -1, unix.ENOSPC
				}
				return unix.InotifyAddWatch(fd, name, mask)
			}
			w := newWorld(t, "a/f=1", "b/f=1")
			before := w.picture()
			w.equal("first", pathsOf(w.command(func() { w.put("a/f=2", "c/d/f=1") })), "a/f", "c", "c/d", "c/d/f")
			w.equal("second", pathsOf(w.command(func() { w.put("b/f=2", "c/d/f=2") })), "b/f", "c/d/f")
			w.undo()
			w.expect(before)
		})
	}
}

// A walk on one goroutine, and no other, reaches the folders in order of name.
func TestAScanKeepsToOneCoreWhileNoCommandWaits(t *testing.T) {
	t.Cleanup(func() { addWatch = unix.InotifyAddWatch })
	var reached []string
	addWatch = func(_ int, name string, _ uint32) (int, error) {
		reached = append(reached, name)
		return -1, unix.ENOENT
	}
	w := newWorld(t)
	for i := range 100 {
		w.put(fmt.Sprintf("%d/%d/f=1", i/10, i%10))
	}
	w.store.StartScan()
	<-w.store.ScanDone()
	testkit.Equal(t, len(reached), 111)
	testkit.Equal(t, reached, slices.Sorted(slices.Values(reached)))
}
