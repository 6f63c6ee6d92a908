//go:build unix

package checkpoint

import (
	"errors"
	"testing"
	"time"

	"rein/internal/testkit"
)

func (w *world) takeBack(step int, paths ...string) {
	w.Helper()
	testkit.Must(w, w.planned(w.store.TakeBack("c", []int{step}, paths...)).Apply(false))
}

func (w *world) diff() []string {
	w.Helper()
	changes, err := w.store.Changes("c")
	testkit.Must(w, err)
	return pathsOf(changes)
}

func TestTakingBackOneStepLeavesTheOthers(t *testing.T) {
	w := newWorld(t, "a=0", "b=0")
	w.command(func() { w.put("a=1") })
	w.command(func() { w.put("b=2") })
	w.takeBack(1)
	w.holds("a=0", "b=2")
	w.equal("diff", w.diff(), "b")
	w.equal("kept", []string{w.keptAt("a")[0].By}, "take back")
	told, err := w.store.Restored(time.Time{}, "c")
	testkit.Must(t, err)
	testkit.Equal(t, len(told) == 1 && told[0].Path == "a" && told[0].Cause == ByUndo, true)
	_, err = w.store.TakeBack("c", []int{1})
	testkit.Equal(t, errors.Is(err, ErrNothing), true)

	w.redo()
	w.holds("a=1", "b=2")
	w.undo()
	w.holds("a=0", "b=0")
}

func TestTakingBackSomeFilesOfAStep(t *testing.T) {
	w := newWorld(t, "a=0", "old/x=x", "old/y=y")
	before := w.picture()
	w.command(func() { w.put("a=1") })
	w.command(func() { w.put("a=2", "new/c=c", "new/d=d"); w.remove("old") })
	w.takeBack(2, "a", "new/c", "old/x")
	w.holds("a=1", "new/d=d", "old/x=x")
	w.takeBack(2, "new/d")
	w.restart()
	w.equal("diff", w.diff(), "a", "old/y")
	w.redo()
	w.equal("diff", w.diff(), "a", "new", "new/d", "old/y")
	w.undo()
	w.expect(before)
	w.redo()
	w.holds("a=1", "new/d=d", "old/x=x")
}

func TestWhatALaterStepChangedIsAConflictForTakingBack(t *testing.T) {
	w := newWorld(t, "a=0", "b=0")
	w.command(func() { w.put("a=1", "b=1") })
	w.command(func() { w.put("a=2") })
	w.equal("conflicts", w.planned(w.store.TakeBack("c", []int{1})).Conflicts, "a")
	w.takeBack(1, "b")
	w.holds("a=2", "b=0")
}
