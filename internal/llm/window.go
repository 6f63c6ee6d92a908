package llm

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"
)

const probeTimeout = 2 * time.Second

// windowCache holds the window that the server reports. It has no lock, so that no request waits for another's probe.
type windowCache struct {
	tokens   atomic.Pointer[int]
	answered atomic.Bool // the model has replied, so it is loaded
	warned   atomic.Bool
}

// Window returns the model's context window in tokens: from the options, else the server, else the catalogue, else 0.
// The first call is slow. A local server may know only once the model is loaded, so ask again after the first reply.
func (c *Client) Window(ctx context.Context) int {
	if c.options.ContextWindow > 0 {
		return c.options.ContextWindow
	}
	if window := c.serverWindow(ctx); window > 0 || ctx.Err() != nil {
		return window
	}
	return c.facts().window
}

func (c *Client) serverWindow(ctx context.Context) int {
	if tokens := c.window.tokens.Load(); tokens != nil {
		return *tokens
	}
	loaded := !c.local || c.window.answered.Load()
	list, err := c.list(ctx)
	tokens := list.window(c.options.Model)
	fault, failed := errors.AsType[*Error](err)
	reached := err == nil || failed && fault.Status != 0
	if tokens == 0 && c.local && reached {
		tokens = c.probeWindow(ctx)
	}
	if tokens > 0 || loaded && ctx.Err() == nil {
		c.window.tokens.Store(&tokens)
	}
	return tokens
}

// probeWindow tries the endpoints that Ollama, llama.cpp and LM Studio have beside /v1.
func (c *Client) probeWindow(ctx context.Context) int {
	root := c.known()
	root.protocol, root.base.Path = Chat, strings.TrimSuffix(root.base.Path, "/v1")
	for _, endpoint := range []string{"/api/ps", "/props", "/api/v0/models"} {
		list, _ := c.get(ctx, root, endpoint, probeTimeout) // each server has only its own
		if tokens := list.window(c.options.Model); tokens != 0 {
			return tokens
		}
	}
	return 0
}

// noticeCutPrompt warns, once, if a local server counted far fewer tokens than were sent and its window explains why.
func (c *Client) noticeCutPrompt(ctx context.Context, request Request, usage Usage) string {
	const smallestWindow = 2000
	c.window.answered.Store(true)
	sent := Estimate(request)
	if !c.local || usage.Input == 0 || sent < smallestWindow || 3*usage.Input > 2*sent || c.window.warned.Load() {
		return ""
	}
	window := c.serverWindow(ctx)
	cut := window > 0 && sent > window || window == 0 && usage.Input >= smallestWindow && sent > 2*usage.Input
	if !cut || c.window.warned.Swap(true) {
		return ""
	}
	return fmt.Sprintf("The server read only %d of about %d tokens, so the model is missing part of the conversation. "+
		"Raise the server's context length (for Ollama, OLLAMA_CONTEXT_LENGTH).", usage.Input, sent)
}
