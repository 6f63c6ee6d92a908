package agent

import (
	"context"
	"sync"
	"sync/atomic"

	"rein/approval"
	"rein/internal/change"
	"rein/internal/checkpoint"
	"rein/internal/crash"
	"rein/tools"
)

// turn is what the main agent and its sub-agents share between a prompt and its answer.
type turn struct {
	number    int // of its first step
	lateTools []tools.Tool
	readOnly  bool

	// With nobody there to ask: something was refused, or a plan was proposed, which ends the turn.
	refused, proposed atomic.Bool

	// What hooks did: ended the turn, blocked a message, sent the model back to work.
	halted   atomic.Pointer[ending]
	blocked  bool
	sentBack int

	mu      sync.Mutex
	changes []change.Change
	jobs    []*checkpoint.Job
}

// startTurn returns the main agent's loop for a new turn.
func (c *conversation) startTurn() *loop {
	l := c.mainLoop()
	l.show(Event{Kind: Started})
	c.agent.options.Checkpoints.StartScan()
	return l
}

func (c *conversation) mainLoop() *loop {
	options := c.agent.options
	l := &loop{
		agent:        c.agent,
		conversation: c,
		turn:         &turn{number: int(c.lastStep.Load()) + 1},
		thread:       c.thread,
		system:       options.System,
		maxSteps:     options.MaxSteps,
	}
	l.tools = l.tools.With(c.tools, options.Disabled).With([]tools.Tool{l.delegateTool()}, options.Disabled)
	l.tools = l.tools.OfferedTo(l.model().client.Options().Model)
	return l
}

// restriction says why the model must change nothing, if so.
func (l *loop) restriction() approval.Restriction {
	switch {
	case l.turn.readOnly:
		return approval.InReview
	case l.conversation.board.State().Planning:
		return approval.InPlanMode
	}
	return approval.Unrestricted
}

func (l *loop) readOnly() bool { return l.restriction() != approval.Unrestricted }

// changed leaves out build output and git's folder, which a take-back names although the landing did not.
func (t *turn) changed(changes []change.Change) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.changes = append(t.changes, change.Ordinary(changes)...)
}

func (t *turn) finish(end ending) Event {
	if end.reason == Completed && t.refused.Load() {
		end = ending{Unapproved, "Some actions needed approval, and nobody was there to give it."}
	}
	return Event{Kind: Finished, Reason: end.reason, Text: end.text, Changes: change.Net(t.changes)}
}

// ending is why a loop stopped.
type ending struct {
	reason Reason
	text   string
}

func endedBy(ctx context.Context, err error) ending {
	switch {
	case err == nil:
		return ending{reason: Completed}
	case ctx.Err() != nil:
		return ending{Interrupted, "Interrupted."}
	default:
		return ending{Errored, err.Error()}
	}
}

// start runs work as a turn, and then whatever is still queued. It needs a.mu.
func (a *Agent) start(work func(context.Context, *loop) ending) {
	if a.life.Err() != nil {
		return
	}
	ctx, cancel := context.WithCancel(a.life)
	a.interrupt = cancel
	a.working.Go(func() {
		defer crash.Guard()
		defer cancel()
		a.switching.Lock()
		c := a.current()
		a.switching.Unlock()

		l := c.startTurn()
		c.takeBacks.during(l.turn)
		var end ending
		if err := crash.AsError(func() error { end = work(ctx, l); return nil }); err != nil {
			end = ending{Errored, err.Error()}
		}
		l.leaveJobs()
		c.takeBacks.during(nil)
		l.takeBackWaiting()
		if sealer := a.options.Sealer; sealer != nil {
			sealer.RestSeal()
		}

		a.mu.Lock()
		defer a.mu.Unlock()
		a.acceptsEdits.Store(false)
		l.emit(l.turn.finish(end))
		a.interrupt = nil
		if prompts := a.takeForTurn(); len(prompts) > 0 {
			a.start(func(ctx context.Context, l *loop) ending { return l.converse(ctx, prompts) })
		} else {
			l.notifyIdle(end)
		}
	})
}

// whileIdle does something that a turn must not overlap.
func (a *Agent) whileIdle(do func() error) error {
	a.switching.Lock()
	defer a.switching.Unlock()
	a.mu.Lock()
	busy := a.interrupt != nil
	a.mu.Unlock()
	if busy {
		return ErrBusy
	}
	if err := a.life.Err(); err != nil {
		return err
	}
	return do()
}
