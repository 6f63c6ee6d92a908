package agent

import (
	"cmp"
	"context"
	"slices"
)

// Send starts a turn or, during one, queues the prompt for its next step.
func (a *Agent) Send(prompt Prompt) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.interrupt != nil {
		a.setQueue(append(a.queue, prompt))
		return
	}
	a.start(func(ctx context.Context, l *loop) ending { return l.converse(ctx, []Prompt{prompt}) })
}

// Retract takes back the newest queued prompt.
func (a *Agent) Retract() (Prompt, bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	last := len(a.queue) - 1
	if last < 0 {
		return Prompt{}, false
	}
	prompt := a.queue[last]
	a.setQueue(a.queue[:last])
	return prompt, true
}

// Interrupt stops the turn, and hands back the prompts that were queued.
func (a *Agent) Interrupt() []Prompt {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.interrupt != nil {
		a.interrupt()
	}
	return a.setQueue(nil)
}

// dequeue takes the queued prompts, unless the turn was interrupted: then they belong to the next.
func (a *Agent) dequeue(ctx context.Context) []Prompt {
	a.mu.Lock()
	defer a.mu.Unlock()
	if ctx.Err() != nil {
		return nil
	}
	return a.take(a.joinable())
}

// joinable counts the queued prompts before the first that needs a turn of its own. It needs a.mu.
func (a *Agent) joinable() int {
	if at := slices.IndexFunc(a.queue, func(prompt Prompt) bool { return prompt.ReadOnly }); at >= 0 {
		return at
	}
	return len(a.queue)
}

// takeForTurn takes the queued prompts that start the next turn. It needs a.mu.
func (a *Agent) takeForTurn() []Prompt { return a.take(min(max(a.joinable(), 1), len(a.queue))) }

func (a *Agent) take(count int) []Prompt {
	if count == 0 {
		return nil
	}
	return a.setQueue(a.queue[count:])[:count]
}

// setQueue returns the queue that it replaces. It needs a.mu.
func (a *Agent) setQueue(queue []Prompt) (old []Prompt) {
	old, a.queue = a.queue, queue
	if len(old)+len(queue) > 0 {
		texts := make([]string, len(queue))
		for i, prompt := range queue {
			texts[i] = a.options.Secrets.Mask(cmp.Or(prompt.Label, prompt.Text))
		}
		a.outbox.put(Event{Kind: Queued, Queue: texts})
	}
	return old
}
