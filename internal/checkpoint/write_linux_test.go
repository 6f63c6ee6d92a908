package checkpoint

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"rein/internal/testkit"
)

// inChild runs the calling test again in a process of its own, where it returns a folder to work in. Here it returns "".
func inChild(t *testing.T, attributes *syscall.SysProcAttr) (dir string) {
	if dir := os.Getenv("CHECKPOINT_CHILD_DIR"); dir != "" {
		return dir
	}
	dir = t.TempDir()
	testkit.Must(t, os.Chmod(filepath.Dir(dir), 0o755), os.Chmod(dir, 0o777))
	child := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	child.Env, child.SysProcAttr = append(os.Environ(), "CHECKPOINT_CHILD_DIR="+dir), attributes
	out, err := child.CombinedOutput()
	if child.ProcessState == nil || strings.Contains(string(out), "--- SKIP") {
		t.Skipf("the system does not allow this test: %v %s", err, out)
	} else if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return ""
}

func TestAKilledLandingLeavesAllAsItWas(t *testing.T) {
	for name, at := range map[string]struct {
		path   string
		event  uint32
		notice string
	}{
		"a temporary file is filled": {"d", unix.IN_MODIFY, ""},
		"a linked file is written":   {"linked", unix.IN_MODIFY, "A write to linked was interrupted"},
		"a file is removed":          {".", unix.IN_DELETE, "A write to gone, linked was"},
		"a file is renamed":          {"d", unix.IN_MOVED_TO, "A write to d/a, gone, linked was"},
	} {
		t.Run(name, func(t *testing.T) {
			var before picture
			w := afterKill(t, func(w *world) {
				w.put("d/a=1", "d/b=1", "gone=1", "linked=long")
				testkit.Must(w, os.Link(w.abs("linked"), w.abs("twin")))
				before = w.picture()
			}, func(w *world) {
				w.dieAt(at.path, at.event)
				w.land(w.part("d/a:1>2", "gone:1>-"), w.part("d/b:1>2", "linked:long>2", "new/c:->2"))
			})
			notices := strings.Join(w.store.Recover(), "")
			testkit.Contains(t, notices, at.notice)
			testkit.Equal(t, notices == "", at.notice == "")
			w.expect(before)
		})
	}
}

func TestRecoveryLeavesWhatTheUserChangedAfterTheKill(t *testing.T) {
	w := afterKill(t, func(w *world) { w.put("a=1", "b=1") }, func(w *world) {
		w.dieAt(".", unix.IN_MOVED_TO)
		w.land(w.part("a:1>2", "b:1>2", "new/c:->2"))
	})
	w.put("a=mine", "new/mine=1")
	testkit.Contains(t, fmt.Sprint(w.store.Recover()), "stays as it is (a)")
	w.holds("a=mine", "b=1", "new/mine=1")
	w.keeps("a=1")
}

func TestAWriteThatReachedTheJournalStaysAfterAKill(t *testing.T) {
	w := afterKill(t, func(w *world) { w.write("a=1") }, func(w *world) {
		w.dieAt("../state/undo/journal.jsonl", unix.IN_MODIFY)
		w.land(w.part("a:1>2", "b:->2"))
	})
	w.equal("notices", w.store.Recover())
	w.holds("a=2", "b=2")
}

// describe gives the owner, the group and the attribute user.tag of a path.
func (w *world) describe(path string) string {
	var stat unix.Stat_t
	testkit.Must(w, unix.Lstat(w.abs(path), &stat))
	tag := make([]byte, 10)
	size, _ := unix.Lgetxattr(w.abs(path), "user.tag", tag)
	return fmt.Sprint(path, " ", stat.Uid, " ", stat.Gid, " ", string(tag[:max(size, 0)]))
}

func TestOwnersAndAttributesOutlastEditsAndUndo(t *testing.T) {
	w := newWorld(t, "edited=1", "replaced=1", "d/deleted=1", "renamed=r")
	testkit.Must(t, os.Symlink("deleted", w.abs("d/link")))
	paths := []string{"edited", "replaced", "d", "d/deleted", "d/link", "renamed"}
	describeAll := func() (all []string) {
		for _, path := range paths {
			all = append(all, w.describe(path))
		}
		return all
	}
	for _, path := range paths {
		_ = os.Lchown(w.abs(path), 1234, 5678)                      // only root may
		_ = unix.Lsetxattr(w.abs(path), "user.tag", []byte("x"), 0) // not every file system has them
	}
	before := describeAll()
	w.land(w.part("edited:1>2", "renamed:r>-", "moved:->r"))
	w.equal("after an edit", []string{w.describe("edited"), w.describe("moved")}, before[0], strings.Replace(before[5], "renamed", "moved", 1))
	w.command(func() {})
	w.restart()
	w.command(func() { w.put("temp=2"); w.move("temp", "replaced"); w.remove("d") })
	w.restart()
	w.undo()
	w.equal("after an undo", describeAll(), before...)
}

func TestUndoKeepsAnOwnerThatTheUserSetSince(t *testing.T) {
	w := newWorld(t, "a=1")
	w.command(func() { w.put("a=2") })
	_ = os.Chown(w.abs("a"), 1234, 5678)
	_ = unix.Setxattr(w.abs("a"), "user.tag", []byte("x"), 0)
	before := w.describe("a")
	w.undo()
	testkit.Equal(t, w.describe("a"), before)
}

func TestUndoDoesNotSwapAnOpenFile(t *testing.T) {
	w := newWorld(t, "data=first")
	w.command(func() { w.remove("data"); w.put("data=the second") })
	open, err := os.OpenFile(w.abs("data"), os.O_RDWR, 0)
	testkit.Must(t, err)
	defer open.Close()
	w.undo()
	content, err := io.ReadAll(open)
	testkit.Must(t, err)
	testkit.Equal(t, string(content), "first")
	_, err = open.WriteString(" and more")
	testkit.Must(t, err)
	w.holds("data=first and more")
}

func TestUndoDoesNotRemoveAFileThatIsBeingWritten(t *testing.T) {
	w := newWorld(t, "a=1")
	w.command(func() { w.put("a=2", "run/app.db=1") })
	open, err := os.OpenFile(w.abs("run/app.db"), os.O_RDWR, 0)
	testkit.Must(t, err)
	testkit.Fails(t, w.planned(w.store.Undo()).Apply(false), "run/app.db", "open for writing")
	w.holds("a=2", "run/app.db=1")
	testkit.Must(t, open.Close())
	w.undo()
	w.holds("a=1")
}

func TestUndoReplacesARunningProgram(t *testing.T) {
	cat, err := exec.LookPath("cat")
	testkit.Must(t, err)
	for _, linked := range []bool{false, true} {
		w := newWorld(t, "cat=old")
		if linked {
			testkit.Must(t, os.Link(w.abs("cat"), filepath.Join(w.root, "..", "twin")))
		}
		w.command(func() { w.sh("cat " + cat + " >cat; chmod +x cat") })
		program := exec.Command(w.abs("cat"))
		input, err := program.StdinPipe()
		testkit.Must(t, err, program.Start())
		w.undo()
		w.holds("cat=old")
		testkit.Must(t, input.Close(), program.Wait())
	}
}

func TestAnUnwritablePathIsFoundBeforeAnythingChanges(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can give a file away")
	}
	dir := inChild(t, nil)
	if dir == "" {
		return
	}
	const user = 65534
	w := worldIn(t, dir)
	w.put("a=1", "roots/file=1", "roots/mine=1", "theirs=1", "z=1")
	w.command(func() { w.put("a=2", "roots/file=2", "roots/mine=2", "roots/new=2", "theirs=2", "z=2") })
	w.restart()
	w.sh(fmt.Sprintf("chown -R %d:%[1]d .. && chown 0:0 roots roots/file theirs", user))
	testkit.Must(t, syscall.Setgid(user), syscall.Setuid(user))

	plan := w.planned(w.store.Undo())
	w.equal("conflicts", plan.Conflicts, "roots/file", "roots/new", "theirs")
	testkit.Fails(t, plan.Apply(false), "roots/file, theirs (it cannot be written: permission denied)", "roots/new (its folder cannot be written")
	w.holds("a=2", "roots/file=2", "roots/mine=2", "roots/new=2", "theirs=2", "z=2")
	testkit.Must(t, plan.Apply(true))
	testkit.Lacks(t, plan.String(), "you changed")
	w.holds("a=1", "roots/file=2", "roots/mine=1", "roots/new=2", "theirs=2", "z=1")

	before := w.picture()
	_, err := w.store.Land(t.Context(), w.part("a:1>3", "new/file:->3", "roots/mine:1>3", "roots/new:2>-", "z:1>-"))
	testkit.Fails(t, err, "roots/new: permission denied")
	w.expect(before)
}
