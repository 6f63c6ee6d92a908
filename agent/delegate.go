package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"rein/internal/llm"
	"rein/tools"
)

const subagentRole = "\n\nYou are a sub-agent with one task. Only your last message goes back, so make it a complete and short report."

// subagent is what sets a delegated loop apart.
type subagent struct {
	task  string
	model *model // nil for the main model
	clock *workClock
}

type delegateArguments struct {
	Task string `json:"task"`
}

func (l *loop) delegateTool() tools.Tool {
	const description = "Give a self-contained task to a sub-agent that sees nothing else, and get its report. Several run at once."
	return tools.Define("delegate", description, func(args delegateArguments) (*tools.Action, error) {
		if strings.TrimSpace(args.Task) == "" {
			return nil, errors.New("the task is empty")
		}
		run := func(ctx context.Context, grant tools.Grant) (tools.Result, error) {
			return l.delegate(ctx, grant.Step, args.Task)
		}
		return &tools.Action{Kind: tools.Internal, Title: args.Task, Run: run}, nil
	}).SideBySide()
}

// delegate runs task in a loop of its own, which has neither the plan nor this tool.
func (l *loop) delegate(ctx context.Context, parent int, task string) (tools.Result, error) {
	a, limits := l.agent, l.agent.options.Subagent
	if err := a.delegating.acquire(ctx); err != nil {
		return tools.Result{}, err
	}
	defer a.delegating.release()
	timed, stop := context.WithCancel(ctx)
	defer stop()
	clock := startClock(limits.Timeout, stop)
	defer clock.timer.Stop()

	child := *l
	child.thread = newThread()
	child.thread.parent = parent
	child.system += subagentRole
	child.maxSteps = limits.MaxSteps
	child.tools = tools.Registry(nil).With(slices.Concat(a.options.Tools(), l.turn.lateTools), a.options.Disabled)
	child.sub = &subagent{task: task, model: a.subModel, clock: clock}
	if l.conversation.board.State().Planning {
		task += "\n\n" + notePrefix + "Plan mode is on: only read, and report what you find."
	}
	child.thread.apply(Event{Kind: Prompted, Text: task})

	end := child.run(timed)
	switch {
	case end.reason == Completed:
		return tools.Result{Text: child.thread.entries[len(child.thread.entries)-1].message.Text, Summary: "reported"}, nil
	case end.reason == StepLimit:
		end.text = fmt.Sprintf("It reached its limit of %d steps.", limits.MaxSteps)
	case end.reason == Interrupted && ctx.Err() == nil:
		end = ending{"timeout", fmt.Sprintf("It ran out of its %s.", limits.Timeout)}
	}
	text := "The sub-agent did not finish. " + end.text + "\nWhat it had:\n" + tail(child.thread.progress(), tools.MaxResult/3)
	return tools.Result{Text: text, Summary: strings.ReplaceAll(string(end.reason), "_", " "), Failed: true}, nil
}

// progress is a short account of an unfinished thread.
func (t *thread) progress() string {
	entries := slices.DeleteFunc(slices.Clone(t.entries), func(e entry) bool { return e.prompt })
	if len(entries) == 0 {
		return "nothing"
	}
	return account(entries, 400)
}

// account writes entries as plain text, with replies, calls and results cut to size bytes each.
func account(entries []entry, size int) string {
	var text strings.Builder
	for _, e := range entries {
		said := e.message.Text
		if e.step > 0 {
			said = clip(said, size)
		}
		if said != "" {
			fmt.Fprintf(&text, "%s: %s\n", e.message.Role, said)
		}
		for _, call := range e.message.Calls {
			fmt.Fprintf(&text, "%s calls %s %s\n", llm.Assistant, call.Name, clip(call.Args, size))
		}
	}
	return text.String()
}

// workClock times a sub-agent, but stands still while it waits for the user.
type workClock struct {
	mu      sync.Mutex
	timer   *time.Timer
	left    time.Duration
	since   time.Time
	waiting int
}

func startClock(limit time.Duration, expired func()) *workClock {
	return &workClock{timer: time.AfterFunc(limit, expired), left: limit, since: time.Now()}
}

func (c *workClock) pause() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.waiting++; c.waiting == 1 {
		c.timer.Stop()
		c.left -= time.Since(c.since)
	}
}

func (c *workClock) resume() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.waiting--; c.waiting == 0 {
		c.since = time.Now()
		c.timer.Reset(c.left)
	}
}

// wait waits for the user, or for another loop that does.
func (l *loop) wait(until func() error) error {
	if l.sub != nil {
		l.sub.clock.pause()
		defer l.sub.clock.resume()
	}
	return until()
}
