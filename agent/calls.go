package agent

import (
	"context"
	"sync"

	"rein/internal/crash"
	"rein/internal/llm"
)

// act performs the calls of one reply, and returns an observation for each.
func (l *loop) act(ctx context.Context, calls []llm.Call, numbers []int) []Event {
	steps := make([]*step, len(calls))
	for i, call := range calls {
		steps[i] = l.newStep(numbers[i], call)
		steps[i].earlier = steps[:i]
	}
	l.perform(ctx, steps)
	observations := make([]Event, len(steps))
	for i, s := range steps {
		observations[i] = s.observation
	}
	return observations
}

// perform takes steps in order. Neighbours that only read run side by side, and neighbours that edit files are one change.
func (l *loop) perform(ctx context.Context, steps []*step) {
	var running sync.WaitGroup
	for rest := steps; len(rest) > 0; {
		if rest[0].concurrent() && len(steps) > 1 {
			s := rest[0]
			running.Go(func() {
				defer crash.Guard()
				s.prepare()
				s.perform(ctx)
			})
			rest = rest[1:]
			continue
		}
		running.Wait()
		l.takeBackWaiting()
		if edits := leadingEdits(rest); len(edits) > 0 {
			rest = rest[l.edit(ctx, edits):]
		} else {
			rest[0].perform(ctx)
			rest = rest[1:]
		}
	}
	running.Wait()
	l.takeBackWaiting()

	var paths []string
	for _, s := range steps {
		paths = append(paths, s.workedIn...)
	}
	l.tellInstructions(paths)
}
