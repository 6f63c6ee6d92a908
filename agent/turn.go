package agent

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"rein/internal/checkpoint"
	"rein/tools"
)

// turn is what the main agent and its sub-agents share between a prompt and its answer.
type turn struct {
	number    int // of its first step
	lateTools []tools.Tool

	// With nobody there to ask: something was refused, or a plan was proposed, which ends the turn.
	refused, proposed atomic.Bool

	mu      sync.Mutex
	changes []checkpoint.Change
}

// startTurn returns the main agent's loop for a new turn.
func (c *conversation) startTurn() *loop {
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
	l.show(Event{Kind: Started})
	options.Checkpoints.StartScan()
	return l
}

func (t *turn) changed(changes []checkpoint.Change) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.changes = append(t.changes, changes...)
}

func (t *turn) finish(end ending) Event {
	if end.reason == Completed && t.refused.Load() {
		end = ending{Unapproved, "Some actions needed approval, and nobody was there to give it."}
	}
	return Event{Kind: Finished, Reason: end.reason, Text: end.text, Changes: checkpoint.Net(t.changes)}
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

// guarded turns a panic in do into an error, so that it costs one step or turn and not the program.
func guarded(do func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a fault in rein itself: %v\n%s", cause, debug.Stack())
		}
	}()
	return do()
}
