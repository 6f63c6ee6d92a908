// Package shell starts, confines and ends processes.
package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"rein/internal/crash"
	"rein/internal/secret"
	"rein/internal/shell/plain"
	"rein/internal/textfile"
)

// Name is the shell that runs commands, on every system.
const Name = "bash"

// MaxCommand is the most bytes that a command may have.
const MaxCommand = 1 << 20

// progressEvery is how often live output is passed on.
const progressEvery = 30 * time.Millisecond

var errClosing = errors.New("rein is closing")

// unattended keeps programs from waiting for a person.
var unattended = []string{
	"TERM=dumb", "NO_COLOR=1", "PAGER=cat", "GIT_PAGER=cat", "GH_PAGER=cat", "MANPAGER=cat", "AWS_PAGER=",
	"EDITOR=false", "VISUAL=false", "GIT_EDITOR=true", "GIT_SEQUENCE_EDITOR=true", "GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never",
	"SSH_ASKPASS_REQUIRE=never", "DEBIAN_FRONTEND=noninteractive", "PIP_NO_INPUT=1", "PYTHONUNBUFFERED=1",
	"GIT_OPTIONAL_LOCKS=0", // `git status` leaves the index alone
	"CDPATH=",              // cd goes where the gate thinks it goes
}

// Options say where and with what commands run.
type Options struct {
	Dir     string         // the workspace
	Env     []string       // the whole environment
	Codec   textfile.Codec // reads output that is not UTF-8
	Secrets *secret.Keeper // masks all output, before it is cut
	Seal    SealOptions
}

// Command is what a shell runs.
type Command struct {
	Text    string
	Dir     string // where it starts, if not in the workspace; this has no effect on where it may write
	Confine Confinement

	trial bool // it only tries the seal out, so nothing need be hidden from it
}

// Shell runs commands. None inherits a folder or a variable from the one before. It is safe for concurrent use.
type Shell struct {
	dir      string
	env      []string
	codec    textfile.Codec
	secrets  *secret.Keeper
	bash     func() (string, error)
	writable func() []folder
	sealer   *sealer
	release  func()
	changed  chan struct{}

	mu      sync.Mutex
	running map[*Job]bool // nil once closed
	jobs    []*Job
}

// New returns a shell. It starts nothing.
func New(options Options) *Shell {
	s := &Shell{
		dir:      options.Dir,
		codec:    options.Codec,
		secrets:  options.Secrets,
		env:      slices.Concat(options.Env, unattended, []string{gitSettings(options.Env)}),
		bash:     sync.OnceValues(findBash),
		writable: sync.OnceValue(func() []folder { return writableFolders(options) }),
		release:  holdWatchdog(),
		changed:  make(chan struct{}, 1),
		running:  map[*Job]bool{},
	}
	s.sealer = newSealer(s, options)
	return s
}

// gitSettings returns the variable that adds rein's settings for git to the user's. Of two for one key, the later wins.
func gitSettings(env []string) string {
	const variable, quotePath = "GIT_CONFIG_PARAMETERS", "core.quotepath"
	settings := lookup(env, variable)
	chosen := slices.ContainsFunc(env, func(entry string) bool {
		return strings.HasPrefix(entry, "GIT_CONFIG_") && strings.Contains(strings.ToLower(entry), quotePath)
	})
	if !chosen {
		settings += " '" + quotePath + "=false'" // 说明.md, not "\350\257\264\346\230\216.md"
	}
	// A repository's own config can name a program as its monitor, and `git status` would run it.
	return variable + "=" + strings.TrimSpace(settings+" 'core.fsmonitor=false'")
}

// Check reports why commands cannot run on this system, and how to mend that.
func (s *Shell) Check() error {
	_, err := s.bash()
	return err
}

// Close ends all that the shell started.
func (s *Shell) Close() {
	s.mu.Lock()
	running := slices.Collect(maps.Keys(s.running))
	s.running = nil
	s.mu.Unlock()
	var all sync.WaitGroup
	for _, job := range running {
		all.Go(job.Stop)
	}
	all.Wait()
	s.closeSeal()
	s.release()
}

// Validate reports why text cannot be run as a command.
func Validate(text string) error {
	switch {
	case strings.TrimSpace(text) == "":
		return errors.New("the command is empty")
	case len(text) > MaxCommand:
		return fmt.Errorf("the command has %d bytes and the limit is %d: put long text in a file", len(text), MaxCommand)
	case strings.Contains(text, "\x00"):
		return errors.New(`the command holds a NUL byte: write it as printf '\0'`)
	}
	return nil
}

// Run runs a command until it exits or ctx ends, and returns it finished. progress, if not nil, is given the output as it comes.
func (s *Shell) Run(ctx context.Context, command Command, progress func(string)) (*Job, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	job, err := s.start(ctx, command)
	if err != nil {
		return nil, err
	}
	ticker := time.NewTicker(progressEvery)
	defer ticker.Stop()
	for more := true; more; {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			job.Stop()
		case <-job.done:
		}
		more = job.Running()
		job.learn()
		if out := job.live.take(more); out.Tail != "" && progress != nil {
			progress(out.Tail)
		}
	}
	return job, nil
}

func (s *Shell) start(ctx context.Context, command Command) (*Job, error) {
	text, dir := command.Text, cmp.Or(command.Dir, s.dir)
	bash, err := s.bash()
	if err := errors.Join(Validate(text), err); err != nil {
		return nil, err
	}
	cmd, input := exec.Command(bash, "--norc", "-c", "--", text), ""
	if len(text) > maxArgument {
		cmd.Args[4], cmd.Stdin, input = `eval -- "$(cat)"`, strings.NewReader(text), text
	}
	cmd.Args[0], cmd.Dir, cmd.Env = Name, dir, append(slices.Clip(s.env), "PWD="+dir)
	job := &Job{
		Command: text, Confine: command.Confine, Started: time.Now(), done: make(chan struct{}),
		output: buffer{codec: s.codec, secrets: s.secrets}, live: buffer{codec: s.codec, secrets: s.secrets},
	}
	var output *os.File
	if job.Confine == Sealed {
		output, err = s.sealer.start(ctx, job, cmd, input, command.trial)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if job.Confine != Sealed {
		job.process, output, err = s.startReal(text, cmd, job.Confine)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot start the command: %w", err)
	}
	if s.running == nil { // closed while the seal was being made
		job.process.end()
	} else {
		s.running[job] = true
	}
	go func() {
		defer crash.Guard()
		job.collect(output)
		if job.cell == nil {
			job.status = job.process.status
		} else {
			printed := job.output.peek()
			job.cell.ReadOutput(printed)
			job.copy.Walls = append(job.copy.Walls, job.missedVariables(command.Text, printed)...)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.running, job)
		close(job.done)
		if job.ID != 0 {
			s.announce()
		}
	}()
	return job, nil
}

// startReal starts a command that works on the real files, and returns its output too.
func (s *Shell) startReal(text string, bash *exec.Cmd, confine Confinement) (*Process, *os.File, error) {
	if program, found := plain.Find(plain.Words(text, bash.Env), bash.Dir, bash.Env); found {
		direct := &exec.Cmd{Path: program.Path, Args: program.Args, Env: program.Env, Dir: bash.Dir}
		if process, output, err := s.startProcess(direct, confine); err == nil {
			return process, output, nil
		}
	}
	return s.startProcess(bash, confine)
}

func (s *Shell) startProcess(cmd *exec.Cmd, confine Confinement) (*Process, *os.File, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer writer.Close()
	cmd.Stdout, cmd.Stderr = writer, writer
	process, err := start(cmd, func() error {
		switch {
		case s.running == nil:
			return errClosing
		case confine == Unconfined:
			return cmd.Start()
		case confine == ReadOnly:
			return startConfined(cmd, nil, false)
		}
		return startConfined(cmd, s.writable(), true)
	})
	if err != nil {
		reader.Close()
	}
	return process, reader, err
}

// lookup returns a variable's value; as in a process, the last one counts.
func lookup(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}
