package agent

import (
	"cmp"
	"context"

	"rein/internal/crash"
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

// Compact summarises the conversation so far, to free the context.
func (a *Agent) Compact() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.interrupt != nil {
		a.outbox.put(Event{Kind: Noticed, Text: ErrBusy.Error(), Warning: true})
		return
	}
	a.start(func(ctx context.Context, l *loop) ending { return endedBy(ctx, l.compact(ctx)) })
}

// start runs work as a turn, and then whatever is still queued. It needs a.mu.
func (a *Agent) start(work func(context.Context, *loop) ending) {
	if a.life.Err() != nil {
		return
	}
	ctx, cancel := context.WithCancel(a.life)
	a.interrupt = cancel
	a.working.Go(func() {
		defer crash.Guard()
		defer cancel()
		a.switching.Lock()
		c := a.current()
		a.switching.Unlock()

		l := c.startTurn()
		var end ending
		if err := guarded(func() error { end = work(ctx, l); return nil }); err != nil {
			end = ending{Errored, err.Error()}
		}

		a.mu.Lock()
		defer a.mu.Unlock()
		l.emit(l.turn.finish(end))
		a.interrupt = nil
		if prompts := a.queue; len(prompts) > 0 {
			a.setQueue(nil)
			a.start(func(ctx context.Context, l *loop) ending { return l.converse(ctx, prompts) })
		}
	})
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
	return a.setQueue(nil)
}

// setQueue returns the queue that it replaces. It needs a.mu.
func (a *Agent) setQueue(queue []Prompt) (old []Prompt) {
	old, a.queue = a.queue, queue
	if len(old)+len(queue) > 0 {
		texts := make([]string, len(queue))
		for i, prompt := range queue {
			texts[i] = cmp.Or(prompt.Label, prompt.Text)
		}
		a.outbox.put(Event{Kind: Queued, Queue: texts})
	}
	return old
}

// whileIdle does something that a turn must not overlap.
func (a *Agent) whileIdle(do func() error) error {
	a.switching.Lock()
	defer a.switching.Unlock()
	a.mu.Lock()
	busy := a.interrupt != nil
	a.mu.Unlock()
	if busy {
		return ErrBusy
	}
	if err := a.life.Err(); err != nil {
		return err
	}
	return do()
}
