package checkpoint

import (
	"fmt"
	"slices"
	"testing"

	"rein/internal/testkit"
)

func TestRunningOutOfWatchesMissesNothing(t *testing.T) {
	for limit := 1; limit < 6; limit++ { // in the first snapshot, in a step, and never
		t.Run(fmt.Sprint(limit), func(t *testing.T) {
			w := newWorld(t, "a/f=1", "b/f=1")
			testkit.Must(t, w.store.withStore(t.Context(), func() error { w.store.recorder.snapshot.watcher.Limit = limit; return nil }))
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
	w := newWorld(t)
	w.command(func() {})
	for i := range 100 {
		w.put(fmt.Sprintf("%d/%d/.git/f=1", i/10, i%10))
	}
	w.store.background.Store(true)
	w.store.recorder.snapshot.startTurn(t.Context())
	found, err := w.store.recorder.snapshot.compare(t.Context(), false)
	testkit.Must(t, err)
	testkit.Equal(t, len(found.excluded), 100)
	testkit.Equal(t, found.excluded, slices.Sorted(slices.Values(found.excluded)))
}
