package rehearsal_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"rein/internal/testkit"
)

const homeVariable = "REHEARSAL_TEST_HOME"

// again returns the command that runs the calling test in a second process, which finds its home folder in homeVariable.
func again(t *testing.T, home string) *exec.Cmd {
	child := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), homeVariable+"="+home)
	return child
}

// dieAt has the kernel kill this process as it returns from the first call that causes an event in a folder.
func (s *site) dieAt(folder string, event uint32) {
	fd, err := unix.InotifyInit1(0)
	testkit.Must(s, err)
	for _, set := range [][2]int{{unix.F_SETFL, unix.O_ASYNC}, {unix.F_SETOWN, os.Getpid()}, {unix.F_SETSIG, int(unix.SIGKILL)}} {
		_, err = unix.FcntlInt(uintptr(fd), set[0], set[1])
		testkit.Must(s, err)
	}
	_, err = unix.InotifyAddWatch(fd, s.dir+"/"+folder, event)
	testkit.Must(s, err)
}

const everyKind = "rm -r node_modules src/deep; echo new >dist/app.js; echo 2 >src/a; mkdir -p n/m; >n/m/f; git add -A; git commit -qm x"

func TestAKilledLandingOrUndoIsTakenBack(t *testing.T) {
	for name, at := range map[string]struct {
		folder string
		event  uint32
		undo   bool
	}{
		"a lock is taken":        {".git", unix.IN_CREATE, false},
		"a file is staged":       {"dist", unix.IN_CREATE, false},
		"a folder is moved out":  {"node_modules", unix.IN_MOVE_SELF, false},
		"a file is removed":      {"src/deep", unix.IN_DELETE, false},
		"the branch has moved":   {".git/refs/heads", unix.IN_MOVED_TO, false},
		"the last is in place":   {"src", unix.IN_MOVED_TO, false},
		"undo has moved a file":  {"dist", unix.IN_MOVED_TO, true},
		"undo has moved the ref": {".git/refs/heads", unix.IN_MOVED_TO, true},
	} {
		t.Run(name, func(t *testing.T) {
			if home := os.Getenv(homeVariable); home != "" {
				s := siteIn(t, home)
				if at.undo {
					s.dieAt(at.folder, at.event)
					s.undo()
				}
				r := s.rehearse(everyKind)
				s.dieAt(at.folder, at.event)
				r.land()
				t.Fatal("the child was not killed")
			}
			s := newSite(t, project+committed)
			first := s.picture()
			if r := s.rehearse(everyKind); at.undo {
				r.land()
			}
			before := s.picture()
			if out, err := again(t, s.home).CombinedOutput(); fmt.Sprint(err) != "signal: killed" {
				t.Fatalf("the child ended with %v: %s", err, out)
			}
			s.sh("git log") // no ref is without its commit
			s.store.Recover()
			s.expect(before)
			s.prints("git fsck --no-dangling --no-progress; find . -name '.rein-*' -o -type f -links +1", "")
			if at.undo {
				s.undo()
				s.expect(first)
			}
		})
	}
}

// onOwnDisk runs a test in a site whose workspace is a disk of 8 MB, so nothing can be moved between it and the store.
func onOwnDisk(t *testing.T, test func(*site)) {
	if home := os.Getenv(homeVariable); home != "" {
		s := siteIn(t, home)
		if err := syscall.Mount("none", s.dir, "tmpfs", 0, "size=8m"); err != nil {
			t.Skip(err)
		}
		test(s)
		return
	}
	child := again(t, t.TempDir())
	child.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: 1000, HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: 1000, HostID: os.Getgid(), Size: 1}},
		AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN},
	}
	out, err := child.CombinedOutput()
	if child.ProcessState == nil || strings.Contains(string(out), "--- SKIP") {
		t.Skipf("the system does not allow this test: %v %s", err, out)
	} else if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

func TestLandingOnAnotherFileSystem(t *testing.T) {
	onOwnDisk(t, func(s *site) {
		const facts = "stat -c '%h %y' dist/app.js dist/twin src/a"
		s.sh(project + committed)
		r := s.rehearse(everyKind + "; ln dist/app.js dist/twin; mkfifo pipe; " + facts + " >facts")
		before := s.picture()
		r.land()
		testkit.Equal(s, s.sh(facts), s.sh("cat facts"))
		after := s.picture()
		s.undo()
		s.expect(before)
		s.redo()
		s.expect(after)
	})
}

func TestALandingThatDoesNotFitChangesNothing(t *testing.T) {
	onOwnDisk(t, func(s *site) {
		s.sh(project + committed)
		before := s.picture()
		_, err := s.rehearse(everyKind + "; head -c 9M /dev/zero >dist/z").try()
		testkit.Fails(s, err, "dist/z: no space left")
		s.expect(before)
	})
}
