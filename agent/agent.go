package agent

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"rein/agent/hooks"
	"rein/agent/knowledge"
	"rein/approval"
	"rein/internal/checkpoint"
	"rein/internal/secret"
	"rein/internal/textfile"
	"rein/tools"
	"rein/tools/lsp"
)

// Options is all that an agent works with.
type Options struct {
	Model  Model
	System string
	// Instructions is the part of System that comes from the user and the project.
	Instructions string
	// Situation and Nested, if set, are what the model is told as the work goes on.
	Situation *knowledge.Situation
	Nested    *knowledge.Nested
	Folder    string // the workspace
	// Tools builds the tools of one loop; each loop remembers for itself which files it has read.
	Tools func() []tools.Tool
	// LateTools, if set, is asked before each turn for tools that come and go.
	LateTools func(context.Context) []tools.Tool
	// ServerNotes, if set, says what goes with those tools. The first line of a note follows "MCP server" and names it.
	ServerNotes func() []string
	Disabled    []string // names of tools to leave out

	Gate          *approval.Gate
	Sealer        Sealer         // nil if commands are not rehearsed
	Codec         textfile.Codec // reads the files that a rehearsal changed
	Unsaved       tools.Unsaved  // keeps rein from writing underneath an editor
	Hooks         hooks.Runner
	SaveRules     func([]string) error
	Checkpoints   *checkpoint.Store
	Conversations string // the folder of saved conversations
	Secrets       *secret.Keeper

	LanguageServers *lsp.Servers // may be nil

	MaxSteps int
	Subagent Subagent
	// Unattended means that nobody can be asked, so whatever would ask is refused.
	Unattended bool
}

// Subagent is how delegated work runs.
type Subagent struct {
	Model       Model // nil for the main model
	MaxSteps    int
	MaxParallel int
	Timeout     time.Duration
}

// ErrBusy refuses what cannot happen in the middle of a turn.
var ErrBusy = errors.New("rein is still working: wait for the turn to end, or interrupt it")

// Agent holds one conversation at a time. Its methods are safe for concurrent use.
type Agent struct {
	options Options
	outbox  *outbox
	life    context.Context // ends with Close
	end     context.CancelFunc
	working sync.WaitGroup

	subModel *gaugedModel // nil when sub-agents use the main model

	sealTold atomic.Bool // once the prompt has its line on the seal it keeps it, and so stays cached

	acceptsEdits atomic.Bool // for the rest of this turn

	// These queue the loops that run side by side.
	reviewing, writing, delegating *semaphore.Weighted

	// switching is held while a conversation is opened or files are restored. A turn, plan mode and Close wait for it.
	switching sync.Mutex

	mu           sync.Mutex
	conversation *conversation
	model        *gaugedModel
	queue        []Prompt
	interrupt    context.CancelFunc // set while a turn runs
}

// New returns an agent. [Agent.Open] gives it its first conversation.
func New(options Options) *Agent {
	a := &Agent{
		options:    options,
		outbox:     newOutbox(),
		reviewing:  semaphore.NewWeighted(1),
		writing:    semaphore.NewWeighted(1),
		delegating: semaphore.NewWeighted(int64(options.Subagent.MaxParallel)),
		model:      newModel(options.Model),
	}
	if options.Subagent.Model != nil {
		a.subModel = newModel(options.Subagent.Model)
	}
	a.life, a.end = context.WithCancel(context.Background())
	return a
}

// Events delivers all that happens, in batches. A slow reader never holds the agent up.
func (a *Agent) Events() <-chan []Event { return a.outbox.batches }

// SetPlanning switches plan mode, in the middle of a turn too.
func (a *Agent) SetPlanning(on bool) {
	a.switching.Lock()
	defer a.switching.Unlock()
	a.current().board.SetPlanning(on)
}

// Planning reports whether plan mode is on.
func (a *Agent) Planning() bool { return a.current().board.State().Planning }

// SetModel makes client answer from the next step on, with the history intact.
func (a *Agent) SetModel(client Model) {
	a.mu.Lock()
	a.model.markReplaced()
	a.model = newModel(client)
	a.mu.Unlock()
	a.measureWindow()
}

// Notify shows text to the user without saving it in the conversation.
func (a *Agent) Notify(text string, warning bool) {
	a.outbox.put(Event{Kind: Noticed, Text: a.options.Secrets.Mask(text), Warning: warning})
}

// Close interrupts the turn, lets a restore finish, saves the conversation and ends the events.
func (a *Agent) Close() error {
	a.mu.Lock()
	a.end()
	a.mu.Unlock()
	a.working.Wait()
	a.switching.Lock()
	defer a.switching.Unlock()
	defer a.outbox.close()
	return a.current().close()
}

func (a *Agent) current() *conversation {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.conversation
}

func (a *Agent) mainModel() *gaugedModel {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.model
}

// Compact summarises the conversation so far, to free the context.
func (a *Agent) Compact() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.interrupt != nil {
		a.outbox.put(Event{Kind: Noticed, Text: ErrBusy.Error(), Warning: true})
		return
	}
	a.start(func(ctx context.Context, l *loop) ending { return endedBy(ctx, l.compact(ctx)) })
}
