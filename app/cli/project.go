package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"rein/approval"
	"rein/internal/checkpoint"
	"rein/internal/config"
	"rein/internal/safetext"
	"rein/internal/shell"
	"rein/tools"
)

// project is a workspace and its settings.
type project struct {
	workspace tools.Workspace
	settings  *config.Settings
	flags     *flags
}

func openProject(f *flags) (*project, error) {
	return open(f, func(root string) (*config.Settings, error) { return config.Load(root, f.Flags) })
}

// openRecords opens a project only to read or undo what was done, which no broken setting may prevent.
func openRecords(f *flags) (*project, error) {
	return open(f, config.Salvage)
}

func open(f *flags, load func(root string) (*config.Settings, error)) (*project, error) {
	workspace, err := tools.OpenWorkspace(f.dir)
	if err != nil {
		return nil, usageError(err)
	}
	settings, err := load(workspace.Root)
	if err != nil {
		return nil, usageError(err)
	}
	return &project{workspace: workspace, settings: settings, flags: f}, nil
}

// projectCommand is the work of a command that needs the project.
type projectCommand func(ctx context.Context, p *project, args []string) error

// with opens the project for a command, and runs it.
func (f *flags) with(open func(*flags) (*project, error), run projectCommand) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		p, err := open(f)
		if err != nil {
			return err
		}
		return run(command.Context(), p, args)
	}
}

// conversations is the folder of the workspace's saved conversations.
func (p *project) conversations() string { return filepath.Join(p.settings.StateDir, "conversations") }

func (p *project) checkpoints() *checkpoint.Store {
	return checkpoint.Open(p.settings.StateDir, p.workspace.Root)
}

// sandbox returns nil if commands can be confined, or else why not.
func (p *project) sandbox() error {
	if p.flags.noSandbox {
		return errors.New("--no-sandbox turned it off")
	}
	return shell.Sandbox()
}

func (p *project) gate() (*approval.Gate, error) {
	mode, err := approval.ParseMode(p.settings.Approve)
	failures := []error{err}
	parse := func(written []config.Written) (rules []approval.Rule) {
		for _, each := range written {
			rule, err := approval.ParseRule(each.Text, each.Source)
			rules, failures = append(rules, rule), append(failures, err)
		}
		return rules
	}
	rules := p.settings.Rules
	options := approval.Options{
		Workspace: p.workspace, Mode: mode, Sandbox: p.sandbox() == nil,
		Allow: parse(rules.Allow), Ask: parse(rules.Ask), Deny: parse(rules.Deny),
		Private: []string{p.settings.ConfigDir, filepath.Dir(p.settings.StateDir)},
	}
	if err := errors.Join(failures...); err != nil {
		return nil, usageError(err)
	}
	return approval.New(options), nil
}

// untrusted says what of the workspace's own settings was left out, if anything.
func (p *project) untrusted() string {
	if len(p.settings.LeftOut) == 0 {
		return ""
	}
	return "Left out until you run `rein trust`:\n" + strings.Join(p.settings.LeftOut, "\n")
}

// warnOfSettings prints the faults in the settings that did not stop rein.
func (p *project) warnOfSettings() {
	for _, notice := range p.settings.Notices {
		warn(notice)
	}
}

// warn prints a notice, if there is one, where there is no screen.
func warn(notice string) {
	if notice != "" {
		fmt.Fprintln(os.Stderr, "rein:", safetext.Clean(notice))
	}
}

func (p *project) backups() string { return filepath.Join(p.settings.StateDir, "backups") }
