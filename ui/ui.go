// Package ui is the screen: a Bubble Tea program that draws the agent's events and hands it the user's answers.
// Update does no file or network work; whatever can block runs in a command (env.inOrder).
//
// A pane owns its state, keys and drawing, behind the interface in pane.go. The panes are the chat, the steps, the
// composer, and what the agent waits for (waiting.go): a review (review_*.go) or a question (question_pane.go).
// Dialogs, such as picker and pager, open over them on a stack (focus.go).
// All share an env (env.go), and so do the slash commands (commands.go).
//
// The root model only routes. Events come in through listen.go and are folded into a timeline (model.go). A key passes
// the guard against accidental approval (guard.go) and goes to the pane that has the keyboard (keyboard.go).
// Every Update ends by giving each pane its room (frame.go).
package ui

import (
	"context"
	"errors"

	tea "charm.land/bubbletea/v2"

	"rein/agent"
	"rein/agent/history"
	"rein/agent/knowledge"
	"rein/approval"
	"rein/internal/change"
	"rein/internal/crash"
	"rein/internal/shell"
	"rein/tools/lsp"
	"rein/tools/mcp"
	"rein/ui/layout"
	"rein/ui/prompts"
	"rein/ui/review"
)

// Agent is the part of [agent.Agent] that the screen drives.
type Agent interface {
	Events() <-chan []agent.Event
	Send(agent.Prompt)
	Retract() (agent.Prompt, bool)
	Interrupt() []agent.Prompt
	SetPlanning(bool)
	Compact()
	Open(id string) error
	Undo() (*agent.Restore, error)
	Redo() (*agent.Restore, error)
	Rewind(step int) (*agent.Restore, error)
	TakeBack(steps []int, changes []change.Change, paths ...string) (*agent.TakeBack, error)
	Messages() ([]agent.Event, error)
	RewindMessage(number int) (*agent.Restore, error)
	Aside(ctx context.Context, question string, show func(answer string)) (string, error)
	Changes() ([]change.Change, error)

	AcceptsEdits() bool
	Conversation() (id, path string)
	Title() string
	Rename(title string) error
	Spending() []agent.Spending
	ContextUse(context.Context) agent.ContextUse
}

// Host is the rest of the program. Only Mode, SetMode, Providers, Reasoning, MCP and ServerCommands are called from Update.
type Host interface {
	Mode() approval.Mode
	SetMode(approval.Mode)
	Rules() []approval.Rule
	RemoveRule(approval.Rule) error
	Address() string
	Providers() []string
	// Models and UseModel take an empty provider for the current one.
	Models(ctx context.Context, provider string) ([]string, error)
	UseModel(provider, model string) error
	Reasoning() string
	UseReasoning(effort string) error
	// Review returns the prompt that reviews a branch or, with no name, the uncommitted changes.
	Review(ctx context.Context, branch string) (agent.Prompt, error)

	Branch() string
	// Files visits the paths that are not ignored, until visit returns false.
	Files(ctx context.Context, visit func(path string) bool) error
	// Compose makes a message into what is sent: it expands a skill or a command, and attaches what mentions names.
	Compose(ctx context.Context, prompt agent.Prompt, mentions string) (agent.Prompt, error)
	IsImage(path string) bool

	Conversations() ([]history.Entry, error)
	// Export writes the open conversation as Markdown and returns where. An empty path picks one.
	Export(path string) (string, error)

	SignIn(ctx context.Context, server string, show func(page string)) error
	SignOut(server string) error
	MCP() *mcp.Servers
	ServerCommands() knowledge.Commands
	LanguageServers() []lsp.Status
	TurnLanguageServer(name string, on bool) error
	Jobs() []shell.JobInfo
	JobsChanged() <-chan struct{}
}

// Protection says why commands cannot be rehearsed in a seal, and why they cannot be confined. Each is nil if they can.
type Protection struct{ Seal, Sandbox error }

// Options say what the screen shows and drives.
type Options struct {
	// Agent and Host are nil for a replay, which shows Past.
	Agent Agent
	Host  Host
	Past  []agent.Event
	// Content returns the text of a file's version, for diffs.
	Content review.Content

	Folder, Model string
	Label         string // marks a screen that is not the usual one, such as the demo
	// Protection may start a process, so it is asked in the background. It is nil for a replay.
	Protection   func() Protection
	Instructions []string // the instruction files that were loaded
	Skills       []knowledge.Skill
	Commands     knowledge.Commands

	History        prompts.File
	EarlierPrompts []string // what History holds, oldest first

	Prompt     string // sent at start
	Suggestion string // offered as the first prompt
	// Choose, if set, starts the screen with the list of conversations, and opens the chosen one. Prompt then waits in the composer.
	Choose func(id string) error
}

func (o *Options) replay() bool { return o.Agent == nil }

// Run shows the screen until the user quits or ctx ends.
func Run(ctx context.Context, options Options) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	root := newModel(ctx, options)
	defer root.drops.discard()
	program := tea.NewProgram(layout.Traced{Model: root}, tea.WithFPS(120))
	defer crash.Before(func() { _ = program.ReleaseTerminal() })() // Bubble Tea guards only its own goroutines
	defer context.AfterFunc(ctx, func() { program.Send(tea.Quit()) })()
	_, err := program.Run()
	if errors.Is(err, tea.ErrInterrupted) || err == nil && ctx.Err() != nil {
		return context.Canceled
	}
	return err
}
