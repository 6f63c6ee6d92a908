package textfile_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"rein/internal/testkit"
	"rein/internal/textfile"
)

const sizeLimit = 1 << 20

// TestMain lets the test binary be a process whose write hits a limit on file size, and fails or dies there.
func TestMain(m *testing.M) {
	root := os.Getenv("WRITE_ROOT")
	if root == "" {
		os.Exit(m.Run())
	}
	if os.Getenv("WRITE_DIES") != "" { // Go ignores SIGXFSZ; by default it kills
		var byDefault [4]uint64
		_, _, _ = syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(syscall.SIGXFSZ), uintptr(unsafe.Pointer(&byDefault)), 0, 8, 0, 0)
	}
	_ = syscall.Setrlimit(syscall.RLIMIT_CORE, &syscall.Rlimit{})
	_ = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: sizeLimit, Max: sizeLimit})
	write := textfile.Write{Root: root, Name: "a.txt", Old: []byte("old"), New: []byte(strings.Repeat("n", 2*sizeLimit))}
	if write.Apply(os.Getenv("WRITE_BACKUPS")) != nil {
		os.Exit(7)
	}
}

func TestAFailedOrKilledWriteLosesNothing(t *testing.T) {
	for _, linked := range []bool{false, true} {
		for dies, status := range map[string]int{"": 7, "yes": -1} {
			root, backups := t.TempDir(), t.TempDir()
			path := filepath.Join(root, "a.txt")
			testkit.Must(t, os.WriteFile(path, []byte("old"), 0o644))
			if linked {
				testkit.Must(t, os.Link(path, filepath.Join(t.TempDir(), "b.txt")))
			}
			child := exec.Command(os.Args[0])
			child.Env = []string{"WRITE_ROOT=" + root, "WRITE_BACKUPS=" + backups, "WRITE_DIES=" + dies}
			if err := child.Run(); child.ProcessState.ExitCode() != status {
				t.Fatalf("linked %v, dies %q: %v", linked, dies, err)
			}
			if dies != "" {
				torn := testkit.Read(t, path) != "old"
				if notices := textfile.Recover(backups); torn != linked || (len(notices) == 1) != linked {
					t.Errorf("linked %v: torn %v, notices %q", linked, torn, notices)
				}
			}
			left, _ := os.ReadDir(root)
			notes, _ := filepath.Glob(filepath.Join(backups, "write-*.json"))
			if got := testkit.Read(t, path); got != "old" || len(left) != 1 || len(notes) != 0 {
				t.Errorf("linked %v, dies %q: content %.10q, files %v, notes %v", linked, dies, got, left, notes)
			}
		}
	}
}

func TestRecoverFromAStoredNote(t *testing.T) {
	for _, c := range []struct{ version, found, want, notice string }{
		{"1", "NEW Content", "old content", "is back"},
		{"1", "NEW CONTENT!", "NEW CONTENT!", ""},
		{"1", "someone's work", "someone's work", "has changed since"},
		{"2", "NEW Content", "NEW Content", "has format 2"},
	} {
		root, backups := t.TempDir(), t.TempDir()
		note := strings.NewReplacer("ROOT", root, `"Version":1`, `"Version":`+c.version).Replace(testkit.Read(t, "testdata/note-v1.json"))
		testkit.Must(t, os.WriteFile(filepath.Join(backups, "write-1.json"), []byte(note), 0o600))
		testkit.Must(t, os.WriteFile(filepath.Join(root, "a.txt"), []byte(c.found), 0o644))
		notice := strings.Join(textfile.Recover(backups), "")
		testkit.Equal(t, testkit.Read(t, filepath.Join(root, "a.txt")), c.want)
		testkit.Contains(t, notice, c.notice)
		testkit.Equal(t, notice == "", c.notice == "")
	}
}

func TestApplyKeepsAttributes(t *testing.T) {
	root := t.TempDir()
	path := filepath.Join(root, "a.sh")
	testkit.Must(t, os.WriteFile(path, []byte("old"), 0o600))
	_ = os.Chown(path, 1234, 5678) // only root may
	testkit.Must(t, os.Chmod(path, 0o751))
	tagged := unix.Setxattr(path, "user.tag", []byte("x"), 0) == nil
	var before, after unix.Stat_t
	testkit.Must(t, unix.Stat(path, &before))
	testkit.Must(t, textfile.Write{Root: root, Name: "a.sh", Old: []byte("old"), New: []byte("new")}.Apply(t.TempDir()))
	testkit.Must(t, unix.Stat(path, &after))
	if _, err := unix.Getxattr(path, "user.tag", nil); tagged && err != nil {
		t.Errorf("the extended attribute is gone: %v", err)
	}
	if testkit.Read(t, path) != "new" || after.Mode != before.Mode || after.Uid != before.Uid || after.Gid != before.Gid {
		t.Errorf("%+v became %+v", before, after)
	}
}

func TestApplyStaysInsideItsRoot(t *testing.T) {
	root, outside := t.TempDir(), t.TempDir()
	testkit.Must(t, os.Symlink(outside, filepath.Join(root, "out")))
	err := textfile.Write{Root: root, Name: "out/a.txt", New: []byte("x"), Create: true}.Apply(t.TempDir())
	if _, missing := os.Stat(filepath.Join(outside, "a.txt")); err == nil || !errors.Is(missing, os.ErrNotExist) {
		t.Errorf("the write left its root: %v", err)
	}
}
