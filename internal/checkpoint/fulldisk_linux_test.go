package checkpoint

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"rein/internal/change"
	"rein/internal/testkit"
)

// onSmallDisk runs a test in a world whose workspace is on a disk of 8 MB. So is its store, if they are to share it.
func onSmallDisk(t *testing.T, shared bool, test func(*world)) {
	dir := inChild(t, &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	})
	if dir == "" {
		return
	}
	disk := dir
	if !shared {
		disk = filepath.Join(dir, "work")
	}
	testkit.Must(t, os.MkdirAll(disk, 0o755))
	if err := syscall.Mount("none", disk, "tmpfs", 0, "size=8m"); err != nil {
		t.Skip(err)
	}
	test(worldIn(t, dir))
}

// fill appends to a file until the disk is full.
func (w *world) fill(path string) { w.sh("! cat /dev/urandom >>" + path) }

func TestAFullDiskStopsACommandButNotARemoval(t *testing.T) {
	onSmallDisk(t, true, func(w *world) {
		w.put("a=1")
		w.command(func() { w.fill("junk") })
		testkit.Contains(t, fmt.Sprint(w.store.Warnings()), "too full for a copy of junk")
		_, err := w.store.Begin(t.Context(), w.mark)
		testkit.Equal(t, change.NoSpace(err), true)

		w.mark.Turn++
		step, err := w.store.BeginRemoval(t.Context(), w.mark)
		testkit.Must(t, err)
		w.remove("junk", "a")
		w.equal("changes", pathsOf(w.end(step)), "a", "junk")
		w.undo()
		w.holds("a=1")
		w.command(func() { w.put("a=2") })
	})
}

func TestAFileThatHadNoRoomIsCoveredOnceThereIs(t *testing.T) {
	onSmallDisk(t, true, func(w *world) {
		data := "data=" + strings.Repeat("d", 2<<20)
		w.command(func() { w.put(data); w.fill("junk") })
		step, err := w.store.BeginRemoval(t.Context(), w.mark)
		testkit.Must(t, err)
		w.remove("junk")
		w.equal("changes", pathsOf(w.end(step)), "junk")
		w.mark.Turn++
		w.command(func() { w.remove("data") })
		w.undo()
		w.holds(data)
	})
}

func TestTheCommandThatFilledTheDiskIsUndone(t *testing.T) {
	for _, shared := range []bool{true, false} {
		for _, path := range []string{"log", "new"} {
			t.Run(fmt.Sprint(path, " ", shared), func(t *testing.T) {
				onSmallDisk(t, shared, func(w *world) {
					w.put("a=1", "d/gone=1", "log=1")
					before := w.picture()
					w.command(func() { w.put("a=2"); w.remove("d"); w.fill(path) })
					filled := w.picture()[path].text
					w.restart()
					report := w.undo().String()
					w.expect(before)
					testkit.Equal(t, strings.Contains(report, "--forget"), shared)
					kept, err := w.store.Content(w.keptAt(path)[0].Version)
					testkit.Must(t, err, w.store.Forget(path))
					testkit.Equal(t, string(kept) == filled, true)
					w.put("room=" + strings.Repeat("r", 6<<20))
				})
			})
		}
	}
}

func TestALandingThatDoesNotFitChangesNothing(t *testing.T) {
	onSmallDisk(t, false, func(w *world) {
		w.put("a=1", "gone=1", "linked=1", "z=1")
		testkit.Must(t, os.Link(w.abs("linked"), w.abs("twin")))
		before := w.picture()
		for _, path := range []string{"linked", "z"} {
			_, err := w.store.Land(t.Context(), w.part("a:1>2", "gone:1>-", "new/b:->2"), w.part(path+":1>"+strings.Repeat("x", 9<<20)))
			testkit.Fails(t, err, path+": no space left")
			w.expect(before)
		}
	})
}
