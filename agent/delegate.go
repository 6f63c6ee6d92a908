package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rein/internal/safetext"
	"rein/tools"
)

const subagentRole = "\n\nYou are a sub-agent with one task. Only your last message goes back, so make it a complete and short report."

// timedOut ends only a sub-agent, so no reader sees it.
const timedOut Reason = "timeout"

// subagent is what sets a delegated loop apart.
type subagent struct {
	task  string
	model *gaugedModel // nil for the main model
	clock *workClock
}

type delegateArguments struct {
	Task string `json:"task"`
}

func (l *loop) delegateTool() tools.Tool {
	const description = "Give a self-contained task to a sub-agent that sees nothing else, and get its report. Several run at once."
	return tools.Define(tools.DelegateTool, description, func(args delegateArguments) (*tools.Action, error) {
		if strings.TrimSpace(args.Task) == "" {
			return nil, errors.New("the task is empty")
		}
		run := func(ctx context.Context, grant tools.Grant) (tools.Result, error) {
			return l.delegate(ctx, grant.Step, args.Task)
		}
		return &tools.Action{Kind: tools.Internal, Title: args.Task, Alters: true, Run: run}, nil
	}).SideBySide()
}

// delegate runs task in a loop of its own, which has neither the plan nor this tool.
func (l *loop) delegate(ctx context.Context, parent int, task string) (tools.Result, error) {
	a, limits := l.agent, l.agent.options.Subagent
	if err := a.delegating.Acquire(ctx, 1); err != nil {
		return tools.Result{}, err
	}
	defer a.delegating.Release(1)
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
	if l.readOnly() {
		task += "\n\n" + notePrefix + "Nothing can be changed for now, so investigate and report what you find."
	}
	child.tellSituation(ctx)
	child.thread.apply(Event{Kind: Prompted, Text: task})

	end := child.run(timed)
	switch {
	case end.reason == Completed:
		return tools.Result{Text: child.thread.entries[len(child.thread.entries)-1].message.Text, Summary: "reported"}, nil
	case end.reason == StepLimit:
		end.text = fmt.Sprintf("It reached its limit of %d steps.", limits.MaxSteps)
	case end.reason == Interrupted && ctx.Err() == nil:
		end = ending{timedOut, fmt.Sprintf("It ran out of its %s.", limits.Timeout)}
	}
	text := "The sub-agent did not finish. " + end.text + "\nWhat it had:\n" + safetext.Tail(child.thread.progress(), tools.MaxResult/3)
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
