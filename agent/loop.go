package agent

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"rein/internal/llm"
	"rein/plan"
	"rein/tools"
)

// loop is one model at work for one turn: the main agent, or a sub-agent.
type loop struct {
	agent        *Agent
	conversation *conversation
	turn         *turn
	thread       *thread
	tools        tools.Registry
	system       string
	maxSteps     int
	sub          *subagent // nil for the main agent
}

// converse answers the user's prompts.
func (l *loop) converse(ctx context.Context, prompts []Prompt) ending {
	if !l.listen(ctx, prompts) {
		return endedBy(ctx, ctx.Err())
	}
	if late := l.agent.options.LateTools; late != nil {
		l.turn.lateTools = late(ctx)
		l.tools = l.tools.With(l.turn.lateTools, l.agent.options.Disabled)
	}
	return l.run(ctx)
}

// run goes from step to step until the model answers or something stops it.
func (l *loop) run(ctx context.Context) ending {
	var repeats repeatWatch
	for taken := 0; taken < l.maxSteps; {
		reply, steps, err := l.think(ctx)
		if err != nil {
			return endedBy(ctx, err)
		}
		calls := reply.Message.Calls
		observations := l.act(ctx, calls, steps)
		taken += len(calls)

		switch count := repeats.count(calls, observations); {
		case ctx.Err() != nil:
			return endedBy(ctx, ctx.Err())
		case l.sub == nil && l.turn.proposed.Load():
			return ending{reason: Completed}
		case l.sub == nil && l.listen(ctx, l.agent.dequeue(ctx)):
			repeats, taken = repeatWatch{}, 0 // the user has spoken, so this is new work
		case len(calls) == 0 && reply.Cut:
			return ending{OutputLimit, "The answer was cut off at the model's output limit. Ask it to go on, or raise max_tokens."}
		case len(calls) == 0:
			return ending{reason: Completed}
		case count >= repeatsToStop:
			return ending{Looping, "Stopped: the model kept repeating the same calls with the same results."}
		case count == repeatsToNudge:
			l.emit(Event{Kind: Noted, Text: "You keep repeating the same calls and getting the same results. Try another way, or say what blocks you."})
			l.notice("The model is repeating itself, and was told to try another way.", false)
		}
	}
	return ending{StepLimit, fmt.Sprintf("Stopped at the limit of %d steps. Send a message to go on, or raise --max-steps.", l.maxSteps)}
}

// listen adds prompts and their attachments to the history, and reports whether any is for the model.
func (l *loop) listen(ctx context.Context, prompts []Prompt) (spoke bool) {
	for _, prompt := range prompts {
		if prompt.Text != "" {
			l.tellRestores()
			l.tellPlanMode()
			l.emit(Event{Kind: Prompted, Text: prompt.Text})
			spoke = true
		}
		for _, call := range prompt.Calls {
			l.perform(ctx, &step{loop: l, number: l.conversation.nextStep(), call: call, byUser: true})
		}
	}
	return spoke
}

// think gets the model's next reply, and numbers its calls.
func (l *loop) think(ctx context.Context) (reply llm.Reply, steps []int, err error) {
	l.tellPlanMode()
	if err = l.fit(ctx); err != nil {
		return reply, nil, err
	}
	first := l.conversation.nextStep()
	reply, err = l.request(ctx, first)
	if errors.Is(err, llm.ErrOverflow) {
		if err = l.makeRoom(ctx); err == nil {
			reply, err = l.request(ctx, first)
		}
	}
	if err != nil {
		return reply, nil, err
	}
	for i := range reply.Message.Calls {
		if steps = append(steps, first); i > 0 {
			steps[i] = l.conversation.nextStep()
		}
	}
	sent := l.estimate()
	l.emit(Event{Kind: Replied, Step: first, Steps: steps, Message: &reply.Message})
	l.count(first, sent, reply)
	return reply, steps, nil
}

// act performs calls in order, except that neighbours which only read run side by side.
func (l *loop) act(ctx context.Context, calls []llm.Call, numbers []int) []Event {
	observations := make([]Event, len(calls))
	var running sync.WaitGroup
	for i, call := range calls {
		perform := func() { observations[i] = l.perform(ctx, &step{loop: l, number: numbers[i], call: call}) }
		if tool, _ := l.tools.Find(call.Name); tool.Concurrent && len(calls) > 1 {
			running.Go(perform)
		} else {
			running.Wait()
			perform()
		}
	}
	running.Wait()
	return observations
}

// tellPlanMode tells the model that plan mode was switched. A note keeps the system prompt, and so the cache, intact.
func (l *loop) tellPlanMode() {
	state := l.conversation.board.State()
	if l.sub != nil || state.Planning == l.thread.planning {
		return
	}
	text := plan.OffNote
	if state.Planning {
		text = plan.OnNote
	}
	l.emit(Event{Kind: Noted, Text: text, Plan: &plan.State{Planning: state.Planning}})
}

// emit reports an event that is saved.
func (l *loop) emit(event Event) {
	event.Parent = l.thread.parent
	l.conversation.record(l.thread, event)
}

// show reports an event that is not saved.
func (l *loop) show(event Event) {
	event.Parent, event.Text = l.thread.parent, l.agent.options.Mask(event.Text)
	l.agent.outbox.put(event)
}

func (l *loop) notice(text string, warning bool) {
	l.emit(Event{Kind: Noticed, Text: text, Warning: warning})
}
