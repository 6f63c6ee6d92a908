package app

import (
	"errors"
	"path/filepath"

	"rein/agent/hooks"
	"rein/approval"
	"rein/internal/checkpoint"
	"rein/internal/config"
	"rein/internal/shell"
)

var errNoSandbox = errors.New("--no-sandbox turned it off")

// Sandbox returns nil if commands can be confined, or else why not.
func (p *Project) Sandbox() error {
	if p.NoSandbox {
		return errNoSandbox
	}
	return shell.Sandbox()
}

// Seal returns nil if commands are rehearsed, or else why not. It may start a process to find out.
func (p *Project) Seal() error {
	sh := p.newShell(nil)
	defer sh.Close()
	return p.sealOf(sh)
}

// Seal is [Project.Seal], found out only once.
func (a *App) Seal() error { return a.sealOf(a.shell) }

func (p *Project) sealOf(sh *shell.Shell) error {
	if err := p.rehearsalOff(); err != nil {
		return err
	}
	return sh.Seal()
}

func (p *Project) rehearsalOff() error {
	switch {
	case p.NoSandbox:
		return errNoSandbox
	case !p.Settings.Tools.Rehearse:
		return errors.New("tools.rehearse = false turned it off")
	}
	return nil
}

// private are rein's own folders.
func (p *Project) private() []string {
	return []string{p.Settings.ConfigDir, filepath.Dir(p.Settings.StateDir)}
}

// newShell returns a shell whose sealed commands see what the gate lets them. Without a gate it can only try the seal.
func (p *Project) newShell(gate *approval.Gate) *shell.Shell {
	seal := shell.SealOptions{Dir: filepath.Join(p.Settings.StateDir, "seal"), Private: p.private()}
	if gate != nil {
		seal.Opened = gate.Opened
		seal.Hidden = gate.Closed
	}
	return shell.New(shell.Options{
		Dir: p.Workspace.Root, Env: p.Settings.Environment(), Codec: p.Settings.Tools.Codec, Secrets: p.Secrets(), Seal: seal,
	})
}

// NewGate returns a gate with the settings' mode and rules.
func (p *Project) NewGate() (*approval.Gate, error) { return p.newGate(p.Checkpoints(), p.Seal) }

// newGate needs the same store that records the steps: only that one learns when the workspace is too large for undo.
func (p *Project) newGate(store *checkpoint.Store, seal func() error) (*approval.Gate, error) {
	mode, err := approval.ParseMode(p.Settings.Approve)
	failures := []error{err}
	parse := func(written []config.Written) (rules []approval.Rule) {
		for _, each := range written {
			rule, err := approval.ParseRule(each.Text, each.Source)
			rules, failures = append(rules, rule), append(failures, err)
		}
		return rules
	}
	rules := p.Settings.Rules
	options := approval.Options{
		Workspace: p.Workspace, Mode: mode, Sandbox: p.Sandbox,
		Allow: parse(rules.Allow), Ask: parse(rules.Ask), Deny: parse(rules.Deny),
		Private: p.private(), Secrets: p.Secrets(), WouldLose: store.WouldLose, Scripts: hooks.Scripts(p.Settings.Hooks, p.Workspace),
	}
	if p.rehearsalOff() == nil {
		options.Seal = seal
	}
	if err := errors.Join(failures...); err != nil {
		return nil, Usage(err)
	}
	return approval.New(options), nil
}
