package llm

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

const listTimeout = 15 * time.Second

// probeTimeout is short, since the first request may wait for the answer. Tests lengthen it.
var probeTimeout = 2 * time.Second

// serverModel is an entry in any server's list of models. The libraries' types lack the windows that other servers give.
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
	ModelName string `json:"model_name"`
	Info      struct {
		MaxInput int `json:"max_input_tokens"`
	} `json:"model_info"` // LiteLLM
}

// modelList is the answer of any endpoint that describes models.
type modelList struct {
	Data     []serverModel `json:"data"`
	Models   []serverModel `json:"models"`
	Object   string        `json:"object"`
	Settings struct {
		Window int `json:"n_ctx"`
	} `json:"default_generation_settings"` // llama.cpp
	Template struct {
		SupportsTools *bool `json:"supports_tools"`
	} `json:"chat_template_caps"` // llama.cpp
}

// isList tells a list, even an empty one, from an error that came with a 200.
func (l modelList) isList() bool {
	return l.Data != nil || l.Models != nil || l.Object == "list" || l.Settings.Window != 0 || l.Template.SupportsTools != nil
}

func (l modelList) window(model string) int {
	for _, m := range slices.Concat(l.Data, l.Models) {
		if name := cmp.Or(m.ID, m.Name, m.ModelName); name == model || name == model+":latest" {
			return cmp.Or(m.Loaded, m.Meta.Window, m.MaxModelLen, m.ContextLength, m.ContextWindow, m.MaxInput, m.Info.MaxInput)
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
	err = c.persist(ctx, Request{}, func(Delta) {}, hurried, func(d dialect) (err error) {
		list, err = c.get(ctx, d, "/models", listTimeout)
		return err
	})
	return list, err
}

// probe asks an endpoint that only some servers have beside /v1. From the others the result is empty.
func (c *Client) probe(ctx context.Context, endpoint string) modelList {
	root := c.known()
	root.protocol, root.base.Path = Chat, strings.TrimSuffix(root.base.Path, "/v1")
	list, _ := c.get(ctx, root, endpoint, probeTimeout)
	return list
}

// templateDropsTools finds out whether llama.cpp kept the tools from the model, as it silently does when the chat template has none.
// It asks once, and only after an answer without calls, so that no request waits for it.
func (c *Client) templateDropsTools(ctx context.Context, x *exchange, request Request, answer Message) bool {
	const name = "llama.cpp"
	if x.server != name && c.options.Preset != name || x.dialect.textCalls || len(request.Tools) == 0 || c.toolsKnown.Load() {
		return false
	}
	if len(answer.Calls) == 0 {
		if supported := c.probe(ctx, "/props?model="+url.QueryEscape(c.options.Model)).Template.SupportsTools; supported != nil && !*supported {
			return true
		}
	}
	c.toolsKnown.Store(true)
	return false
}

// get asks an endpoint below the dialect's base URL about models. Someone is waiting, so its faults are not retried.
func (c *Client) get(ctx context.Context, d dialect, endpoint string, timeout time.Duration) (modelList, error) {
	x := c.newExchange(ctx, d, min(timeout, c.options.Timeout))
	defer x.close()
	var list modelList
	body, err := x.get(endpoint)
	if err == nil && (decodeEvent(body, &list) != nil || !list.isList()) {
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
	if x.dialect.protocol == Messages {
		endpoint = "/v1" + endpoint + "?limit=1000"
	}
	if err := x.send(http.MethodGet, endpoint, jsonType, nil); err != nil {
		return nil, err
	}
	body, err := io.ReadAll(io.LimitReader(x, maxEvent+1))
	if len(body) > maxEvent {
		return nil, tooLarge("the list of models", maxEvent)
	}
	return bytes.TrimPrefix(body, []byte(byteOrderMark)), err
}
