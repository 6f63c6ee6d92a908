package mcp

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"rein/internal/llm"
	"rein/tools"
)

const (
	maxImages    = 8
	maxImageSize = 3_750_000 // 5 MB in base64, the most that every service takes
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
		return observe(answer), nil
	case ctx.Err() != nil:
		return tools.Result{}, ctx.Err()
	case timed.Err() != nil:
		return tools.Result{}, fmt.Errorf("MCP server %s gave no answer in %s; it may still have done the work", s.name, s.Timeout)
	}
	return tools.Result{}, fmt.Errorf("MCP server %s: %s", s.name, tools.Clip(err.Error(), maxDescription))
}

func (l *link) call(ctx context.Context, name string, grant tools.Grant) (*sdk.CallToolResult, error) {
	if err := l.await(ctx); err != nil {
		return nil, fmt.Errorf("%w; the user can reconnect it with /mcp", err)
	}
	params := &sdk.CallToolParams{Name: name, Arguments: json.RawMessage(grant.Text)}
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
		if _, refused := errors.AsType[*jsonrpc.Error](err); !refused && waitBriefly(l.ctx.Done()) || l.state() == Failed {
			<-l.ended
			return nil, fmt.Errorf("%w during the call", l.cause)
		}
		return nil, plain(err)
	}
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

// observe turns a server's answer into a bounded result.
func observe(answer *sdk.CallToolResult) tools.Result {
	result := tools.Result{Failed: answer.IsError}
	attach := func(data []byte, kind string) string {
		sniffed := http.DetectContentType(data) // services refuse a picture under the wrong type
		if !slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, sniffed) || len(data) > maxImageSize || len(result.Images) == maxImages {
			return fmt.Sprintf("[%d bytes of %s, left out]", len(data), cmp.Or(kind, sniffed))
		}
		result.Images = append(result.Images, llm.Image{MediaType: sniffed, Data: data})
		return fmt.Sprintf("[image %d]", len(result.Images))
	}
	var parts []string
	for _, content := range answer.Content {
		switch c := content.(type) {
		case *sdk.TextContent:
			parts = append(parts, c.Text)
		case *sdk.ImageContent:
			parts = append(parts, attach(c.Data, c.MIMEType))
		case *sdk.AudioContent:
			parts = append(parts, attach(c.Data, c.MIMEType))
		case *sdk.ResourceLink:
			parts = append(parts, strings.TrimSpace(fmt.Sprintf("[%s](%s) %s", c.Name, c.URI, c.Description)))
		case *sdk.EmbeddedResource:
			if r := c.Resource; r != nil && len(r.Blob) > 0 {
				parts = append(parts, r.URI+": "+attach(r.Blob, r.MIMEType))
			} else if r != nil {
				parts = append(parts, r.URI+":\n"+r.Text)
			}
		}
	}
	text := strings.Join(parts, "\n")
	if text == "" && answer.StructuredContent != nil { // beside text, it is a copy
		encoded, _ := json.Marshal(answer.StructuredContent)
		text = string(encoded)
	}
	result.Text = cmp.Or(tools.Clip(text, tools.MaxResult-100), "[no output]")
	if left := len(text) - len(result.Text); left > 0 {
		result.Text += fmt.Sprintf("\n[%d more bytes left out. Ask for less at a time.]", left)
	}
	switch lines := strings.Count(strings.TrimRight(text, "\n"), "\n") + 1; {
	case result.Failed:
		result.Summary = "failed"
	case lines == 1:
		result.Summary = "1 line"
	default:
		result.Summary = fmt.Sprint(lines, " lines")
	}
	return result
}
