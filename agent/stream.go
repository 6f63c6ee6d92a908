package agent

import (
	"context"
	"errors"

	"rein/internal/llm"
)

var errModelReplaced = errors.New("another model takes over")

// stream sends a request to the loop's model. While that waits out a long limit, a sub-agent's time does not run,
// and a model that the user switches to takes the request over at once.
func (l *loop) stream(ctx context.Context, request llm.Request, emit func(llm.Delta)) (llm.Reply, error) {
	model := l.model()
	l.asked = model.client.Options().Model
	request.Watched = !l.agent.options.Unattended
	attempt, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	unwatch := func() bool { return false }
	reply, err := model.client.Stream(attempt, request, func(delta llm.Delta) {
		if unwatch(); delta.Wait > llm.LongWait {
			unwatch = context.AfterFunc(model.replaced, func() { cancel(errModelReplaced) })
			if l.sub != nil {
				l.sub.clock.extend(delta.Wait)
			}
		}
		emit(delta)
	})
	if unwatch(); err != nil && errors.Is(context.Cause(attempt), errModelReplaced) {
		emit(llm.Delta{Kind: llm.RetryDelta, Text: errModelReplaced.Error()})
		return l.stream(ctx, request, emit)
	}
	return reply, err
}
