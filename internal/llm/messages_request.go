package llm

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
)

// sendMessages asks in Anthropic's Messages protocol.
func sendMessages(x *exchange, request Request) error {
	options, d, fields := x.client.options, x.dialect, x.overrides.fields
	budget, err := strconv.Atoi(options.Reasoning)
	switch {
	case err == nil && budget > 0:
		fields["thinking"] = thinking{Type: "enabled", Budget: budget}
	case err != nil && options.Reasoning != "" && options.Reasoning != "none":
		fields["thinking"] = thinking{Type: "adaptive"}
		fields["output_config"] = map[string]string{"effort": options.Reasoning}
	}
	fields["max_tokens"] = cmp.Or(options.MaxTokens, max(budget, 0)+d.defaultOutput)
	var system []block
	if request.System != "" {
		system = []block{{Type: "text", Text: request.System}}
		fields["system"] = system
	}
	turns := messagesTurns(request.Messages)
	if !d.has(noExtras) {
		markForCache(system, turns)
	}
	if d.temperature != nil {
		fields["temperature"] = *d.temperature
	}
	fields["model"], fields["messages"], fields["stream"] = options.Model, turns, true
	setTools(x.overrides, request.Tools, func(tool Tool) messagesTool { return messagesTool{tool.Name, tool.Description, tool.schema()} })
	return x.send(http.MethodPost, "/v1/messages", strings.NewReader("{}"))
}

const ephemeral = `{"type":"ephemeral"}`

// markForCache marks the end of the system prompt and of the history.
// It repeats the mark of the previous request, since the server looks back only a few blocks for it.
func markForCache(system []block, turns []messagesTurn) {
	if len(system) > 0 {
		system[0].CacheControl = json.RawMessage(ephemeral)
	}
	for _, at := range []int{len(turns) - 1, len(turns) - 3} {
		if at >= 0 {
			blocks := turns[at].Content
			blocks[len(blocks)-1].CacheControl = json.RawMessage(ephemeral)
		}
	}
}

type thinking struct {
	Budget int    `json:"budget_tokens,omitempty"`
	Type   string `json:"type"`
}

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
