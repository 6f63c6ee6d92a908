//go:build unix

package shell

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// maxArgument is the longest command that is passed to bash as an argument; Linux refuses one of 128 KB.
const maxArgument = 100_000

// group is the processes that a leader, whose id this is, has started.
type group int

func startGroup(cmd *exec.Cmd, launch func() error) (group, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // so /dev/tty cannot be opened, and a prompt fails at once
	if err := launch(); err != nil {
		return 0, err
	}
	g := group(cmd.Process.Pid)
	guard.watch(g)
	return g, nil
}

// settle gives the process group a moment to end by itself, and reports whether it did.
func (g group) settle() bool {
	for deadline := time.Now().Add(grace); unix.Kill(-int(g), 0) == nil; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// end asks first, so that git and the like remove their lock files.
func (g group) end() bool {
	defer guard.forget(g)
	if !g.signal(unix.SIGTERM) {
		return false
	}
	g.settle()
	g.signal(unix.SIGKILL)
	return true
}

// signal reaches the process group and, where /proc lists them, those that left it as `timeout` does but kept its leader.
func (g group) signal(signal unix.Signal) (reached bool) {
	reached = unix.Kill(-int(g), signal) == nil
	proc, err := os.Open("/proc")
	if err != nil {
		return reached
	}
	defer proc.Close()
	names, _ := proc.Readdirnames(0)
	for _, name := range names {
		if name[0] > '9' {
			continue
		}
		pid, _ := strconv.Atoi(name)
		if leader, _ := unix.Getsid(pid); leader == int(g) {
			if own, _ := unix.Getpgid(pid); own != int(g) && unix.Kill(pid, signal) == nil {
				reached = true
			}
		}
	}
	return reached
}

func findBash() (string, error) {
	for _, name := range []string{"bash", "/bin/bash"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("commands need bash, and there is none on PATH: install it with your system's package manager")
}
