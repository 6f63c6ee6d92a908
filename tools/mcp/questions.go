package mcp

import (
	"context"
	"errors"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"rein/tools"
)

// questions keeps track of what a server is asking the user.
type questions struct {
	mu       sync.Mutex
	open     map[*sdk.ElicitRequest]context.CancelFunc
	answered time.Time
}

// begin returns the context of a question, and what to call once it is over.
func (q *questions) begin(ctx context.Context, request *sdk.ElicitRequest) (_ context.Context, end func()) {
	ctx, cancel := context.WithCancel(ctx)
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.open == nil {
		q.open = map[*sdk.ElicitRequest]context.CancelFunc{}
	}
	q.open[request] = cancel
	return ctx, func() {
		cancel()
		q.mu.Lock()
		defer q.mu.Unlock()
		delete(q.open, request)
		q.answered = time.Now()
	}
}

// withdraw closes the open questions. A server need not do that when the call behind them is interrupted.
func (q *questions) withdraw() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, cancel := range q.open {
		cancel()
	}
}

// since is how long the server has not been waiting for the user.
func (q *questions) since() time.Duration {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.open) > 0 {
		return 0
	}
	return time.Since(q.answered)
}

// withTimeout is [context.WithTimeout], but the time starts anew with each answer of the user's.
func (q *questions) withTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		for left := limit; left > 0; left = limit - q.since() {
			select {
			case <-time.After(left):
			case <-ctx.Done():
				return
			}
		}
	}()
	return ctx, cancel
}

// elicit puts a server's form to the user, one field at a time.
func (l *link) elicit(ctx context.Context, request *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
	s := l.server
	if s.Ask == nil || request.Params.URL != "" {
		return &sdk.ElicitResult{Action: "decline"}, nil
	}
	ctx, end := s.questions.begin(ctx, request)
	defer end()
	defer context.AfterFunc(l.ctx, end)()
	content, err := fillIn(request.Params, func(question tools.Question) (string, error) {
		question.Text = tools.Clip(s.Mask(question.Text), maxDescription)
		answer, err := s.Ask(ctx, "MCP server "+s.name, question)
		if err == nil && answer == "" {
			err = errDeclined
		}
		return answer, err
	})
	switch {
	case err == nil:
		return &sdk.ElicitResult{Action: "accept", Content: content}, nil
	case errors.Is(err, tools.ErrNobodyThere):
		l.notify("asked “" + tools.Clip(s.Mask(request.Params.Message), 200) + "”, which was declined because nobody is there")
		fallthrough
	case errors.Is(err, errDeclined):
		return &sdk.ElicitResult{Action: "decline"}, nil
	case ctx.Err() != nil:
		return &sdk.ElicitResult{Action: "cancel"}, nil
	}
	return nil, err
}
