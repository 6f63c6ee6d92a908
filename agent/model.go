package agent

import (
	"cmp"
	"context"
	"strings"
	"sync/atomic"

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

// model is a client, and what is known of its context window.
type model struct {
	client    Model
	window    atomic.Int64 // zero while unknown
	overflow  atomic.Int64 // a size at which the server said that the window was full
	measuring atomic.Bool
}

func newModel(client Model) *model {
	m := &model{client: client}
	m.window.Store(int64(client.Options().ContextWindow))
	return m
}

// limit is the most tokens that a request can hold and leave room for the answer.
func (m *model) limit() int {
	window := cmp.Or(int(m.window.Load()), unknownWindow)
	window -= min(m.client.Options().MaxTokens, window/4)
	return min(window, cmp.Or(int(m.overflow.Load()), window))
}

// measure looks the window up in the background, so that no step waits for it.
func (m *model) measure(ctx context.Context, learnt func()) {
	if m.measuring.Swap(true) {
		return
	}
	go func() {
		defer m.measuring.Store(false)
		if window := int64(m.client.Window(ctx)); window > 0 && m.window.Swap(window) != window {
			learnt()
		}
	}()
}

// measureWindow brings the counter up to date with the main model, if anybody is watching.
func (a *Agent) measureWindow() {
	if !a.options.Unattended {
		a.showUsage()
		a.mainModel().measure(a.life, a.showUsage)
	}
}

func (a *Agent) showUsage() {
	c, window := a.current(), a.mainModel().window.Load()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.usage.Window = int(window)
	usage := c.usage
	a.outbox.put(Event{Kind: Counted, Usage: &usage})
}

func (l *loop) model() *model {
	if l.sub != nil && l.sub.model != nil {
		return l.sub.model
	}
	return l.agent.mainModel()
}

// request streams the model's reply to the history, as step.
func (l *loop) request(ctx context.Context, step int) (llm.Reply, error) {
	var said strings.Builder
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
	})
	if ctx.Err() != nil && err != nil && strings.TrimSpace(said.String()) != "" {
		// The user has read this much and may refer to it.
		l.emit(Event{Kind: Replied, Step: step, Message: &llm.Message{Role: llm.Assistant, Text: said.String()}})
	}
	return reply, err
}

// count adds a reply to the counter, given rein's own estimate of its request.
func (l *loop) count(step, sent int, reply llm.Reply) {
	usage := reply.Usage
	l.thread.reported = 0
	if usage.Input > 0 {
		l.thread.reported = usage.Input + usage.Output - l.estimate()
	}
	l.spend(step, sent, reply)
	if len(reply.Message.Calls) > 0 || !l.agent.options.Unattended { // a local server knows its window only once the model is loaded
		l.model().measure(l.agent.life, l.agent.showUsage)
	}
}

// spend adds a request to the totals.
func (l *loop) spend(step, sent int, reply llm.Reply) {
	c, spent, window := l.conversation, reply.Usage, l.agent.mainModel().window.Load()
	c.mu.Lock()
	defer c.mu.Unlock()
	if spent.Input == 0 {
		spent.Input, spent.Output, c.usage.Estimated = sent, reply.Message.Tokens(), true
	}
	c.usage.Input += spent.Input
	c.usage.Cached += spent.Cached
	c.usage.Output += spent.Output
	c.usage.Cost += spent.Cost
	c.usage.Unpriced = c.usage.Unpriced || !spent.Priced
	c.usage.Window = int(window)
	if l.sub == nil {
		c.usage.Context = l.estimate() + l.thread.reported
	}
	usage := c.usage
	c.recordLocked(l.thread, Event{Kind: Counted, Step: step, Parent: l.thread.parent, Usage: &usage})
}
