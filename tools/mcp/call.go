package mcp

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"rein/internal/crash"
	"rein/tools"
)

func (s *server) call(ctx context.Context, name string, grant tools.Grant) (tools.Result, error) {
	answer, err := request(ctx, s, s.Timeout, func(ctx context.Context, l *link) (*sdk.CallToolResult, error) {
		params := &sdk.CallToolParams{Name: name, Arguments: json.RawMessage(grant.Arguments)}
		if grant.Progress != nil {
			token := rand.Text()
			params.SetProgressToken(token)
			l.listeners.Store(token, grant.Progress)
			defer l.listeners.Delete(token)
		}
		return l.session.CallTool(ctx, params)
	})
	if err != nil {
		return tools.Result{}, err
	}
	return observe(answer, s.Mask), nil
}

// exchange sends one request over a link that is ready, and returns the answer.
type exchange[T any] func(context.Context, *link) (*T, error)

// request makes an exchange with a server within a time limit, and words its faults.
func request[T any](ctx context.Context, s *server, limit time.Duration, send exchange[T]) (*T, error) {
	timed, cancel := s.questions.withTimeout(ctx, limit)
	defer cancel()
	l := s.current()
	if s.config.URL != "" && l.state() == Failed { // networks come back
		l = s.replace(l)
	}
	answer, err := send.over(timed, l)
	switch {
	case err == nil:
		return answer, nil
	case ctx.Err() != nil:
		s.questions.withdraw()
		return nil, ctx.Err()
	case timed.Err() != nil:
		return nil, fmt.Errorf("MCP server %s gave no answer in %s; it may still have done the work", s.name, limit)
	}
	return nil, s.fault(err)
}

// fault words an error for the user or the model.
func (s *server) fault(err error) error {
	return fmt.Errorf("MCP server %s: %s", s.name, tools.Clip(s.Mask(err.Error()), maxDescription))
}

func (send exchange[T]) over(ctx context.Context, l *link) (*T, error) {
	if err := l.await(ctx); err != nil {
		return nil, fmt.Errorf("%w; the user can reconnect it with /mcp", err)
	}
	// The SDK's write to a pipe does not heed ctx, and a server may have stopped reading.
	var answer *T
	done := make(chan error, 1)
	go func() {
		defer crash.Guard()
		var err error
		answer, err = send(ctx, l)
		done <- err
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err := <-done:
		if err == nil {
			return answer, nil
		}
		return nil, l.explain(err)
	}
}

// explain says why a call failed. If the link has ended, its reason is the better one.
func (l *link) explain(err error) error {
	_, answered := errors.AsType[*jsonrpc.Error](err)
	if !answered && (brokenPipe(err) || errors.Is(err, sdk.ErrSessionMissing)) {
		l.end(withoutURL(err)) // the call may hear of the end before the link does
	}
	if l.state() != Failed {
		return withoutURL(err)
	}
	<-l.ended
	return fmt.Errorf("%w during the call", l.cause)
}

func (l *link) showProgress(_ context.Context, request *sdk.ProgressNotificationClientRequest) {
	if p := request.Params; p != nil {
		token, _ := p.ProgressToken.(string)
		if show, ok := l.listeners.Load(token); ok {
			count := strings.TrimSuffix(fmt.Sprint(p.Progress, "/", p.Total), "/0")
			show.(func(string))(strings.TrimSpace(count+" "+p.Message) + "\n")
		}
	}
}
