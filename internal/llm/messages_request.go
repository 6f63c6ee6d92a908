package llm

import (
	"cmp"
	"encoding/json"
	"strconv"
)

// messagesBody is a request in Anthropic's Messages protocol.
type messagesBody struct {
	Model       string            `json:"model"`
	System      []block           `json:"system,omitempty"`
	Messages    []messagesTurn    `json:"messages"`
	Tools       []messagesTool    `json:"tools,omitempty"`
	Stream      bool              `json:"stream"`
	MaxTokens   int               `json:"max_tokens"`
	Temperature *float64          `json:"temperature,omitempty"`
	Thinking    *thinkingOptions  `json:"thinking,omitempty"`
	Output      map[string]string `json:"output_config,omitempty"`
}

func encodeMessages(options Options, d dialect, request Request) ([]byte, error) {
	body := messagesBody{Model: options.Model, Messages: messagesTurns(request.Messages), Stream: true, Temperature: d.temperature}
	if request.System != "" {
		body.System = []block{{Type: "text", Text: &request.System}}
	}
	for _, tool := range request.Tools {
		body.Tools = append(body.Tools, messagesTool{tool.Name, tool.Description, tool.schema()})
	}
	if !d.has(noExtras) {
		markForCache(body.System, body.Messages)
	}
	body.askForThinking(options, d)
	return encodeBody(&body, request)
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

// askForThinking also sets the output limit, which thinking counts against.
func (b *messagesBody) askForThinking(options Options, d dialect) {
	effort := options.Reasoning
	budget, err := strconv.Atoi(effort)
	b.MaxTokens = cmp.Or(options.MaxTokens, max(budget, 0)+d.defaultOutput)
	switch {
	case effort == "none", err == nil && budget <= 0, effort == "" && !d.thinksUnasked():
	case budget > 0:
		b.Thinking = &thinkingOptions{Type: "enabled", Budget: budget}
	case d.has(thinkingBudget):
		if budget = min(cmp.Or(budgets[effort], usualBudget), b.MaxTokens/2); budget >= smallestBudget {
			b.Thinking = &thinkingOptions{Type: "enabled", Budget: budget}
		}
	default:
		b.Thinking = &thinkingOptions{Type: "adaptive"}
		if effort != "" {
			b.Output = map[string]string{"effort": effort}
		}
		if d.has(summaries) {
			b.Thinking.Display = "summarized" // or the newest models send their thinking with no text
		}
	}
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
