package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"rein/agent"
	"rein/approval"
	"rein/internal/checkpoint"
	"rein/internal/history"
	"rein/internal/knowledge"
	"rein/internal/llm"
	"rein/internal/mcp"
	"rein/internal/shell"
	"rein/internal/textfile"
	"rein/tools"
)

const defaultMaxSteps = 100

// app is a project with an agent at work in it.
type app struct {
	*project
	agent     *agent.Agent
	model     agent.Model
	gate      *approval.Gate
	shell     *shell.Shell
	store     *checkpoint.Store
	servers   *mcp.Servers
	knowledge knowledge.Knowledge
	codec     textfile.Codec
}

// connect returns a client for a provider's model; "" means the configured one.
func (p *project) connect(provider, model string) (*llm.Client, error) {
	return clientFor(p.settings.Connection(provider, model))
}

func clientFor(options llm.Options, err error) (*llm.Client, error) {
	if err != nil {
		return nil, usageError(err)
	}
	client, err := llm.New(options)
	if err != nil {
		return nil, usageError(err)
	}
	return client, nil
}

// start wires everything to an agent that talks to model, and opens the conversation that the flags ask for.
func (p *project) start(ctx context.Context, model agent.Model) (*app, error) {
	a := &app{project: p, model: model}
	var err error
	if a.gate, err = p.gate(); err != nil {
		return nil, err
	}
	if a.codec, err = textfile.NewCodec(p.settings.Tools.LegacyEncoding); err != nil {
		return nil, usageError(err)
	}
	subagent, err := p.subagent()
	if err != nil {
		return nil, err
	}
	conversation, err := p.conversationToOpen()
	if err != nil {
		return nil, err
	}

	root := p.workspace.Root
	a.shell = shell.New(shell.Options{Dir: root, Env: p.settings.Environment(), Codec: a.codec})
	a.store = p.checkpoints()
	a.knowledge = knowledge.Load(knowledge.Options{Workspace: p.workspace, ConfigDir: p.settings.ConfigDir, Hidden: a.gate.Hidden, Codec: a.codec})
	if err := a.checkDisabled(); err != nil {
		return nil, err
	}
	a.agent = agent.New(agent.Options{
		Model:  model,
		System: agent.SystemPrompt(runtime.GOOS, shell.Name, root) + p.settings.Mask(a.knowledge.Prompt),

		Tools:     a.tools,
		LateTools: func(ctx context.Context) []tools.Tool { return a.servers.Tools(ctx) },
		Disabled:  p.settings.Tools.Disabled,

		Gate: a.gate, SaveRules: p.settings.SaveRules, Checkpoints: a.store, Conversations: p.conversations(), Mask: p.settings.Mask,
		MaxSteps: p.flags.maxSteps, Subagent: subagent, Unattended: p.flags.print,
	})
	if err := a.agent.Open(conversation); err != nil {
		if _, unknown := history.Find(p.conversations(), conversation); unknown != nil && p.flags.resume != "" {
			return nil, usageError(err)
		}
		return nil, err
	}
	if p.flags.plan || p.flags.planGiven {
		a.agent.SetPlanning(p.flags.plan)
	}

	warn := func(text string) { a.agent.Notify(text, true) }
	a.servers = p.startServers(ctx, warn)
	for _, text := range slices.Concat(textfile.Recover(a.backups()), p.settings.Notices, a.knowledge.Notices, []string{p.untrusted()}) {
		if text != "" {
			warn(text)
		}
	}
	if err := a.shell.Check(); err != nil {
		warn(err.Error())
	}
	return a, nil
}

// builtIn is the registry of the tools that are always there. A new tool is one more line here.
func builtIn(files tools.FileOptions, sh *shell.Shell, timeout time.Duration) []tools.Tool {
	all := tools.Files(files)
	all = append(all, tools.Commands(sh, timeout)...)
	all = append(all, tools.FetchURL())
	return all
}

func (a *app) tools() []tools.Tool {
	files := tools.FileOptions{Workspace: a.workspace, Codec: a.codec, Hidden: a.gate.Hidden, Backups: a.backups()}
	return append(builtIn(files, a.shell, a.settings.Tools.Timeout), a.knowledge.Tools()...)
}

// knownTools holds every tool of rein's own, for its name alone.
func knownTools() tools.Registry {
	known := builtIn(tools.FileOptions{}, nil, 0)
	for _, name := range []string{"plan", "delegate", "skill"} { // the agent and the skills bring these
		known = append(known, tools.Tool{Tool: llm.Tool{Name: name}})
	}
	return known
}

// checkDisabled refuses a misspelt name, which would leave its tool on.
func (p *project) checkDisabled() error {
	for _, name := range p.settings.Tools.Disabled {
		if _, err := knownTools().Find(name); err != nil && !strings.HasPrefix(name, "mcp__") {
			return usageError(fmt.Errorf("tools.disabled: %w", err))
		}
	}
	return nil
}

func (p *project) startServers(ctx context.Context, notice func(string)) *mcp.Servers {
	s := p.settings
	return mcp.Start(ctx, s.MCP, mcp.Options{Dir: p.workspace.Root, Env: s.Environment(), Version: currentVersion(), Timeout: s.Tools.Timeout, Notice: notice, Mask: s.Mask})
}

func (p *project) backups() string { return filepath.Join(p.settings.StateDir, "backups") }

func (p *project) subagent() (agent.Subagent, error) {
	set := p.settings.Subagent
	subagent := agent.Subagent{MaxSteps: set.MaxSteps, MaxParallel: set.MaxParallel, Timeout: set.Timeout}
	if set.Provider == "" && set.Model == "" {
		return subagent, nil
	}
	client, err := p.connect(set.Provider, set.Model)
	if err != nil {
		return subagent, usageError(fmt.Errorf("[subagent]: %w", err))
	}
	subagent.Model = client
	return subagent, nil
}

// conversationToOpen returns the id that --continue or --resume names, or "" for a new conversation.
func (p *project) conversationToOpen() (string, error) {
	if !p.flags.continued {
		return p.flags.resume, nil
	}
	saved, err := history.List(p.conversations())
	if err != nil {
		return "", err
	}
	if len(saved) == 0 {
		return "", usageError(errors.New("this workspace has no conversation to continue: leave out --continue to start one"))
	}
	return saved[0].ID, nil
}

// close ends all that the app started.
func (a *app) close() error {
	err := a.agent.Close()
	a.shell.Close()
	a.servers.Close()
	a.store.Close()
	return err
}
