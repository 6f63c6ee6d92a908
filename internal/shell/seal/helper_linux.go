package seal

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"math"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"rein/internal/shell/plain"
)

// helperName is the name by which a program knows that it was started as the helper.
const helperName = "rein-seal"

// The files that the helper is started with.
const (
	controlFD = 3 // a socket to rein
	outputFD  = 4 // the pipe for the command's output
)

// grace is how long the command's processes get to finish once it has exited, as the tee of `make > >(tee log)` must.
const grace = 25 * time.Millisecond

// The helper takes over before main, so that it pays for little of rein's start-up, and test programs have it too.
func init() {
	if len(os.Args) == 1 && os.Args[0] == helperName {
		serve()
		syscall.Exit(0)
	}
}

// request is one of rein's three messages to the helper: a Setup, the Mounts of real folders, and a Command with the last Mounts.
type request struct {
	Setup   *setup
	Mounts  []mount
	Command *Command
}

// setup is what the helper needs to know at once.
type setup struct {
	Folder     string   // the copy's
	Hollow     []string // the folders that the root starts with, each before those in it
	Limits     Limits
	WatchReads bool
}

// reply answers each request, and one more follows when the command has ended.
type reply struct {
	Error     string
	Status    int
	Leftovers bool
	LastPID   int // the highest number that a process in the seal has had
}

// helper is the first process of the namespaces. When it exits, the kernel ends all the others.
type helper struct {
	builder
	commands chan *Command // to the thread that starts the command
	started  chan error
	pid      int
}

// serve returns when rein closes the socket, as it does however it ends.
func serve() {
	control := os.NewFile(controlFD, "control")
	requests, replies := gob.NewDecoder(control), gob.NewEncoder(control)
	h := &helper{commands: make(chan *Command), started: make(chan error)}
	for {
		var r request
		if requests.Decode(&r) != nil {
			return
		}
		if err := h.handle(r); err != nil {
			_ = replies.Encode(reply{Error: err.Error()})
			return
		}
		_ = replies.Encode(reply{})
		if r.Command != nil {
			go func() { _ = replies.Encode(h.reap()) }()
		}
	}
}

func (h *helper) handle(r request) error {
	if r.Setup != nil {
		return h.begin(*r.Setup)
	}
	for _, m := range r.Mounts {
		if err := h.mount(m); err != nil {
			return fmt.Errorf("mounting %s: %w", m.Path, err)
		}
	}
	if r.Command == nil {
		return h.leaveMachine()
	}
	if err := h.enter(); err != nil {
		return err
	}
	h.commands <- r.Command
	return <-h.started
}

func (h *helper) begin(s setup) error {
	// Any open file that rein was started with would lead out of the seal.
	if err := unix.CloseRange(controlFD, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC); err != nil {
		return fmt.Errorf("keeping open files from the command: %w", err)
	}
	// A command's `kill 1` must not end the helper. Ignoring the signals would pass that on to the command.
	signal.Notify(make(chan os.Signal, 1), unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM)
	go h.startCommand(s)
	if err := <-h.started; err != nil {
		return err
	}
	if err := raiseLoopback(); err != nil {
		return fmt.Errorf("making a loopback: %w", err)
	}
	return errors.Join(h.makeRoot(s), unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0))
}

// startCommand confines a thread of its own ahead of time, and starts the command from it.
func (h *helper) startCommand(s setup) {
	runtime.LockOSThread()
	h.started <- confineThread(s.WatchReads)
	c := <-h.commands
	input, err := inputFile(c.Input)
	if err == nil {
		err = setLimits(s.Limits)
	}
	if err == nil {
		h.pid, err = c.start([]uintptr{input.Fd(), outputFD, outputFD})
		input.Close()
	}
	unix.Close(outputFD)
	h.started <- err
	select {} // the thread is the command's parent, and a parent's end can signal its child
}

func (c *Command) start(files []uintptr) (pid int, err error) {
	run := func(path string, args, env []string) (int, error) {
		return syscall.ForkExec(path, args, &syscall.ProcAttr{Dir: c.Dir, Env: env, Files: files, Sys: &syscall.SysProcAttr{Setsid: true}})
	}
	if program, found := plain.Find(c.Plain, c.Dir, c.Env); found {
		if pid, err = run(program.Path, program.Args, program.Env); err == nil {
			return pid, nil
		}
	}
	return run(c.Path, c.Args, c.Env)
}

// confineThread sees to it that a program started from this thread has no capability, even as root, and can gain none.
// It sends rein the file on which that program's system calls are announced.
func confineThread(watchReads bool) error {
	var err error
	for capability := uintptr(0); err == nil; capability++ {
		err = unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0)
	}
	if !errors.Is(err, unix.EINVAL) { // which is the answer past the last capability
		return fmt.Errorf("dropping capabilities: %w", err)
	}
	header, sets := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, [2]unix.CapUserData{}
	if err := errors.Join(unix.Capset(&header, &sets[0]), unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)); err != nil {
		return fmt.Errorf("dropping capabilities: %w", err)
	}
	listener, err := installFilter(watchReads)
	if err != nil {
		return fmt.Errorf("filtering system calls, which needs Linux 5.19 or later: %w", err)
	}
	defer unix.Close(listener)
	return unix.Sendmsg(controlFD, []byte{0}, unix.UnixRights(listener), nil, 0)
}

func inputFile(text string) (*os.File, error) {
	if text == "" {
		return os.Open(os.DevNull)
	}
	fd, err := unix.MemfdCreate("input", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fd), "input")
	_, err = file.WriteAt([]byte(text), 0)
	return file, err
}

// setLimits sets the kernel's limits a little above rein's, for a command that outruns rein's measuring.
func setLimits(l Limits) error {
	lower := func(resource int, most uint64) error {
		var limit unix.Rlimit
		if err := unix.Getrlimit(resource, &limit); err != nil {
			return err
		}
		return unix.Setrlimit(resource, &unix.Rlimit{Cur: min(limit.Cur, most), Max: min(limit.Max, most)})
	}
	return errors.Join(
		lower(unix.RLIMIT_FSIZE, uint64(l.Disk)+1<<20),
		lower(unix.RLIMIT_NPROC, 2*uint64(l.Processes)),
		lower(unix.RLIMIT_CORE, 1), // at 1, not even the host's crash reporter is started
	)
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	loopback, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	loopback.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback)
}

// reap waits for the command, and then until none of its processes is left.
func (h *helper) reap() (r reply) {
	var ended time.Time
	for options := 0; ; {
		var status unix.WaitStatus
		pid, err := unix.Wait4(-1, &status, options|unix.WALL, nil)
		switch {
		case errors.Is(err, unix.ECHILD):
			load, _ := os.ReadFile("/proc/loadavg")
			_, _ = fmt.Sscan(string(load[bytes.LastIndexByte(load, ' ')+1:]), &r.LastPID)
			return r
		case pid == h.pid && ended.IsZero():
			ended, options, r.Status = time.Now(), unix.WNOHANG, status.ExitStatus()
			if status.Signaled() {
				r.Status = 128 + int(status.Signal())
			}
		case pid == 0:
			if waited := time.Since(ended); waited > 2*grace {
				_ = unix.Kill(-1, unix.SIGKILL)
			} else if waited > grace && !r.Leftovers {
				r.Leftovers = true
				_ = unix.Kill(-1, unix.SIGTERM) // so that git and the like remove their lock files
			}
			time.Sleep(time.Millisecond)
		}
	}
}
