package cli

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/approval"
	"rein/internal/checkpoint"
	"rein/internal/config"
	"rein/internal/shell"
	"rein/tools"
)

// shortestKey keeps a placeholder such as "none" from being masked wherever the word appears.
const shortestKey = 8

// project is a workspace and its settings.
type project struct {
	workspace tools.Workspace
	settings  *config.Settings
	flags     *flags
}

func openProject(f *flags) (*project, error) {
	workspace, err := tools.OpenWorkspace(f.dir)
	if err != nil {
		return nil, usageError(err)
	}
	settings, err := config.Load(workspace.Root, f.Flags)
	if err != nil {
		return nil, usageError(err)
	}
	return &project{workspace: workspace, settings: settings, flags: f}, nil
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
	parse := func(written []config.Rule) (rules []approval.Rule) {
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

// mask hides every model key in text.
func (p *project) mask(text string) string {
	for _, key := range p.settings.Secrets {
		if len(key) >= shortestKey {
			text = strings.ReplaceAll(text, key, tools.MaskedKey)
		}
	}
	return text
}

// environment is what commands and servers inherit: rein's own, without the model keys.
func (p *project) environment() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		return slices.Contains(p.settings.KeyVars, name) || len(value) >= shortestKey && slices.Contains(p.settings.Secrets, value)
	})
}

// untrusted says what of the workspace's own settings was left out, if anything.
func (p *project) untrusted() string {
	if len(p.settings.Untrusted) == 0 {
		return ""
	}
	return "Left out until you run `rein trust`:\n" + strings.Join(p.settings.Untrusted, "\n")
}
