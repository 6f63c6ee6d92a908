package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
)

// windowCache holds the window that the server reports. It has no lock, so that no request waits for another's probe.
type windowCache struct {
	tokens atomic.Pointer[int]
	warned atomic.Bool
}

// Window returns the model's context window in tokens: from the options, the server, the catalogue or the model's family, or else 0.
// The first call is slow. A local server may know only once the model is loaded, so ask again after the first reply.
func (c *Client) Window(ctx context.Context) int {
	if c.options.ContextWindow > 0 {
		return c.options.ContextWindow
	}
	window, family := c.serverWindow(ctx), profileOf(c.options.Model)
	if window == 0 && ctx.Err() == nil {
		window = cmp.Or(c.facts().window, family.window)
	}
	return min(window, cmp.Or(family.maxInput, window))
}

func (c *Client) serverWindow(ctx context.Context) int {
	if tokens := c.window.tokens.Load(); tokens != nil {
		return *tokens
	}
	loaded := !c.local || c.answered.Load()
	tokens := c.askWindow(ctx)
	if tokens > 0 || loaded && ctx.Err() == nil {
		c.window.tokens.CompareAndSwap(nil, &tokens) // an overflow may have said better meanwhile
	}
	return tokens
}

// askWindow tries the list of models, and then the endpoints that some servers have beside /v1.
func (c *Client) askWindow(ctx context.Context) int {
	list, err := c.list(ctx)
	fault, explained := errors.AsType[*Error](err)
	unreachable := err != nil && (!explained || fault.Status == 0)
	if tokens := list.window(c.options.Model); tokens > 0 || unreachable {
		return tokens
	}
	endpoints := []string{"/model/info"} // LiteLLM
	if c.local {
		endpoints = []string{"/api/ps", "/props", "/api/v0/models", "/model/info"} // Ollama, llama.cpp, LM Studio
	} else if _, hosted := presetPath(c.known().base.Host); hosted {
		return 0
	}
	for _, endpoint := range endpoints {
		if tokens := c.probe(ctx, endpoint).window(c.options.Model); tokens != 0 {
			return tokens
		}
	}
	return 0
}

// checkSize refuses a request that is plainly larger than the stated window. Ollama would cut it without a word.
func (c *Client) checkSize(ctx context.Context, request Request) error {
	window := c.options.ContextWindow
	if stated := c.window.tokens.Load(); window == 0 && stated != nil {
		window = *stated
	}
	sent := Estimate(request)
	fits := func() bool { return window == 0 || sent <= window+window/4 } // the estimate may be that much too high
	if !fits() && c.options.ContextWindow == 0 {
		window = cmp.Or(c.askWindow(ctx), window) // the server may have been restarted with more
		c.window.tokens.Store(new(window))
	}
	if fits() {
		return nil
	}
	cause := fmt.Sprintf("the request, of about %d tokens, does not fit the model's context window of %d", sent, window)
	return &Error{Cause: cause, URL: c.Options().Address(), Fix: "send less at a time, " + overflowFix, Window: window, is: ErrOverflow}
}

// noteOverflow keeps the window that an overflow states, which is newer than any that was listed.
func (c *Client) noteOverflow(err error) {
	if fault, ok := errors.AsType[*Error](err); ok && fault.Window > 0 {
		c.window.tokens.Store(new(fault.Window))
	}
}

// noticeCutPrompt warns, once, if a local server counted far fewer tokens than were sent and its window explains why.
func (c *Client) noticeCutPrompt(ctx context.Context, request Request, usage Usage) string {
	const smallestWindow = 2000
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
