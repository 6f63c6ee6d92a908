//go:build unix

package shell

import (
	"errors"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// maxArgument is the longest command that is passed to bash as an argument; Linux refuses one of 128 KB.
const maxArgument = 100_000

// group is the processes that a leader has started.
type group struct{ leader int }

func startGroup(cmd *exec.Cmd, launch func() error) (group, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // so /dev/tty cannot be opened, and a prompt fails at once
	if err := launch(); err != nil {
		return group{}, err
	}
	theWatchdog.watch(cmd.Process.Pid)
	return group{cmd.Process.Pid}, nil
}

// settle gives the process group a moment to end by itself.
func (g group) settle() {
	deadline := time.Now().Add(grace)
	for unix.Kill(-g.leader, 0) == nil && time.Now().Before(deadline) {
		time.Sleep(time.Millisecond)
	}
}

// end sends SIGTERM before SIGKILL, so that git and the like remove their lock files.
// It reports whether any process was still running.
func (g group) end() bool {
	defer theWatchdog.forget(g.leader)
	members := g.members()
	running := len(members) == 0 || slices.ContainsFunc(members, alive) // with no /proc, the signal alone tells
	if !g.signal(members, unix.SIGTERM) {
		return false
	}
	g.settle()
	g.signal(g.members(), unix.SIGKILL)
	return running
}

// signal reaches the process group, and the members that left it as `timeout` does.
func (g group) signal(members []int, signal unix.Signal) (reached bool) {
	reached = unix.Kill(-g.leader, signal) == nil
	for _, pid := range members {
		if own, _ := unix.Getpgid(pid); own != g.leader && unix.Kill(pid, signal) == nil {
			reached = true
		}
	}
	return reached
}

// members are the processes in the leader's session, where there is a /proc to find them by.
func (g group) members() []int {
	return slices.DeleteFunc(allProcesses(), func(pid int) bool {
		leader, _ := unix.Getsid(pid)
		return leader != g.leader
	})
}

func allProcesses() (pids []int) {
	proc, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer proc.Close()
	names, _ := proc.Readdirnames(0)
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

// alive is false for a process that has exited, even if nobody has collected it, as in many containers.
func alive(pid int) bool {
	status, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/status")
	return err == nil && !strings.Contains(string(status), "\nState:\tZ")
}

func findBash() (string, error) {
	for _, name := range []string{"bash", "/bin/bash"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("commands need bash, and there is none on PATH: install it with your system's package manager")
}
