package agent

import "rein/internal/llm"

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

// countReply adds a reply to the counter, given rein's own estimate of its request.
func (l *loop) countReply(step, sent int, reply llm.Reply) {
	usage := reply.Usage
	l.conversation.mu.Lock()
	l.thread.drift = 0
	if usage.Input > 0 {
		l.thread.drift = usage.Input + usage.Output - l.estimate()
	}
	l.conversation.mu.Unlock()
	l.addUsage(step, sent, reply)
	if len(reply.Message.Calls) > 0 || !l.agent.options.Unattended { // a local server knows its window only once the model is loaded
		l.model().measure(l.agent.life, l.agent.showUsage)
	}
}

// addUsage adds a request to the totals.
func (l *loop) addUsage(step, sent int, reply llm.Reply) {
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
		c.usage.Context = l.estimate() + l.thread.drift
	}
	usage := c.usage
	c.recordLocked(l.thread, Event{Kind: Counted, Step: step, Parent: l.thread.parent, Usage: &usage, Model: l.asked})
}
