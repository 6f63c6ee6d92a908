package llm

import (
	"cmp"
	"strings"

	"github.com/segmentio/encoding/json"
)

// responsesCodec speaks OpenAI's Responses protocol, with nothing stored on the server.
type responsesCodec struct {
	layout
	items map[int]*itemState // by output index
}

// itemState is how much of an output item has been taken in. Deltas, the item's end and the response's end each repeat it.
type itemState struct {
	call     *draftCall
	streamed bool
}

type responsesRequest struct {
	Model           string            `json:"model"`
	Instructions    string            `json:"instructions,omitempty"`
	Input           []any             `json:"input"` // responsesInput, or a reasoning item's JSON
	Tools           []responsesTool   `json:"tools,omitempty"`
	Stream          bool              `json:"stream"`
	Store           bool              `json:"store"`
	Include         []string          `json:"include,omitempty"`
	Reasoning       map[string]string `json:"reasoning,omitempty"`
	MaxOutputTokens int               `json:"max_output_tokens,omitempty"`
	Temperature     *float64          `json:"temperature,omitempty"`
}

type responsesTool struct {
	Type        string          `json:"type"`
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
	Strict      bool            `json:"strict"`
}

type responsesInput struct {
	Type      string `json:"type"`
	Role      Role   `json:"role,omitempty"`
	Phase     string `json:"phase,omitempty"`
	Content   any    `json:"content,omitempty"` // a string, or []responsesPart when there are images
	CallID    string `json:"call_id,omitempty"`
	Name      string `json:"name,omitempty"`
	Arguments string `json:"arguments,omitempty"`
	Output    any    `json:"output,omitempty"` // like Content
}

type responsesPart struct {
	Type     string `json:"type"`
	Text     string `json:"text,omitempty"`
	Refusal  string `json:"refusal,omitempty"`
	ImageURL string `json:"image_url,omitempty"`
}

func (*responsesCodec) encode(options Options, d dialect, request Request) ([]byte, error) {
	body := responsesRequest{Model: options.Model, Instructions: request.System, Stream: true, MaxOutputTokens: options.MaxTokens, Temperature: d.temperature}
	if !d.noExtras {
		body.Include = []string{"reasoning.encrypted_content"}
	}
	if options.Reasoning != "" {
		body.Reasoning = map[string]string{"effort": options.Reasoning}
		if !d.noExtras {
			body.Reasoning["summary"] = "auto"
		}
	}
	for _, tool := range request.Tools {
		body.Tools = append(body.Tools, responsesTool{Type: "function", Name: tool.Name, Description: tool.Description, Parameters: tool.schema()})
	}
	for _, m := range request.Messages {
		switch m.Role {
		case Assistant:
			for _, part := range arrange(m) {
				body.Input = append(body.Input, responsesOutput(part))
			}
		case ToolResult:
			body.Input = append(body.Input, &responsesInput{Type: "function_call_output", CallID: m.CallID, Output: responsesContent(m)})
		default:
			body.Input = append(body.Input, &responsesInput{Type: "message", Role: User, Content: responsesContent(m)})
		}
	}
	return marshal(&body, request)
}

func responsesOutput(part slot) any {
	switch {
	case part.Reasoning != nil:
		return part.Reasoning
	case part.call != nil:
		return &responsesInput{Type: "function_call", CallID: part.call.ID, Name: part.call.Name, Arguments: part.call.Args}
	}
	return &responsesInput{Type: "message", Role: Assistant, Phase: part.Phase, Content: part.text}
}

func responsesContent(m Message) any {
	if len(m.Images) == 0 {
		return m.Text
	}
	parts := []responsesPart{{Type: "input_text", Text: m.Text}}
	for _, image := range m.Images {
		parts = append(parts, responsesPart{Type: "input_image", ImageURL: image.dataURL()})
	}
	return parts
}

type responsesEvent struct {
	Type         string         `json:"type"`
	Delta        string         `json:"delta"`
	OutputIndex  int            `json:"output_index"`
	SummaryIndex int            `json:"summary_index"`
	Item         *responsesItem `json:"item"`
	Response     *response      `json:"response"`
	response                    // of an answer that was not streamed
}

type response struct {
	Status     string          `json:"status"`
	Error      json.RawMessage `json:"error"`
	Output     []responsesItem `json:"output"`
	Incomplete struct {
		Reason string `json:"reason"`
	} `json:"incomplete_details"`
	Usage struct {
		Input   int `json:"input_tokens"`
		Output  int `json:"output_tokens"`
		Details struct {
			Cached     int `json:"cached_tokens"`
			CacheWrite int `json:"cache_write_tokens"`
		} `json:"input_tokens_details"`
		Cost json.RawMessage `json:"cost"`
	} `json:"usage"`
}

type responsesItem struct {
	reasoningItem
	Phase     string          `json:"phase"`
	Content   []responsesPart `json:"content"`
	CallID    string          `json:"call_id"`
	Name      string          `json:"name"`
	Arguments looseString     `json:"arguments"`
}

type reasoningItem struct {
	Type      string          `json:"type"`
	ID        string          `json:"id,omitempty"`
	Summary   []responsesPart `json:"summary"`
	Encrypted string          `json:"encrypted_content"`
}

func (c *responsesCodec) decode(data []byte) error {
	var event responsesEvent
	if err := decodeEvent(data, &event); err != nil {
		return err
	}
	if event.Type == "error" || isSet(event.Error) || event.Type == "" && event.Output == nil && c.events == 1 {
		return &refusal{body: data}
	}
	switch event.Type {
	case "response.output_text.delta", "response.refusal.delta":
		c.item(event.OutputIndex).streamed = true
		c.addText(event.Delta)
	case "response.reasoning_summary_text.delta", "response.reasoning_text.delta":
		c.item(event.OutputIndex).streamed = true
		c.addThought(event.Delta)
	case "response.reasoning_summary_part.added":
		if event.SummaryIndex > 0 {
			c.addThought("\n\n")
		}
	case "response.output_item.added":
		if item := event.Item; item != nil && item.Type == "function_call" {
			*c.item(event.OutputIndex) = itemState{call: c.openCall(item.CallID, item.Name)}
		}
	case "response.function_call_arguments.delta":
		if call := c.item(event.OutputIndex).call; call != nil {
			c.addArgs(call, event.Delta)
		}
	case "response.output_item.done":
		if event.Item != nil {
			c.closeItem(c.item(event.OutputIndex), *event.Item)
			delete(c.items, event.OutputIndex) // some relays give every item the same index
		}
	case "response.completed", "response.incomplete", "response.failed", "":
		if event.Type != "" || event.Output != nil {
			return c.close(cmp.Or(event.Response, &event.response), strings.TrimPrefix(event.Type, "response."))
		}
	}
	return nil
}

func (c *responsesCodec) item(index int) *itemState {
	if c.items == nil {
		c.items = map[int]*itemState{}
	}
	if c.items[index] == nil {
		c.items[index] = &itemState{}
		c.parts = max(c.parts, len(c.items))
	}
	return c.items[index]
}

func (c *responsesCodec) closeItem(state *itemState, item responsesItem) {
	switch item.Type {
	case "message":
		if !state.streamed {
			c.addText(joinParts(item.Content, ""))
		}
		c.place(slot{TextEnd: c.text.Len(), Phase: item.Phase})
	case "reasoning":
		if !state.streamed {
			c.addThought(joinParts(append(item.Summary, item.Content...), "\n\n"))
		}
		if item.Encrypted != "" { // without it the server would look for a stored item
			item.Summary = append([]responsesPart{}, item.Summary...)
			c.place(slot{Reasoning: encoded(item.reasoningItem)})
		}
	case "function_call":
		if state.call == nil {
			state.call = c.openCall(item.CallID, item.Name)
		}
		state.call.id, state.call.name = cmp.Or(item.CallID, state.call.id), cmp.Or(item.Name, state.call.name)
		if args := string(item.Arguments); args != "" && args != state.call.args.String() {
			state.call.args.Reset()
			c.addArgs(state.call, args)
		}
		c.place(slot{Call: true})
	}
}

func joinParts(parts []responsesPart, separator string) string {
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = part.Text + part.Refusal
	}
	return strings.Join(texts, separator)
}

func (c *responsesCodec) close(r *response, ending string) error {
	if isSet(r.Error) {
		return &refusal{body: r.Error}
	}
	// Relays renumber the final list, so it supplies only the kinds of item that the events did not.
	missing := map[string]bool{"reasoning": c.size == 0, "message": !c.wrote, "function_call": len(c.calls) == 0}
	for _, item := range r.Output {
		if missing[item.Type] {
			c.closeItem(&itemState{}, item)
		}
	}
	c.usage = Usage{Input: r.Usage.Input, Output: r.Usage.Output, Cached: r.Usage.Details.Cached, CacheWrite: r.Usage.Details.CacheWrite}
	c.usage.takeCost(r.Usage.Cost)
	switch cmp.Or(r.Status, ending) {
	case "incomplete":
		c.cut = true
		return c.end(cmp.Or(r.Incomplete.Reason, "length"))
	case "failed", "cancelled":
		return c.end("error")
	}
	return c.end("stop")
}
