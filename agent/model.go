package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"rein/internal/llm"
)

// Model is what the loop needs of an [llm.Client].
type Model interface {
	Stream(context.Context, llm.Request, func(llm.Delta)) (llm.Reply, error)
	Window(context.Context) int
	Options() llm.Options
}

func (l *loop) model() *gaugedModel {
	if l.sub != nil && l.sub.model != nil {
		return l.sub.model
	}
	return l.agent.mainModel()
}

// think gets the model's next reply, and numbers its calls.
func (l *loop) think(ctx context.Context) (reply llm.Reply, steps []int, err error) {
	l.tellPlanMode()
	l.awaitWindow(ctx)
	if err = l.fit(ctx); err != nil {
		return reply, nil, err
	}
	first := l.conversation.nextStep()
	reply, err = l.request(ctx, first)
	if fault, ok := errors.AsType[*llm.Error](err); ok && errors.Is(fault, llm.ErrOverflow) {
		if err = l.makeRoom(ctx, fault); err == nil {
			reply, err = l.request(ctx, first)
		}
	}
	if err != nil {
		return reply, nil, err
	}
	for i := range reply.Message.Calls {
		if i == 0 {
			steps = append(steps, first) // the reply has streamed under this number
		} else {
			steps = append(steps, l.conversation.nextStep())
		}
	}
	sent := l.estimate()
	l.emit(Event{Kind: Replied, Step: first, Steps: steps, Message: &reply.Message})
	l.countReply(first, sent, reply)
	return reply, steps, nil
}

func (l *loop) nextRequest() llm.Request {
	return llm.Request{
		System: l.system, Tools: l.tools.Definitions(), Messages: l.thread.messages(),
		Conversation: fmt.Sprint(l.conversation.file.ID, " ", l.thread.parent), // a sub-agent's history is its own
	}
}

// request streams the model's reply to the history, as step.
func (l *loop) request(ctx context.Context, step int) (llm.Reply, error) {
	var said strings.Builder
	var pace pacer
	reply, err := l.stream(ctx, l.nextRequest(), func(delta llm.Delta) {
		switch delta.Kind {
		case llm.TextDelta:
			said.WriteString(delta.Text)
			l.show(Event{Kind: Saying, Step: step, Text: delta.Text})
		case llm.ThoughtDelta:
			l.show(Event{Kind: Thinking, Step: step, Text: delta.Text})
		case llm.CallDelta:
			l.show(Event{Kind: Calling, Step: step, Text: delta.Text, Size: delta.Size})
		case llm.RetryDelta:
			said.Reset()
			l.show(Event{Kind: Retrying, Step: step, Text: delta.Text, Wait: delta.Wait})
			if delta.Spent.Input > 0 {
				l.addUsage(step, 0, llm.Reply{Usage: delta.Spent})
			}
		case llm.NoticeDelta:
			l.notice(delta.Text, true)
		}
		if !l.agent.options.Unattended && (delta.Kind == llm.TextDelta || delta.Kind == llm.ThoughtDelta) {
			pace.piece(ctx)
		}
	})
	if ctx.Err() != nil && err != nil && strings.TrimSpace(said.String()) != "" {
		// The user has read this much and may refer to it.
		l.emit(Event{Kind: Replied, Step: step, Message: &llm.Message{Role: llm.Assistant, Text: said.String()}})
	}
	return reply, err
}
