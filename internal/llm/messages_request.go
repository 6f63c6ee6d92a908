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
	fields["max_tokens"] = askForThinking(x)
	var system []block
	if request.System != "" {
		system = []block{{Type: "text", Text: &request.System}}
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

type thinkingOptions struct {
	Budget  int    `json:"budget_tokens,omitempty"`
	Type    string `json:"type"`
	Display string `json:"display,omitempty"`
}

// The budget for a model that needs one, when the options give none, and the least that Anthropic takes.
const usualBudget, smallestBudget = 8000, 1024

// budgets stand for the efforts, for a model that knows none.
var budgets = map[string]int{"minimal": smallestBudget, "low": 2048, "high": 16000, "xhigh": 24000, "max": 32000}

// askForThinking returns the output limit, which thinking counts against.
func askForThinking(x *exchange) (maxTokens int) {
	options, d, fields := x.client.options, x.dialect, x.overrides.fields
	effort := options.Reasoning
	budget, err := strconv.Atoi(effort)
	maxTokens = cmp.Or(options.MaxTokens, max(budget, 0)+d.defaultOutput)
	asked := thinkingOptions{Type: "enabled", Budget: budget}
	switch {
	case effort == "none", err == nil && budget <= 0, effort == "" && !d.thinksUnasked():
		return maxTokens
	case budget > 0:
	case d.has(thinkingBudget):
		if asked.Budget = min(cmp.Or(budgets[effort], usualBudget), maxTokens/2); asked.Budget < smallestBudget {
			return maxTokens
		}
	default:
		asked.Type = "adaptive"
		if effort != "" {
			fields["output_config"] = map[string]string{"effort": effort}
		}
	}
	if d.has(summaries) && asked.Type == "adaptive" {
		asked.Display = "summarized" // or the newest models send their thinking with no text
	}
	fields["thinking"] = asked
	return maxTokens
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
	Text         *string         `json:"text,omitempty"` // this and the next must go back even when empty
	Thinking     *string         `json:"thinking,omitempty"`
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
	case part.Verbatim != nil:
		return decoded[block](part.Verbatim)
	case part.call != nil:
		return block{Type: "tool_use", ID: part.call.ID, Name: part.call.Name, Input: json.RawMessage(part.call.Args)}
	}
	return block{Type: "text", Text: new(part.text)}
}

func inputBlocks(m Message) []block {
	blocks := []block{{Type: "text", Text: new(m.Text)}}
	for _, image := range m.Images {
		kind := "image"
		if image.IsPDF() {
			kind = "document"
		}
		blocks = append(blocks, block{Type: kind, Source: &imageSource{"base64", image.MediaType, image.Data}})
	}
	return blocks
}
