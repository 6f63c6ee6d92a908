package llm

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strconv"

	"github.com/anthropics/anthropic-sdk-go/v2"
)

// sendMessages asks in Anthropic's Messages protocol.
func sendMessages(x *exchange, request Request) error {
	options, d := x.client.options, x.dialect
	params := anthropic.MessageNewParams{Model: options.Model}
	budget, err := strconv.Atoi(options.Reasoning)
	switch {
	case err == nil && budget > 0:
		params.Thinking = anthropic.ThinkingConfigParamOfEnabled(int64(budget))
	case err != nil && options.Reasoning != "" && options.Reasoning != "none":
		params.Thinking.OfAdaptive = &anthropic.ThinkingConfigAdaptiveParam{}
		params.OutputConfig.Effort = anthropic.OutputConfigEffort(options.Reasoning)
	}
	params.MaxTokens = int64(cmp.Or(options.MaxTokens, max(budget, 0)+d.defaultOutput))
	if request.System != "" {
		params.System = []anthropic.TextBlockParam{{Text: request.System}}
	}
	turns := messagesTurns(request.Messages)
	if !d.has(noExtras) {
		markForCache(params.System, turns)
	}
	if d.temperature != nil {
		x.overrides.fields["temperature"] = *d.temperature // the SDK has no field for it
	}
	x.overrides.fields["messages"] = turns
	setTools(x.overrides, request.Tools, func(tool Tool) messagesTool { return messagesTool{tool.Name, tool.Description, tool.schema()} })
	// Messages.NewStreaming would set this, but for some models it prints a warning over the screen.
	x.overrides.fields["stream"] = true
	return x.anthropic().Post(x.ctx, "v1/messages", params, new(*http.Response))
}

// markForCache marks the end of the system prompt and of the history.
// It repeats the mark of the previous request, since the server looks back only a few blocks for it.
func markForCache(system []anthropic.TextBlockParam, turns []messagesTurn) {
	if len(system) > 0 {
		system[0].CacheControl = anthropic.NewCacheControlEphemeralParam()
	}
	for _, at := range []int{len(turns) - 1, len(turns) - 3} {
		if at >= 0 {
			blocks := turns[at].Content
			blocks[len(blocks)-1].CacheControl = json.RawMessage(`{"type":"ephemeral"}`)
		}
	}
}

// The types below replace the SDK's ToolParam and MessageParam, which only its own, slower encoder can write. See [overrides].

type messagesTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"input_schema"`
}

type messagesTurn struct {
	Role    Role    `json:"role"`
	Content []block `json:"content"` // never empty
}

// A block of reasoning is also stored in saved conversations.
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
		return decoded[block](part.Reasoning)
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
