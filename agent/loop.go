package agent

import (
	"context"
	"fmt"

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
	asked        string    // the model of the latest request, which the user may have replaced since
	unsaid       Event     // the last of the streamed reply, while it may be the start of a secret
}

// converse answers the user's prompts.
func (l *loop) converse(ctx context.Context, prompts []Prompt) ending {
	l.turn.readOnly = prompts[0].ReadOnly
	switch spoke := l.listen(ctx, prompts); {
	case !spoke && l.turn.blocked:
		return ending{StoppedByHook, "The message was not sent."}
	case !spoke:
		return endedBy(ctx, ctx.Err())
	}
	l.equip(ctx)
	return l.run(ctx)
}

// equip adds the parts of the main loop's requests that take time to find out.
func (l *loop) equip(ctx context.Context) {
	if late := l.agent.options.LateTools; late != nil {
		l.turn.lateTools = late(ctx)
		l.tools = l.tools.With(l.turn.lateTools, l.agent.options.Disabled)
	}
	l.system += l.sealLine()
}

// run goes from step to step until the model answers or something stops it.
func (l *loop) run(ctx context.Context) ending {
	l.tellOfServers()
	var repeats repeatWatch
	for taken := 0; taken < l.maxSteps; {
		if halted := l.turn.halted.Load(); halted != nil {
			return *halted
		}
		l.tools = l.tools.OfferedTo(l.model().client.Options().Model)
		l.tellTakeBacks()
		if l.mayRehearse() && (taken > 0 || !l.agent.options.Unattended) { // a script's one question pays for no seal
			l.agent.options.Sealer.PrepareSeal()
		}
		reply, steps, err := l.think(ctx)
		if err != nil {
			return endedBy(ctx, err)
		}
		calls := reply.Message.Calls
		observations := l.act(ctx, calls, steps)
		taken += len(calls)

		switch count, halted := repeats.count(calls, observations), l.turn.halted.Load(); {
		case ctx.Err() != nil:
			return endedBy(ctx, ctx.Err())
		case l.sub == nil && l.turn.proposed.Load():
			return ending{reason: Completed}
		case halted != nil:
			return *halted
		case l.sub == nil && !l.turn.readOnly && l.listen(ctx, l.agent.dequeue(ctx)):
			repeats, taken = repeatWatch{}, 0 // the user has spoken, so this is new work
		case len(calls) == 0 && reply.Cut:
			return ending{OutputLimit, "The answer was cut off at the model's output limit. Ask it to go on, or raise max_tokens."}
		case len(calls) == 0:
			if end, done := l.stop(ctx, reply.Message.Text); done {
				return end
			}
		case count >= repeatsToStop:
			return ending{Looping, "Stopped: the model kept repeating the same calls with the same results."}
		case count == repeatsToNudge:
			l.emit(Event{Kind: Noted, Text: nudge})
			l.notice("The model is repeating itself, and was told to try another way.", false)
		}
	}
	return ending{StepLimit, fmt.Sprintf("Stopped at the limit of %d steps. Send a message to go on, or raise --max-steps.", l.maxSteps)}
}

// listen adds prompts and their attachments to the history, and reports whether any is for the model.
func (l *loop) listen(ctx context.Context, prompts []Prompt) (spoke bool) {
	for _, prompt := range prompts {
		if prompt.Text = l.agent.options.Secrets.MaskTyped(prompt.Text); prompt.Text != "" {
			said := Event{Kind: Prompted, Text: prompt.Text}
			if typed := l.agent.options.Secrets.MaskTyped(prompt.Label); typed != prompt.Text {
				said.Typed = typed
			}
			if !l.submit(ctx, said) {
				continue
			}
			spoke = true
		}
		for _, path := range prompt.Images {
			l.attachDropped(ctx, path)
		}
		for _, attachment := range prompt.Attachments {
			l.attach(ctx, attachment)
		}
		for _, call := range prompt.Calls {
			s := l.newStep(l.conversation.nextStep(), call)
			s.byUser = true
			l.perform(ctx, []*step{s})
		}
	}
	return spoke
}
