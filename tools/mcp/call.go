package mcp

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"rein/internal/crash"
	"rein/tools"
)

func (s *server) call(ctx context.Context, name string, grant tools.Grant) (tools.Result, error) {
	timed, cancel := context.WithTimeout(ctx, s.Timeout)
	defer cancel()
	l := s.current()
	if s.config.URL != "" && l.state() == Failed { // networks come back
		l = s.replace(l)
	}
	answer, err := l.call(timed, name, grant)
	switch {
	case err == nil:
		return observe(answer, s.Mask), nil
	case ctx.Err() != nil:
		return tools.Result{}, ctx.Err()
	case timed.Err() != nil:
		return tools.Result{}, fmt.Errorf("MCP server %s gave no answer in %s; it may still have done the work", s.name, s.Timeout)
	}
	return tools.Result{}, fmt.Errorf("MCP server %s: %s", s.name, tools.Clip(s.Mask(err.Error()), maxDescription))
}

func (l *link) call(ctx context.Context, name string, grant tools.Grant) (*sdk.CallToolResult, error) {
	if err := l.await(ctx); err != nil {
		return nil, fmt.Errorf("%w; the user can reconnect it with /mcp", err)
	}
	params := &sdk.CallToolParams{Name: name, Arguments: json.RawMessage(grant.Arguments)}
	if grant.Progress != nil {
		token := rand.Text()
		params.SetProgressToken(token)
		l.listeners.Store(token, grant.Progress)
		defer l.listeners.Delete(token)
	}
	// The SDK's write does not heed ctx, and a server may have stopped reading.
	var answer *sdk.CallToolResult
	done := make(chan error, 1)
	go func() {
		defer crash.Guard()
		var err error
		answer, err = l.session.CallTool(ctx, params)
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
	if _, answered := errors.AsType[*jsonrpc.Error](err); !answered {
		waitBriefly(l.ctx.Done()) // the call may hear of the end before the link does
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
