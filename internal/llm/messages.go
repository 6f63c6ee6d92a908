package llm

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/segmentio/encoding/json"
)

// messagesCodec speaks Anthropic's Messages protocol.
type messagesCodec struct {
	layout
	blocks map[int]*openBlock
	counts messagesUsage
	reason string
}

type openBlock struct {
	block
	call                *draftCall
	thinking, signature strings.Builder
}

type messagesRequest struct {
	Model        string            `json:"model"`
	MaxTokens    int               `json:"max_tokens"`
	System       []block           `json:"system,omitempty"`
	Tools        []messagesTool    `json:"tools,omitempty"`
	Messages     []messagesTurn    `json:"messages"`
	Stream       bool              `json:"stream"`
	Temperature  *float64          `json:"temperature,omitempty"`
	Thinking     *messagesThinking `json:"thinking,omitempty"`
	OutputConfig map[string]string `json:"output_config,omitempty"`
}

type messagesThinking struct {
	Type   string `json:"type"`
	Budget int    `json:"budget_tokens,omitempty"`
}

type messagesTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"input_schema"`
}

type messagesTurn struct {
	Role    Role    `json:"role"`
	Content []block `json:"content"`
}

type block struct {
	Type         string          `json:"type"`
	Text         string          `json:"text,omitempty"`
	Thinking     *string         `json:"thinking,omitempty"` // must go back even when empty
	Signature    string          `json:"signature,omitempty"`
	Data         string          `json:"data,omitempty"`
	ID           string          `json:"id,omitempty"`
	Name         string          `json:"name,omitempty"`
	Input        json.RawMessage `json:"input,omitempty"`
	ToolUseID    string          `json:"tool_use_id,omitempty"`
	Content      any             `json:"content,omitempty"` // a string, or []block when there are images
	IsError      bool            `json:"is_error,omitempty"`
	Source       *imageSource    `json:"source,omitempty"`
	CacheControl json.RawMessage `json:"cache_control,omitempty"`
}

type imageSource struct {
	Type      string `json:"type"`
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}

func (*messagesCodec) encode(options Options, d dialect, request Request) ([]byte, error) {
	body := messagesRequest{Model: options.Model, Messages: messagesTurns(request.Messages), Stream: true, Temperature: d.temperature}
	budget, err := strconv.Atoi(options.Reasoning)
	switch {
	case err == nil && budget > 0:
		body.Thinking = &messagesThinking{Type: "enabled", Budget: budget}
	case err != nil && options.Reasoning != "" && options.Reasoning != "none":
		body.Thinking, body.OutputConfig = &messagesThinking{Type: "adaptive"}, map[string]string{"effort": options.Reasoning}
	}
	body.MaxTokens = cmp.Or(options.MaxTokens, max(budget, 0)+d.defaultOutput)
	for _, tool := range request.Tools {
		body.Tools = append(body.Tools, messagesTool{tool.Name, tool.Description, tool.schema()})
	}
	if request.System != "" {
		body.System = []block{{Type: "text", Text: request.System}}
	}
	if !d.noExtras {
		// The mark of the previous request is repeated, since the server looks back only a few blocks for it.
		markForCache(body.System)
		for at := len(body.Messages) - 1; at >= max(len(body.Messages)-3, 0); at -= 2 {
			markForCache(body.Messages[at].Content)
		}
	}
	return marshal(&body, request)
}

func markForCache(blocks []block) {
	if len(blocks) > 0 {
		blocks[len(blocks)-1].CacheControl = json.RawMessage(`{"type":"ephemeral"}`)
	}
}

func messagesTurns(messages []Message) []messagesTurn {
	turns := make([]messagesTurn, 0, len(messages))
	add := func(role Role, blocks ...block) {
		if len(turns) == 0 || turns[len(turns)-1].Role != role {
			turns = append(turns, messagesTurn{Role: role})
		}
		last := &turns[len(turns)-1]
		last.Content = append(last.Content, blocks...)
	}
	for _, m := range messages {
		switch m.Role {
		case Assistant:
			for _, part := range arrange(m) {
				add(Assistant, outputBlock(part))
			}
		case ToolResult:
			result := block{Type: "tool_result", ToolUseID: m.CallID, Content: m.Text, IsError: m.Failed}
			if len(m.Images) > 0 {
				result.Content = inputBlocks(m)
			}
			add(User, result)
		default:
			add(User, inputBlocks(m)...)
		}
	}
	return turns
}

func outputBlock(part slot) block {
	switch {
	case part.Reasoning != nil:
		return nativeOf[block](Message{Native: &Native{Data: part.Reasoning}})
	case part.call != nil:
		return block{Type: "tool_use", ID: part.call.ID, Name: part.call.Name, Input: json.RawMessage(part.call.Args)}
	}
	return block{Type: "text", Text: part.text}
}

func inputBlocks(m Message) []block {
	blocks := []block{{Type: "text", Text: m.Text}}
	for _, image := range m.Images {
		blocks = append(blocks, block{Type: "image", Source: &imageSource{"base64", image.MediaType, image.Data}})
	}
	return blocks
}

type messagesEvent struct {
	Type    string          `json:"type"`
	Error   json.RawMessage `json:"error"`
	Index   int             `json:"index"`
	Block   *block          `json:"content_block"`
	Usage   *messagesUsage  `json:"usage"`
	Message struct {
		Usage *messagesUsage `json:"usage"`
	} `json:"message"`
	Delta struct {
		Text        string `json:"text"`
		Thinking    string `json:"thinking"`
		Signature   string `json:"signature"`
		PartialJSON string `json:"partial_json"`
		StopReason  string `json:"stop_reason"`
	} `json:"delta"`

	// An answer that was not streamed has these.
	Content    []block `json:"content"`
	StopReason string  `json:"stop_reason"`
}

type messagesUsage struct {
	Input      int             `json:"input_tokens"`
	Cached     int             `json:"cache_read_input_tokens"`
	CacheWrite int             `json:"cache_creation_input_tokens"`
	Output     int             `json:"output_tokens"`
	Cost       json.RawMessage `json:"cost"`
}

func (c *messagesCodec) decode(data []byte) error {
	var event messagesEvent
	if err := decodeEvent(data, &event); err != nil {
		return err
	}
	if isSet(event.Error) || event.Type == "error" || event.Type == "" && c.events == 1 {
		return &refusal{body: data}
	}
	c.count(cmp.Or(event.Usage, event.Message.Usage))
	switch event.Type {
	case "content_block_start":
		if event.Block != nil {
			c.open(event.Index, *event.Block)
		}
	case "content_block_delta":
		c.addText(event.Delta.Text)
		c.addThought(event.Delta.Thinking)
		if open := c.blocks[event.Index]; open != nil && open.call != nil {
			c.addArgs(open.call, event.Delta.PartialJSON)
		} else if open != nil {
			open.thinking.WriteString(event.Delta.Thinking)
			open.signature.WriteString(event.Delta.Signature)
			c.size += len(event.Delta.Signature)
		}
	case "content_block_stop":
		c.close(event.Index)
	case "message_delta":
		c.reason = cmp.Or(event.Delta.StopReason, c.reason)
	case "message", "message_stop":
		for i, whole := range event.Content {
			c.open(i, whole)
			c.close(i)
		}
		return c.end(cmp.Or(event.StopReason, c.reason, "stop"))
	}
	return nil
}

// count takes the latest of each figure: they are totals, and an event may leave some out.
func (c *messagesCodec) count(u *messagesUsage) {
	if u == nil {
		return
	}
	n := &c.counts
	n.Input, n.Cached, n.CacheWrite, n.Output = cmp.Or(u.Input, n.Input), cmp.Or(u.Cached, n.Cached), cmp.Or(u.CacheWrite, n.CacheWrite), cmp.Or(u.Output, n.Output)
	c.usage = Usage{Input: n.Input + n.Cached + n.CacheWrite, Cached: n.Cached, CacheWrite: n.CacheWrite, Output: n.Output}
	c.usage.takeCost(u.Cost)
}

func (c *messagesCodec) open(index int, start block) {
	if c.blocks == nil {
		c.blocks = map[int]*openBlock{}
	}
	open := &openBlock{block: start}
	c.blocks[index] = open
	c.parts = max(c.parts, len(c.blocks))
	c.size += len(start.Input) + len(start.Data) + len(start.Signature)
	c.addText(start.Text)
	if start.Thinking != nil {
		open.thinking.WriteString(*start.Thinking)
		c.addThought(*start.Thinking)
	}
	if start.Type == "tool_use" {
		open.call = c.openCall(start.ID, start.Name)
	}
}

func (c *messagesCodec) close(index int) {
	open := c.blocks[index]
	if open == nil {
		return
	}
	delete(c.blocks, index)
	switch open.Type {
	case "text":
		c.place(slot{TextEnd: c.text.Len()})
	case "thinking":
		c.place(slot{Reasoning: encoded(block{Type: open.Type, Thinking: new(open.thinking.String()), Signature: open.Signature + open.signature.String()})})
	case "redacted_thinking":
		c.place(slot{Reasoning: encoded(block{Type: open.Type, Data: open.Data})})
	case "tool_use":
		if open.call.args.Len() == 0 {
			c.addArgs(open.call, string(open.Input))
		}
		c.place(slot{Call: true})
	}
}
