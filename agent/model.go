package agent

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync/atomic"

	"rein/internal/crash"
	"rein/internal/llm"
)

// unknownWindow stands in for a context window that nobody states.
const unknownWindow = 128_000

// Model is what the loop needs of an [llm.Client].
type Model interface {
	Stream(context.Context, llm.Request, func(llm.Delta)) (llm.Reply, error)
	Window(context.Context) int
	Options() llm.Options
}

// gaugedModel is a client, and what is known of its context window.
type gaugedModel struct {
	client    Model
	window    atomic.Int64 // zero while unknown
	overflow  atomic.Int64 // a size at which the server said that the window was full
	measuring atomic.Bool
}

func newModel(client Model) *gaugedModel {
	m := &gaugedModel{client: client}
	m.window.Store(int64(client.Options().ContextWindow))
	return m
}

// limit is the most tokens that a request can hold and leave room for the answer.
func (m *gaugedModel) limit() int {
	window := cmp.Or(int(m.window.Load()), unknownWindow)
	window -= min(m.client.Options().MaxTokens, window/4)
	return min(window, cmp.Or(int(m.overflow.Load()), window))
}

// measure looks the window up in the background, so that no step waits for it.
func (m *gaugedModel) measure(ctx context.Context, learnt func()) {
	if m.measuring.Swap(true) {
		return
	}
	go func() {
		defer crash.Guard()
		defer m.measuring.Store(false)
		if window := int64(m.client.Window(ctx)); window > 0 && m.window.Swap(window) != window {
			learnt()
		}
	}()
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
		if i == 0 {
			steps = append(steps, first) // the reply has streamed under this number
		} else {
			steps = append(steps, l.conversation.nextStep())
		}
	}
	sent := l.estimate()
	l.emit(Event{Kind: Replied, Step: first, Steps: steps, Message: &reply.Message})
	l.count(first, sent, reply)
	return reply, steps, nil
}

// request streams the model's reply to the history, as step.
func (l *loop) request(ctx context.Context, step int) (llm.Reply, error) {
	var said strings.Builder
	var pace pacer
	request := llm.Request{System: l.system, Tools: l.tools.Definitions(), Messages: l.thread.messages()}
	reply, err := l.model().client.Stream(ctx, request, func(delta llm.Delta) {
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
