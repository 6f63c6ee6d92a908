package checkpoint

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"rein/internal/testkit"

	"golang.org/x/sys/unix"
)

// dieAt has the kernel kill this process as it returns from the first call that causes an event at path.
func (w *world) dieAt(path string, event uint32) {
	fd, err := unix.InotifyInit1(0)
	testkit.Must(w, err)
	for _, set := range [][2]int{{unix.F_SETFL, unix.O_ASYNC}, {unix.F_SETOWN, os.Getpid()}, {unix.F_SETSIG, int(unix.SIGKILL)}} {
		_, err = unix.FcntlInt(uintptr(fd), set[0], set[1])
		testkit.Must(w, err)
	}
	_, err = unix.InotifyAddWatch(fd, w.abs(path), event)
	testkit.Must(w, err)
}

func TestAKilledUndoIsTakenBackAndCanRunAgain(t *testing.T) {
	for name, at := range map[string]struct {
		path  string
		event uint32
	}{
		"a read-only folder is opened":   {"ro", unix.IN_ATTRIB},
		"a folder is emptied":            {"f1", unix.IN_DELETE},
		"a folder is removed":            {".", unix.IN_DELETE},
		"a file is removed":              {"d1", unix.IN_DELETE_SELF},
		"a folder is made":               {".", unix.IN_CREATE},
		"a temporary file is made":       {"plain", unix.IN_CREATE},
		"a temporary file is filled":     {"plain", unix.IN_MODIFY},
		"a temporary file is renamed":    {"plain", unix.IN_MOVED_TO},
		"a linked file changes its mode": {"l1", unix.IN_ATTRIB},
		"a linked file is half written":  {"l1", unix.IN_MODIFY},
		"a linked file is filled":        {"l1", unix.IN_CLOSE_WRITE},
	} {
		t.Run(name, func(t *testing.T) {
			var before, after picture
			w := afterKill(t, func(w *world) { before, after = w.changeEveryKind() }, func(w *world) {
				plan := w.planned(w.store.Undo())
				w.dieAt(at.path, at.event)
				testkit.Must(w, plan.Apply(false))
			})
			testkit.Contains(t, fmt.Sprint(w.store.Recover()), "The last undo was interrupted")
			w.expect(after)
			w.undo()
			w.expect(before)
			w.redo()
			w.expect(after)
		})
	}
}

// changeEveryKind runs a command that swaps files and folders, and edits plain files and linked ones in a read-only folder.
func (w *world) changeEveryKind() (before, after picture) {
	for i := range 3 {
		w.put(fmt.Sprintf("d%d/f=1", i), fmt.Sprintf("f%d=1", i), fmt.Sprintf("plain/%d=1", i))
		w.put(fmt.Sprintf("ro/l%d=%s", i, strings.Repeat("old", 5000)))
		testkit.Must(w, os.Link(w.abs(fmt.Sprint("ro/l", i)), w.abs(fmt.Sprint("l", i))))
	}
	testkit.Must(w, os.Chmod(w.abs("ro"), 0o555))
	before = w.picture()
	w.command(func() {
		for i := range 3 {
			w.remove(fmt.Sprint("d", i), fmt.Sprint("f", i))
			w.put(fmt.Sprintf("d%d=2", i), fmt.Sprintf("f%d/f=2", i), fmt.Sprintf("plain/%d=2", i), fmt.Sprintf("l%d=new", i))
			testkit.Must(w, os.Chmod(w.abs(fmt.Sprint("l", i)), 0o444))
		}
	})
	return before, w.picture()
}
