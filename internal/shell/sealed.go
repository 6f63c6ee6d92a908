package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"rein/internal/crash"
	"rein/internal/secret"
	"rein/internal/shell/plain"
	"rein/internal/shell/seal"
)

// SealOptions say what a sealed command sees. All paths are absolute, and any func may be nil.
type SealOptions struct {
	Dir     string                                  // keeps copies and cache layers; without it there is no seal
	Private []string                                // rein's own folders, which are never in sight
	Hidden  func(context.Context) ([]string, error) // files and folders that get a stand-in; asked at each start
	Opened  func() []string                         // files and folders outside the repository that may be read; asked at each start
	// SecretVariable names further variables to leave out, besides those with a secret's name or value.
	SecretVariable func(name string) bool
	Limits         seal.Limits
}

// quiet turns off tools' update checks and telemetry, which would meet a wall, and daemons, which would end with the command.
var quiet = []string{
	"DO_NOT_TRACK=1", "NO_UPDATE_NOTIFIER=1", "CHECKPOINT_DISABLE=1", "DISABLE_TELEMETRY=1", "SCARF_ANALYTICS=false",
	"npm_config_update_notifier=false", "npm_config_audit=false", "npm_config_fund=false", "YARN_ENABLE_TELEMETRY=0",
	"YARN_DISABLE_SELF_UPDATE_CHECK=true", "COREPACK_DEFAULT_TO_LATEST=0", "DENO_NO_UPDATE_CHECK=1",
	"NEXT_TELEMETRY_DISABLED=1", "NUXT_TELEMETRY_DISABLED=1", "ASTRO_TELEMETRY_DISABLED=1", "GATSBY_TELEMETRY_DISABLED=1",
	"STORYBOOK_DISABLE_TELEMETRY=1", "NG_CLI_ANALYTICS=false", "TURBO_TELEMETRY_DISABLED=1", "TURBO_NO_UPDATE_NOTIFIER=1", "NX_DAEMON=false",
	"PIP_DISABLE_PIP_VERSION_CHECK=1", "PDM_CHECK_UPDATE=false", "CARGO_CACHE_AUTO_CLEAN_FREQUENCY=never", "MISE_DISABLE_UPDATE_WARNING=1",
	"DOTNET_CLI_TELEMETRY_OPTOUT=1", "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1", "HOMEBREW_NO_AUTO_UPDATE=1", "GH_NO_UPDATE_NOTIFIER=1",
}

// sealer makes a shell's seals, and keeps one ready.
type sealer struct {
	options Options
	store   *seal.Store
	try     func() error
	work    sync.WaitGroup

	mu          sync.Mutex
	trial       func() error  // try, once
	failed      bool          // the trial has
	spare       chan prepared // nil if there is none
	cancelSpare func()        // leaves it empty, if the work on it has not begun
	running     int
	wanted      bool // from PrepareSeal until RestSeal
	closed      bool
	watchReads  bool // whether a folder was hidden last time

	viewMu sync.Mutex
	view   *sight
}

// prepared is a cell, and what it was made for.
type prepared struct {
	cell       *seal.Cell
	sight      *sight
	watchReads bool
	err        error
}

func newSealer(s *Shell, options Options) *sealer {
	return &sealer{options: options, store: seal.NewStore(options.Seal.Dir, options.Seal.Limits), try: s.trySeal, trial: sync.OnceValue(s.trySeal)}
}

// Seal returns nil if commands can be sealed here, or else why not and how to mend that. It finds out by trying.
// A failure stands until [Shell.RestSeal], since its cause may pass, as a full disk does.
func (s *Shell) Seal() error { return s.sealer.tried() }

func (z *sealer) tried() error {
	z.mu.Lock()
	trial := z.trial
	z.mu.Unlock()
	err := trial()
	z.mu.Lock()
	defer z.mu.Unlock()
	z.failed = err != nil
	return err
}

func (s *Shell) trySeal() error {
	job, err := s.Run(context.Background(), Command{Text: ":", Confine: Sealed, trial: true}, nil)
	if refusal, ok := errors.AsType[noSeal](err); ok {
		return refusal.error
	} else if err != nil {
		return err
	}
	defer job.Copy().Discard()
	if walls := job.Copy().Walls; len(walls) > 0 {
		return fmt.Errorf("even in an empty command, %s: see whether a variable such as BASH_ENV or LD_PRELOAD is the cause", walls[0])
	}
	if report := job.Report(); report.Status != 0 {
		return fmt.Errorf("bash does not run in the seal: %s", strings.TrimSpace(report.Tail))
	}
	return nil
}

// noSeal is a reason that counts as seal.ErrNoSeal.
type noSeal struct{ error }

func (noSeal) Is(target error) bool { return target == seal.ErrNoSeal }

// PrepareSeal does in the background all that can be done before the next sealed command is known.
func (s *Shell) PrepareSeal() {
	z := s.sealer
	z.mu.Lock()
	defer z.mu.Unlock()
	z.wanted = true
	z.makeSpare()
}

// makeSpare waits while a command runs: that has the warm caches, and the next one should get them.
func (z *sealer) makeSpare() {
	if !z.wanted || z.spare != nil || z.running > 0 || z.closed {
		return
	}
	spare, watchReads := make(chan prepared, 1), z.watchReads
	z.spare = spare
	z.work.Add(1)
	work := func() {
		defer crash.Guard()
		defer z.work.Done()
		spare <- z.prepare(watchReads)
		z.mu.Lock()
		unused := z.spare == spare
		z.mu.Unlock()
		if unused {
			_ = z.tried() // the first time, so that the first command need not wait for it; another spare follows
		}
	}
	lull := time.AfterFunc(seal.Lull, work)
	z.cancelSpare = func() {
		if lull.Stop() {
			spare <- prepared{}
			z.work.Done()
		}
	}
}

// RestSeal lets go of what PrepareSeal holds. It is for the end of a turn.
func (s *Shell) RestSeal() {
	z := s.sealer
	z.mu.Lock()
	defer z.mu.Unlock()
	z.wanted = false
	if z.failed {
		z.trial, z.failed = sync.OnceValue(z.try), false
	}
	if spare := z.spare; spare != nil {
		z.cancelSpare()
		z.spare = nil
		z.work.Go(func() {
			defer crash.Guard()
			(<-spare).close()
		})
	}
}

func (p prepared) close() {
	if p.cell != nil {
		p.cell.Close()
	}
}

// closeSeal waits for the seals' work in the background, and removes their copies.
func (s *Shell) closeSeal() {
	s.sealer.mu.Lock()
	s.sealer.closed = true
	s.sealer.mu.Unlock()
	s.RestSeal()
	s.sealer.work.Wait()
	s.sealer.store.Close()
}

// currentSight works out again what is in sight only when something that it came from has changed.
func (z *sealer) currentSight() (*sight, error) {
	if err := seal.Supported(); err != nil {
		return nil, err
	}
	if z.options.Seal.Dir == "" {
		return nil, errors.New("there is no folder for the copies")
	}
	var opened []string
	if z.options.Seal.Opened != nil {
		opened = z.options.Seal.Opened()
	}
	z.viewMu.Lock()
	defer z.viewMu.Unlock()
	var err error
	if z.view == nil || !slices.Equal(opened, z.view.opened) || z.view.outdated() {
		z.view, err = newSight(z.options, opened)
	}
	return z.view, err
}

func (z *sealer) prepare(watchReads bool) (p prepared) {
	p.watchReads = watchReads
	if p.sight, p.err = z.currentSight(); p.err == nil {
		p.cell, p.err = z.store.Prepare(p.sight.View, watchReads)
	}
	return p
}

// take returns the spare cell if it still fits, and otherwise a new one. done is for when its command has ended.
func (z *sealer) take(now *sight, watchReads bool) (p prepared, done func()) {
	z.mu.Lock()
	spare := z.spare
	if z.closed {
		z.mu.Unlock()
		return prepared{err: errClosing}, func() {}
	}
	if spare != nil {
		z.cancelSpare()
	}
	z.spare, z.watchReads = nil, watchReads
	z.running++
	z.work.Add(1)
	z.mu.Unlock()
	if spare != nil {
		p = <-spare
	}
	if p.cell == nil || p.sight != now || p.watchReads != watchReads || p.cell.Stale() {
		p.close()
		p = z.prepare(watchReads)
	}
	return p, func() {
		z.mu.Lock()
		defer z.mu.Unlock()
		z.running--
		z.makeSpare()
		z.work.Done()
	}
}

// hidden returns what gets a stand-in: what the options name, and the secret files among the toolchains.
func (z *sealer) hidden(ctx context.Context, now *sight) (paths []string, err error) {
	if z.options.Seal.Hidden != nil {
		paths, err = z.options.Seal.Hidden(ctx)
	}
	return slices.Concat(paths, now.secretFiles), err
}

// environment leaves out the variables that are secret, and names them.
func (z *sealer) environment(env []string) (kept, withheld []string) {
	isSecret := z.options.Seal.SecretVariable
	// Cmd keeps the last value of each. bash would look for OLDPWD, which is out of sight.
	cmd := exec.Cmd{Env: slices.Concat(env, quiet, []string{"OLDPWD="})}
	for _, entry := range cmd.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		if name != "PWD" && name != "PATH" && name != "HOME" && (isSecret != nil && isSecret(name) || holdsSecret(z.options.Secrets, name, value)) {
			withheld = append(withheld, name)
		} else {
			kept = append(kept, entry)
		}
	}
	return kept, withheld
}

// holdsSecret judges a variable or a setting. A switch such as TOKENIZERS_PARALLELISM=false holds none.
func holdsSecret(secrets *secret.Keeper, name, value string) bool {
	isSwitch := slices.Contains([]string{"", "0", "1", "true", "false"}, strings.ToLower(value))
	return !isSwitch && secret.IsName(name) && !strings.HasPrefix(name, "GIT_CONFIG_KEY_") ||
		withoutPasswords(value) != value || secrets.Mask(value) != value
}

// start starts what cmd describes in a seal. The job gets its process, and at its end its status and copy.
func (z *sealer) start(ctx context.Context, job *Job, cmd *exec.Cmd, input string, trial bool) (*os.File, error) {
	now, err := z.currentSight()
	var hidden []string
	if err == nil && !trial {
		hidden, err = z.hidden(ctx, now)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, noSeal{err}
	}
	p, done := z.take(now, slices.ContainsFunc(hidden, now.showsFolder))
	var output *os.File
	if err = p.err; err == nil {
		command := seal.Command{Path: cmd.Path, Args: cmd.Args, Dir: cmd.Dir, Input: input, Hidden: hidden}
		command.Env, job.withheld = z.environment(cmd.Env)
		command.Plain = plain.Words(job.Command, command.Env)
		output, err = p.cell.Start(command)
	}
	if err != nil {
		done()
		return nil, noSeal{err}
	}
	job.cell = p.cell
	job.process = &Process{end: func() bool { p.cell.Stop(); return false }, done: make(chan struct{})}
	go func() {
		defer crash.Guard()
		result := p.cell.Wait(job.output.size)
		job.status, job.copy, job.process.leftovers = result.Status, result.Copy, result.Leftovers
		job.stopped.Store(cmp.Or(result.Stopped, job.stopped.Load()))
		done()
		close(job.process.done)
	}()
	return output, nil
}

// Copy returns what a sealed job left behind, once it has ended. The caller discards it.
func (j *Job) Copy() *seal.Copy {
	if j.Running() {
		return nil
	}
	return j.copy
}
