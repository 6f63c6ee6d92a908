package cli

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"time"

	"rein/agent"
	"rein/agent/history"
	"rein/agent/knowledge"
	"rein/approval"
	"rein/internal/checkpoint"
	"rein/internal/shell"
	"rein/internal/textfile"
	"rein/tools"
	"rein/tools/mcp"
)

const defaultMaxSteps = 100

// app is a project with an agent at work in it.
type app struct {
	*project
	agent     *agent.Agent
	gate      *approval.Gate
	shell     *shell.Shell
	store     *checkpoint.Store
	servers   *mcp.Servers
	knowledge knowledge.Knowledge
}

// start wires everything to an agent that talks to model, and opens the conversation that the flags ask for.
func (p *project) start(ctx context.Context, model agent.Model) (*app, error) {
	a := &app{project: p}
	var err error
	if a.gate, err = p.gate(); err != nil {
		return nil, err
	}
	situation := &knowledge.Situation{Workspace: p.workspace, Hidden: a.gate.Hidden, Now: time.Now, Wait: knowledge.StatusWait}
	if p.flags.print { // the first request follows at once
		situation.Prepare()
	}
	disabled, err := p.disabledTools()
	if err != nil {
		return nil, err
	}
	subagent, err := p.subagent()
	if err != nil {
		return nil, err
	}
	conversation, err := p.conversationToOpen()
	if err != nil {
		return nil, err
	}

	root, codec := p.workspace.Root, p.settings.Tools.Codec
	a.shell = shell.New(shell.Options{Dir: root, Env: p.settings.Environment(), Codec: codec})
	a.store = p.checkpoints()
	a.knowledge = knowledge.Load(knowledge.Options{Workspace: p.workspace, ConfigDir: p.settings.ConfigDir, Hidden: a.gate.Hidden, Codec: codec})
	a.agent = agent.New(agent.Options{
		Model:  model,
		Folder: root,
		System: agent.SystemPrompt(runtime.GOOS, shell.Name, root) + p.settings.Mask(a.knowledge.Prompt),

		Situation: situation, Nested: a.knowledge.Nested,

		Tools:     a.tools,
		LateTools: func(ctx context.Context) []tools.Tool { return a.servers.Tools(ctx) },
		Disabled:  disabled,

		Gate: a.gate, SaveRules: p.settings.SaveRules, Checkpoints: a.store, Conversations: p.conversations(), Mask: p.settings.Mask,
		MaxSteps: p.flags.maxSteps, Subagent: subagent, Unattended: p.flags.print,
	})
	if err := a.agent.Open(conversation); err != nil {
		return nil, err
	}
	if p.flags.plan || p.flags.planGiven {
		a.agent.SetPlanning(p.flags.plan)
	}

	a.servers = p.startServers(ctx, a.warn)
	for _, text := range slices.Concat(textfile.Recover(a.backups()), p.settings.Notices, a.knowledge.Notices) {
		a.warn(text)
	}
	a.warn(p.untrusted())
	if err := a.shell.Check(); err != nil {
		a.warn(err.Error())
	}
	return a, nil
}

// warn shows a notice, if there is one, among the agent's events.
func (a *app) warn(notice string) {
	if notice != "" {
		a.agent.Notify(notice, true)
	}
}

// conversationToOpen returns the id that --continue or --resume names, or "" for a new conversation.
func (p *project) conversationToOpen() (string, error) {
	if p.flags.resume != "" {
		path, err := history.Find(p.conversations(), p.flags.resume)
		return history.ID(path), usageError(err)
	}
	if !p.flags.continued {
		return "", nil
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
