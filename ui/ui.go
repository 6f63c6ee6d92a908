// Package ui is the screen: a Bubble Tea program that draws the agent's events and hands it the user's answers.
// Update does no file or network work; whatever can block runs in a command.
package ui

import (
	"context"
	"errors"
	"os/signal"
	"syscall"

	tea "charm.land/bubbletea/v2"

	"rein/agent"
	"rein/approval"
	"rein/internal/checkpoint"
	"rein/ui/composer"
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
	Changes() ([]checkpoint.Change, error)
}

// Host is the rest of the program. Only Mode, SetMode and Providers are called from Update.
type Host interface {
	Mode() approval.Mode
	SetMode(approval.Mode)
	Providers() []string
	// Models and UseModel take an empty provider for the current one.
	Models(ctx context.Context, provider string) ([]string, error)
	UseModel(provider, model string) error

	Branch() string
	Files(context.Context) ([]string, error)
	// Stat reports whether a path that the user typed exists, and whether it is a folder.
	Stat(path string) (exists, folder bool)

	Conversations() ([]Conversation, error)
	// Export writes a conversation as Markdown and returns where. An empty path picks one.
	Export(id, path string) (string, error)

	Servers() []Server
	Reconnect(ctx context.Context, server string) error
	Jobs() []Job
	JobsChanged() <-chan struct{}
}

// Conversation is a saved conversation.
type Conversation struct{ ID, Title, When string }

// Server is an MCP server.
type Server struct {
	Name, State, Problem string
	Tools                []string
}

// Job is a background command.
type Job struct {
	ID      int
	Command string
	Running bool
}

// Skill is a skill that /name calls.
type Skill struct{ Name, Description string }

// Options say what the screen shows and drives.
type Options struct {
	// Agent and Host are nil for a replay, which shows Past.
	Agent Agent
	Host  Host
	Past  []agent.Event
	// Content returns the text of a file's version, for diffs.
	Content func(checkpoint.Version) (string, error)

	Folder, Model string
	Label         string // marks a screen that is not the usual one, such as the demo
	NoSandbox     bool
	Instructions  []string // the instruction files that were loaded
	Skills        []Skill
	InitPrompt    string // what /init sends
	History       composer.HistoryFile

	Prompt     string // sent at start
	Suggestion string // offered as the first prompt
}

// Run shows the screen until the user quits. It returns the id of the conversation that was open,
// unless nothing was said in it.
func Run(ctx context.Context, options Options) (conversation string, err error) {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP)
	defer stop()
	screen := newModel(ctx, options)
	program := tea.NewProgram(screen, tea.WithFPS(120))
	defer context.AfterFunc(ctx, func() { program.Send(tea.Quit()) })()
	if _, err = program.Run(); errors.Is(err, tea.ErrInterrupted) {
		err = context.Canceled
	}
	if screen.line.Begun {
		conversation = screen.line.ID
	}
	return conversation, err
}
