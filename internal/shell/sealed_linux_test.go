package shell

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"rein/internal/shell/seal"
	"rein/internal/testkit"

	"golang.org/x/sys/unix"
)

// needs skips a test unless the programs are among the system's.
func needs(t testing.TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := os.Stat("/usr/bin/" + program); err != nil {
			t.Skip("there is no", program)
		}
	}
}

// farAway is an address that exists only in a test's own network.
const farAway = "192.0.2.1"

// isolated runs the test again in network and mount namespaces of its own, and reports whether this is that run.
// Nothing that the test sends can leave the machine then, even if the seal is broken.
func isolated(t *testing.T) bool {
	t.Helper()
	if os.Getenv("SHELL_TEST_ISOLATED") != "" {
		socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
		testkit.Must(t, err)
		defer unix.Close(socket)
		loopback, _ := unix.NewIfreq("lo")
		alias, _ := unix.NewIfreq("lo:1")
		loopback.SetUint16(unix.IFF_UP)
		testkit.Must(t, unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback), alias.SetInet4Addr(net.ParseIP(farAway).To4()),
			unix.IoctlIfreq(socket, unix.SIOCSIFADDR, alias), unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""))
		return true
	}
	newSite(t)
	again := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$", "-test.v", "-test.timeout=2m")
	again.Env = append(os.Environ(), "SHELL_TEST_ISOLATED=1")
	again.SysProcAttr = &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWNET | unix.CLONE_NEWNS}
	if os.Getuid() != 0 {
		again.SysProcAttr.Cloneflags |= unix.CLONE_NEWUSER
		again.SysProcAttr.AmbientCaps = []uintptr{unix.CAP_NET_ADMIN, unix.CAP_SYS_ADMIN, unix.CAP_NET_BIND_SERVICE}
		again.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getuid(), HostID: os.Getuid(), Size: 1}}
		again.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getgid(), HostID: os.Getgid(), Size: 1}}
	}
	out, err := again.CombinedOutput()
	if errors.Is(err, os.ErrPermission) || err == nil && strings.Contains(string(out), "--- SKIP") {
		t.Skipf("%v %s", err, out)
	} else if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return false
}

// serve counts the connections to a server of the test's.
func serve(t *testing.T, network, address string) (net.Addr, *atomic.Int32) {
	t.Helper()
	listener, err := net.Listen(network, address)
	testkit.Must(t, err)
	t.Cleanup(func() { listener.Close() })
	var count atomic.Int32
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			count.Add(1)
			_, _ = conn.Write([]byte("served\n"))
			conn.Close()
		}
	}()
	return listener.Addr(), &count
}

// systemFolder makes a folder that counts as one of the system's, so that no test touches a real one.
func systemFolder(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("/var/tmp", "system") //nolint:usetesting // a socket in it needs a short path
	testkit.Must(t, err, os.Chmod(dir, 0o755))
	usual := systemFolders
	systemFolders = append(slices.Clip(usual), dir)
	t.Cleanup(func() {
		systemFolders = usual
		testkit.Must(t, os.RemoveAll(dir))
	})
	return dir
}

// site is a home folder with a project in it, and a shell that can seal commands there.
type site struct {
	*Shell
	t                testing.TB
	home, dir, state string
	options          Options
	hidden, opened   []string
}

func newSite(t testing.TB, env ...string) *site {
	t.Helper()
	s := &site{t: t, home: t.TempDir()}
	s.dir, s.state = filepath.Join(s.home, "我的 项目,a:b"), filepath.Join(s.home, ".local/state/rein")
	testkit.Write(t, s.dir+"/src/a.txt", "one\n")
	testkit.Write(t, s.home+"/.gitconfig", "[user]\n\tname = Li Lei\n\temail = li@example.com\n")
	s.options = Options{
		Env: append([]string{"PATH=/usr/bin:/bin", "HOME=" + s.home}, env...),
		Seal: SealOptions{
			Dir: s.state + "/seal", Private: []string{s.state},
			Hidden: func(context.Context) ([]string, error) { return s.hidden, nil },
			Opened: func() []string { return s.opened },
		},
	}
	if err := s.reopen().Seal(); err != nil {
		if exec.Command("unshare", "-Urnpf", "--mount-proc", "true").Run() != nil {
			t.Skip("there is no seal here:", err)
		}
		t.Fatal(err)
	}
	return s
}

// reopen takes up changes to the site's folder and options.
func (s *site) reopen() *site {
	s.options.Dir = s.dir
	s.Shell = New(s.options)
	s.t.Cleanup(s.Close)
	return s
}

// prepared returns once a seal is ready.
func (s *site) prepared() {
	testkit.Must(s.t, s.Seal())
	s.PrepareSeal()
	s.sealer.spare <- <-s.sealer.spare
}

// outcome is what a sealed command gave.
type outcome struct {
	Report
	*seal.Copy
	text, walls string
}

func (s *site) sealed(text string) outcome {
	s.t.Helper()
	job, err := s.Run(s.t.Context(), Command{Text: text, Confine: Sealed}, nil)
	testkit.Must(s.t, err)
	o := outcome{Report: job.Report(), Copy: job.Copy()}
	var walls []string
	for _, wall := range o.Walls {
		walls = append(walls, strings.TrimSuffix(string(wall.Kind)+": "+wall.Detail, ": "))
	}
	o.text, o.walls = o.Head+o.Tail, strings.Join(walls, "; ")
	return o
}

// works runs a sealed command that must succeed and meet no wall.
func (s *site) works(text string) outcome {
	s.t.Helper()
	o := s.sealed(text)
	if o.Status != 0 || o.walls != "" {
		s.t.Fatalf("%s\nstatus %d, walls %q\n%s", text, o.Status, o.walls, o.text)
	}
	return o
}

// meets runs a sealed command that must meet the wall.
func (s *site) meets(wall, text string) outcome {
	s.t.Helper()
	o := s.sealed(text)
	if !strings.Contains(o.walls, wall) {
		s.t.Errorf("%s\nwalls %q, want %q\n%s", text, o.walls, wall, o.text)
	}
	return o
}

// real runs a command with no seal, which must succeed.
func (s *site) real(text string) string {
	s.t.Helper()
	report := run(s.t, s.Shell, Unconfined, text)
	if report.Status != 0 {
		s.t.Fatalf("%s\nstatus %d\n%s", text, report.Status, report.Tail)
	}
	return report.Head + report.Tail
}

func TestSealedCommandChangesOnlyItsCopy(t *testing.T) {
	s := newSite(t)
	s.real("git init -q && echo old > gone && git add . && git commit -qm one")
	s.prepared()
	testkit.Write(t, s.dir+"/late.txt", "saved after the seal was prepared\n")
	o := s.works("cat late.txt; echo two >> src/a.txt; rm gone; git commit -qam two; git log -1 --format=%an; pwd")
	testkit.Equal(t, o.text, "saved after the seal was prepared\nLi Lei\n"+s.dir+"\n")
	testkit.Equal(t, o.Layers[0].Real, s.dir)
	testkit.Equal(t, testkit.Read(t, o.Layers[0].Upper+"/src/a.txt"), "one\ntwo\n")
	testkit.Equal(t, s.real("cat src/a.txt gone; git log --format=%s"), "one\nold\none\n")
	o.Discard()
	testkit.Eventually(t, "the copy's removal", func() bool {
		_, err := os.Stat(o.Layers[0].Upper)
		return err != nil
	})
}

func TestAPreparedSealIsLetGoAtRest(t *testing.T) {
	s := newSite(t)
	helpers := func() string {
		return s.real(fmt.Sprintf("cat /proc/%d/task/*/children | xargs -n1 | xargs -I@ cat /proc/@/cmdline | grep -ac rein-sea[l] || true", os.Getpid()))
	}
	s.prepared()
	testkit.Contains(t, helpers(), "1\n")
	s.RestSeal()
	testkit.Eventually(t, "the helper's end", func() bool { return strings.HasSuffix(helpers(), "0\n") })
}

func TestAFailedTrialIsRepeatedInTheNextTurn(t *testing.T) {
	s := newSite(t)
	s.options.Seal.Dir = s.state + "/other"
	testkit.Write(t, s.options.Seal.Dir, "a file in the way")
	testkit.Fails(t, s.reopen().Seal(), "not a directory")
	testkit.Must(t, os.Remove(s.options.Seal.Dir))
	s.RestSeal()
	testkit.Must(t, s.Seal())
}

func TestTheSearchForHiddenFilesCanBeInterrupted(t *testing.T) {
	s := newSite(t)
	ctx, interrupt := context.WithCancel(t.Context())
	s.options.Seal.Hidden = func(ctx context.Context) ([]string, error) {
		interrupt()
		<-ctx.Done()
		return nil, ctx.Err()
	}
	_, err := s.reopen().Run(ctx, Command{Text: "true", Confine: Sealed}, nil)
	testkit.Equal(t, errors.Is(err, context.Canceled) && !errors.Is(err, seal.ErrNoSeal), true)
}

func TestAPreparedSealShowsTheRepositoryAsItIsNow(t *testing.T) {
	const look = "stat -c '%a %Y' . src; ls . src; cat src/a.txt"
	for name, meanwhile := range map[string]string{
		"a folder is replaced":       "mv src old; mkdir src; echo new > src/a.txt; touch -d 2020-01-01 .",
		"the repository is replaced": `mv "$PWD" "$PWD.old"; mkdir -p "$PWD/src"; echo new > "$PWD/src/a.txt"`,
		"its mode changes":           "chmod 750 .",
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.prepared()
			s.real(meanwhile)
			testkit.Equal(t, s.works(look).text, s.real(look))
		})
	}
}
