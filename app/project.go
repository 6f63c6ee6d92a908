package app

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"rein/internal/change"
	"rein/internal/checkpoint"
	"rein/internal/config"
	"rein/internal/secret"
	"rein/tools"
)

// UsageError is a fault in the settings or in what was asked for, which the user must mend.
type UsageError struct{ error }

func (e UsageError) Unwrap() error { return e.error }

// Usage marks an error, if there is one, as a [UsageError].
func Usage(cause error) error {
	if cause == nil {
		return nil
	}
	return UsageError{cause}
}

// Options say which workspace to open, and what overrides its settings.
type Options struct {
	config.Flags
	Dir       string
	NoSandbox bool
}

// Project is a workspace and its settings.
type Project struct {
	Workspace tools.Workspace
	Settings  *config.Settings
	NoSandbox bool

	secrets     *secret.Keeper
	makeSecrets sync.Once
}

// Open reads a workspace's settings. It starts nothing.
func Open(options Options) (*Project, error) {
	return open(options, func(root string) (*config.Settings, error) { return config.Load(root, options.Flags) })
}

// OpenRecords opens a project only to read or undo what was done, which no broken setting may prevent.
func OpenRecords(options Options) (*Project, error) { return open(options, config.Salvage) }

func open(options Options, load func(root string) (*config.Settings, error)) (*Project, error) {
	workspace, err := tools.OpenWorkspace(options.Dir)
	if err != nil {
		return nil, Usage(err)
	}
	settings, err := load(workspace.Root)
	if err != nil {
		return nil, Usage(err)
	}
	return &Project{Workspace: workspace, Settings: settings, NoSandbox: options.NoSandbox}, nil
}

// Check returns all that is wrong with the settings that the agent needs.
func (p *Project) Check() error {
	_, rules := p.NewGate()
	_, subagent := p.subagent()
	_, disabled := p.disabledTools()
	return errors.Join(rules, subagent, disabled, p.checkLanguageServers())
}

// ConversationsDir is the folder of the workspace's saved conversations.
func (p *Project) ConversationsDir() string {
	return filepath.Join(p.Settings.StateDir, "conversations")
}

// Secrets returns the one keeper that masks for this project.
func (p *Project) Secrets() *secret.Keeper {
	p.makeSecrets.Do(func() {
		p.secrets = secret.NewKeeper(secret.Options{
			Workspace: p.Workspace.Root, Home: p.Workspace.Home, Environment: os.Environ(),
			Keys: p.Settings.Secrets(), KeyFile: string(p.Tokens()), StateDir: p.Settings.StateDir,
		})
	})
	return p.secrets
}

// Checkpoints opens the undo data.
func (p *Project) Checkpoints() *checkpoint.Store {
	return checkpoint.Open(p.Settings.StateDir, p.Workspace.Root)
}

// Untrusted says what of the workspace's own settings was left out, if anything.
func (p *Project) Untrusted() string {
	if len(p.Settings.LeftOut) == 0 {
		return ""
	}
	return "Left out until you run `rein trust`:\n" + strings.Join(p.Settings.LeftOut, "\n")
}

// Content reads versions of files from the undo data, as text with the secrets masked.
func (p *Project) Content(store *checkpoint.Store) func(string, change.Version) (string, error) {
	return func(path string, version change.Version) (string, error) {
		data, err := store.Content(version)
		if err != nil {
			return "", err
		}
		doc, err := p.Settings.Tools.Codec.DecodeFile(path, data)
		if err != nil {
			return "", errors.New("binary")
		}
		return p.Secrets().MaskFile(path, doc.Text), nil
	}
}
