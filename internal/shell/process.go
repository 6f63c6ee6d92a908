package shell

import (
	"cmp"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"rein/internal/crash"
)

// grace is how long a process gets to finish by itself, first when its parent has exited and again when it is told to end.
const grace = 25 * time.Millisecond

// Process is a program and all that it starts. They end together, and with rein.
type Process struct {
	end  func() bool // ends them all, once, and reports whether any was running
	done chan struct{}

	err       error
	status    int
	leftovers bool
}

// Start starts cmd in a process group of its own, with no terminal. The caller must not call cmd.Wait.
func Start(cmd *exec.Cmd) (*Process, error) { return start(cmd, cmd.Start) }

func start(cmd *exec.Cmd, launch func() error) (*Process, error) {
	cmd.WaitDelay = cmp.Or(cmd.WaitDelay, 10*grace) // a child may hold cmd's pipes for ever
	group, err := startGroup(cmd, launch)
	if err != nil {
		return nil, err
	}
	p := &Process{end: sync.OnceValue(group.end), done: make(chan struct{})}
	go func() {
		defer crash.Guard()
		p.err = cmd.Wait()
		p.status = exitStatus(cmd.ProcessState)
		group.settle() // the tee of `make > >(tee log)` is still writing
		p.leftovers = p.end()
		close(p.done)
	}()
	return p, nil
}

// Stop ends the process and all that it started, and waits for that.
func (p *Process) Stop() {
	p.end()
	<-p.done
}

// Done is closed when the process has exited and what it left behind has been ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait waits for Done and returns what [exec.Cmd.Wait] returned.
func (p *Process) Wait() error {
	<-p.done
	return p.err
}

// exitStatus is what a shell would report.
func exitStatus(state *os.ProcessState) int {
	if state != nil {
		if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			return 128 + int(status.Signal())
		}
	}
	return state.ExitCode()
}
