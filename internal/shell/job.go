package shell

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"rein/internal/crash"
	"rein/internal/shell/seal"
)

// maxJobs is the most background commands that run at once.
const maxJobs = 16

// Job is a command that was started.
type Job struct {
	ID      int // from 1; 0 if it is not in the background
	Command string
	Confine Confinement
	Started time.Time

	process      *Process
	output, live buffer
	learning     sync.Mutex
	unlearnt     atomic.Bool // it has printed since secrets were last looked for
	done         chan struct{}
	status       int
	cell         *seal.Cell // nil unless it is sealed
	withheld     []string   // the secret variables that a sealed command does not get
	copy         *seal.Copy
	stopped      atomic.Bool
}

// Report is a job's state, and its output since the last report.
type Report struct {
	Output
	Running   bool
	Stopped   bool // it did not end by itself
	Status    int
	Leftovers bool // it exited with processes still running, and they were ended
}

// JobInfo is a background job as the screen lists it.
type JobInfo struct {
	ID      int
	Command string
	Running bool
}

// Background starts a command that runs until it exits, is stopped or the shell is closed.
func (s *Shell) Background(command Command) (*Job, error) {
	running := 0
	for _, job := range s.Jobs() {
		if job.Running {
			running++
		}
	}
	if running >= maxJobs {
		return nil, fmt.Errorf("%d jobs are running, which is the limit: stop one first", running)
	}
	job, err := s.start(context.Background(), command)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.jobs = append(s.jobs, job)
	job.ID = len(s.jobs)
	s.announce()
	return job, nil
}

// Job returns the background job with this id, or nil.
func (s *Shell) Job(id int) *Job {
	s.mu.Lock()
	defer s.mu.Unlock()
	if id < 1 || id > len(s.jobs) {
		return nil
	}
	return s.jobs[id-1]
}

// Jobs lists the background jobs, oldest first, those that have ended too.
func (s *Shell) Jobs() []JobInfo {
	s.mu.Lock()
	defer s.mu.Unlock()
	infos := make([]JobInfo, len(s.jobs))
	for i, job := range s.jobs {
		infos[i] = JobInfo{ID: job.ID, Command: job.Command, Running: job.Running()}
	}
	return infos
}

// JobsChanged delivers a value after a background job has started or ended. It is for one reader.
func (s *Shell) JobsChanged() <-chan struct{} { return s.changed }

func (s *Shell) announce() {
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

// Running reports whether the job has not ended yet.
func (j *Job) Running() bool {
	select {
	case <-j.done:
		return false
	default:
		return true
	}
}

// Stop ends the job and waits for that.
func (j *Job) Stop() {
	if j.Running() {
		j.stopped.Store(true)
		j.process.Stop()
		<-j.done
	}
}

// Wait returns when the job has ended, and reports whether it succeeded by itself.
func (j *Job) Wait() bool {
	<-j.done
	return j.status == 0 && !j.stopped.Load()
}

// Await returns when the job has printed something new and then paused, or has ended, or ctx ends.
// A job that prints without a pause is left after burst.
func (j *Job) Await(ctx context.Context, pause, burst time.Duration) {
	for seen := int64(0); burst > 0; {
		select {
		case <-ctx.Done():
			return
		case <-j.done:
			return
		case <-time.After(pause):
		}
		size := j.output.size()
		if size > 0 && size == seen {
			return
		}
		if seen = size; seen > 0 {
			burst -= pause
		}
	}
}

// Report returns the job's state and takes its new output.
func (j *Job) Report() Report {
	running := j.Running()
	j.learn()
	if running {
		return Report{Output: j.output.take(true), Running: true}
	}
	stopped := j.stopped.Load()
	return Report{Output: j.output.take(false), Stopped: stopped, Status: j.status, Leftovers: j.process.leftovers && !stopped}
}

// learn comes before output is taken: the command may have just written the secret file that it prints.
func (j *Job) learn() {
	j.learning.Lock()
	defer j.learning.Unlock()
	if j.unlearnt.Swap(false) {
		j.output.secrets.Refresh()
	}
}

// collect reads the job's output until the job has ended, even if a process that escaped it still holds the pipe.
func (j *Job) collect(pipe *os.File) {
	defer pipe.Close()
	go func() {
		defer crash.Guard()
		<-j.process.done
		if err := pipe.SetReadDeadline(time.Now().Add(grace)); errors.Is(err, os.ErrNoDeadline) {
			time.AfterFunc(10*grace, func() { pipe.Close() })
		}
	}()
	chunk := make([]byte, 64<<10) // all that a pipe holds
	read := func() error {
		n, err := pipe.Read(chunk)
		if n > 0 {
			j.unlearnt.Store(true)
		}
		j.output.add(chunk[:n])
		j.live.add(chunk[:n])
		return err
	}
	err := read()
	for err == nil {
		err = read()
	}
	// On a busy machine the deadline can pass with the last output still unread.
	if errors.Is(err, os.ErrDeadlineExceeded) && pipe.SetReadDeadline(time.Now().Add(grace)) == nil {
		_ = read()
	}
	<-j.process.done
}
