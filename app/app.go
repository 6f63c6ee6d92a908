// Package app opens a workspace: settings in, a running agent out. The screen, -p and the other commands are fronts on it.
//
// [Open] gives a [Project], which is enough to judge a command or to undo. [Project.Start] gives an [App], with an agent at work.
package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"rein/agent"
	"rein/agent/history"
	"rein/agent/hooks"
	"rein/agent/knowledge"
	"rein/approval"
	"rein/internal/checkpoint"
	"rein/internal/shell"
	"rein/internal/statedir"
	"rein/tools"
	"rein/tools/lsp"
	"rein/tools/mcp"
)

// DefaultMaxSteps is how many steps a turn may take.
const DefaultMaxSteps = 100

// Start says how the agent begins. The zero value is a new conversation with the configured model.
type Start struct {
	Recorded   agent.Model // answers in place of the configured model
	Resume     string      // a conversation's id, or the start of one
	Continue   bool        // with the workspace's last conversation
	Planning   *bool       // nil leaves plan mode as the conversation has it
	MaxSteps   int
	Unattended bool // nobody can be asked
	Unsaved    tools.Unsaved
	// OfferServers is for a front with /lsp, through which the user can say yes to a language server.
	OfferServers bool
}

// App is a project with an agent at work in it.
type App struct {
	*Project
	Knowledge knowledge.Knowledge
	Store     *checkpoint.Store
	Agent     *agent.Agent

	gate    *approval.Gate
	shell   *shell.Shell
	servers *mcp.Servers
	unsaved tools.Unsaved
	current atomic.Pointer[connection] // nil with a recorded model

	languageServers *lsp.Servers
}

// Start wires everything to an agent, and opens its conversation.
func (p *Project) Start(ctx context.Context, start Start) (*App, error) {
	situation := &knowledge.Situation{Workspace: p.Workspace, Now: time.Now, Wait: knowledge.StatusWait}
	if start.Unattended { // the first request follows at once, and git is what it waits for
		situation.Prepare()
	}
	p.Secrets().Start()
	a, model := &App{Project: p, unsaved: start.Unsaved}, start.Recorded
	if model == nil {
		client, err := p.Connect("", "")
		if err != nil {
			return nil, err
		}
		a.current.Store(&connection{client: client})
		model = client
	}
	var err error
	a.Store = p.Checkpoints()
	if a.gate, err = p.newGate(a.Store, a.Seal); err != nil {
		return nil, err
	}
	situation.Hidden = a.gate.Hidden
	disabled, err := p.disabledTools()
	if err != nil {
		return nil, err
	}
	if err := p.checkLanguageServers(); err != nil {
		return nil, err
	}
	subagent, err := p.subagent()
	if err != nil {
		return nil, err
	}
	conversation, err := p.conversationToOpen(start)
	if err != nil && p.Settings.Moved != "" {
		return nil, fmt.Errorf("%w\n%s", err, p.Settings.Moved)
	} else if err != nil {
		return nil, err
	}
	_ = statedir.Label(p.Settings.StateDir, p.Workspace.Root) // a state folder that cannot be written is reported when it is needed

	root, codec := p.Workspace.Root, p.Settings.Tools.Codec
	a.shell = p.newShell(a.gate)
	var sealer agent.Sealer
	if p.rehearsalOff() == nil && runtime.GOOS == "linux" {
		sealer = a.shell
	}
	a.Knowledge = knowledge.Load(knowledge.Options{Workspace: p.Workspace, ConfigDir: p.Settings.ConfigDir, Hidden: a.gate.Hidden, Codec: codec})
	instructions := p.Secrets().Mask(a.Knowledge.Prompt)
	a.languageServers = a.newLanguageServers(start.OfferServers)
	a.Agent = agent.New(agent.Options{
		Model:  model,
		Folder: root,
		System: agent.SystemPrompt(runtime.GOOS, shell.Name, root) + instructions,

		Instructions: instructions, Situation: situation, Nested: a.Knowledge.Nested,

		Tools:       a.tools,
		LateTools:   func(ctx context.Context) []tools.Tool { return a.servers.Tools(ctx) },
		ServerNotes: func() []string { return a.servers.Notes() },
		Disabled:    disabled,

		Gate: a.gate, SaveRules: p.Settings.SaveRules, Checkpoints: a.Store, Conversations: p.ConversationsDir(), Secrets: p.Secrets(),
		Hooks:  hooks.Runner{Hooks: p.Settings.Hooks, Shell: a.shell, Folder: root, Secrets: p.Secrets()},
		Sealer: sealer, Codec: codec, Unsaved: start.Unsaved,
		LanguageServers: a.languageServers,
		MaxSteps:        cmp.Or(start.MaxSteps, DefaultMaxSteps), Subagent: subagent, Unattended: start.Unattended,
	})
	if err := a.Agent.Open(conversation); err != nil {
		// In an editor the process goes on, so nothing may be left running. There is no conversation to save.
		_ = a.Agent.Close()
		a.shell.Close()
		return nil, err
	}
	if start.Planning != nil {
		a.Agent.SetPlanning(*start.Planning)
	}

	a.startServers(ctx, disabled)
	a.Warn(p.Settings.Moved)
	for _, text := range slices.Concat(a.Store.Recover(), p.Settings.Notices, a.Knowledge.Notices, hooks.Unmatched(p.Settings.Hooks, knownTools)) {
		a.Warn(text)
	}
	a.Warn(p.Untrusted())
	if err := a.shell.Check(); err != nil {
		a.Warn(err.Error())
	}
	return a, nil
}

// Warn shows a notice, if there is one, among the agent's events.
func (a *App) Warn(notice string) {
	if notice != "" {
		a.Agent.Notify(notice, true)
	}
}

// conversationToOpen returns the id that start names, or "" for a new conversation.
func (p *Project) conversationToOpen(start Start) (string, error) {
	if start.Resume != "" {
		path, err := history.Find(p.ConversationsDir(), start.Resume)
		return history.ID(path), Usage(err)
	}
	if !start.Continue {
		return "", nil
	}
	saved, err := p.Conversations()
	if err != nil {
		return "", err
	}
	if len(saved) == 0 {
		return "", Usage(errors.New("this workspace has no conversation to continue: leave out --continue to start one"))
	}
	return saved[0].ID, nil
}

// Close ends all that the app started.
func (a *App) Close() error {
	err := a.Agent.Close()
	a.shell.Close()
	a.servers.Close()
	a.languageServers.Close()
	a.Store.Close()
	a.Secrets().Close()
	return err
}
