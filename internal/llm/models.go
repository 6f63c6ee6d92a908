package llm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

const (
	listTimeout  = 15 * time.Second
	probeTimeout = 2 * time.Second
)

// serverModel is an entry in any server's list of models.
type serverModel struct {
	ID            string `json:"id"`
	Name          string `json:"name"`
	Loaded        int    `json:"loaded_context_length"` // LM Studio
	MaxModelLen   int    `json:"max_model_len"`         // vLLM
	ContextLength int    `json:"context_length"`        // Ollama, OpenRouter
	ContextWindow int    `json:"context_window"`        // Groq
	MaxInput      int    `json:"max_input_tokens"`      // Anthropic
	Meta          struct {
		Window int `json:"n_ctx"`
	} `json:"meta"` // llama.cpp
}

// modelList is the answer of any endpoint that describes models.
type modelList struct {
	Data     []serverModel `json:"data"`
	Models   []serverModel `json:"models"`
	Object   string        `json:"object"`
	Settings struct {
		Window int `json:"n_ctx"`
	} `json:"default_generation_settings"` // llama.cpp
}

func (l modelList) window(model string) int {
	for _, m := range slices.Concat(l.Data, l.Models) {
		if name := cmp.Or(m.ID, m.Name); name == model || name == model+":latest" {
			return cmp.Or(m.Loaded, m.Meta.Window, m.MaxModelLen, m.ContextLength, m.ContextWindow, m.MaxInput)
		}
	}
	if len(l.Data) == 1 { // llama.cpp serves its one model under any name
		return l.Data[0].Meta.Window
	}
	return l.Settings.Window
}

// Models lists the server's models in alphabetical order.
func (c *Client) Models(ctx context.Context) ([]string, error) {
	list, err := c.list(ctx)
	var names []string
	for _, model := range list.Data {
		if model.ID != "" {
			names = append(names, strings.TrimPrefix(model.ID, "models/"))
		}
	}
	slices.Sort(names)
	return slices.Compact(names), err
}

func (c *Client) list(ctx context.Context) (list modelList, err error) {
	err = c.persist(ctx, Request{}, func(Delta) {}, true, func(d dialect) (err error) {
		list, err = c.get(ctx, d, "/models", listTimeout)
		return err
	})
	return list, err
}

// get asks an endpoint below the dialect's base URL about models. Someone is waiting, so its faults are not retried.
func (c *Client) get(ctx context.Context, d dialect, endpoint string, timeout time.Duration) (modelList, error) {
	x := c.newExchange(ctx, d, min(timeout, c.options.Timeout))
	defer x.close()
	var list modelList
	body, err := x.get(endpoint)
	if err == nil && (decodeEvent(body, &list) != nil || list.Data == nil && list.Models == nil && list.Object != "list" && list.Settings.Window == 0) {
		err = &refusal{body: body[:min(len(body), maxErrorBody)]}
	}
	if err != nil {
		fault := x.explain(err)
		fault.retries = 0
		return modelList{}, fault
	}
	return list, nil
}

func (x *exchange) get(endpoint string) ([]byte, error) {
	var err error
	if x.dialect.protocol == Messages {
		err = x.anthropic().Get(x.ctx, "v1"+endpoint+"?limit=1000", nil, new(*http.Response))
	} else {
		var request *http.Request
		if request, err = http.NewRequestWithContext(x.ctx, http.MethodGet, address(x.dialect.base)+endpoint, nil); err == nil {
			_, err = x.Do(request) //nolint:bodyclose // the exchange closes it
		}
	}
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(io.LimitReader(x, maxEvent+1))
	if len(body) > maxEvent {
		return nil, tooLarge("the list of models", maxEvent)
	}
	return bytes.TrimPrefix(body, []byte("\uFEFF")), err
}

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
	if fault, _ := errors.AsType[*Error](err); c.local && (err == nil || fault != nil && fault.Status != 0) {
		root := c.known()
		root.protocol, root.base.Path = Chat, strings.TrimSuffix(root.base.Path, "/v1")
		for _, endpoint := range []string{"/api/ps", "/props", "/api/v0/models"} { // Ollama, llama.cpp, LM Studio
			if tokens == 0 {
				list, _ = c.get(ctx, root, endpoint, probeTimeout) // each server has only its own
				tokens = list.window(c.options.Model)
			}
		}
	}
	if tokens > 0 || loaded && ctx.Err() == nil {
		c.window.tokens.Store(&tokens)
	}
	return tokens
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
