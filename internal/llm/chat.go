package llm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/segmentio/encoding/json"
)

// chatCodec speaks Chat Completions, as the many servers that copy it do.
type chatCodec struct {
	*draft
	indexes []int // the server's index of each call
	kept    chatNative
	details []*joinedDetail
}

// chatNative says how the reasoning arrived, which is how it must go back.
type chatNative struct {
	Field   string            `json:"field,omitempty"` // the one that carried the message's Thought
	Details json.RawMessage   `json:"details,omitempty"`
	Extras  []json.RawMessage `json:"extras,omitempty"` // each call's extra_content
}

type chatRequest struct {
	Model               string          `json:"model"`
	Messages            []chatMessage   `json:"messages"`
	Tools               []chatTool      `json:"tools,omitempty"`
	Stream              bool            `json:"stream"`
	StreamOptions       json.RawMessage `json:"stream_options,omitempty"`
	MaxTokens           int             `json:"max_tokens,omitempty"`
	MaxCompletionTokens int             `json:"max_completion_tokens,omitempty"`
	Temperature         *float64        `json:"temperature,omitempty"`
	ReasoningEffort     string          `json:"reasoning_effort,omitempty"`
}

type chatMessage struct {
	Role             Role            `json:"role"`
	Content          any             `json:"content"` // a string, or []chatPart when there are images
	ReasoningContent string          `json:"reasoning_content,omitempty"`
	Reasoning        string          `json:"reasoning,omitempty"`
	ReasoningDetails json.RawMessage `json:"reasoning_details,omitempty"`
	ToolCalls        []chatCall      `json:"tool_calls,omitempty"`
	ToolCallID       string          `json:"tool_call_id,omitempty"`
}

type chatPart struct {
	Type     string            `json:"type"`
	Text     string            `json:"text,omitempty"`
	ImageURL map[string]string `json:"image_url,omitempty"`
}

type chatCall struct {
	Index    *int   `json:"index,omitempty"`
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string      `json:"name"`
		Arguments looseString `json:"arguments"`
	} `json:"function"`
	ExtraContent json.RawMessage `json:"extra_content,omitempty"`
}

type chatTool struct {
	Type     string `json:"type"`
	Function struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		Parameters  json.RawMessage `json:"parameters"`
	} `json:"function"`
}

func (*chatCodec) encode(options Options, d dialect, request Request) ([]byte, error) {
	body := chatRequest{Model: options.Model, Messages: chatMessages(d, request), Stream: true, Temperature: d.temperature, ReasoningEffort: options.Reasoning}
	if !d.noExtras {
		body.StreamOptions = json.RawMessage(`{"include_usage":true}`)
	}
	if d.completionTokens {
		body.MaxCompletionTokens = options.MaxTokens
	} else {
		body.MaxTokens = options.MaxTokens
	}
	for _, tool := range request.Tools {
		entry := chatTool{Type: "function"}
		entry.Function.Name, entry.Function.Description, entry.Function.Parameters = tool.Name, tool.Description, tool.schema()
		body.Tools = append(body.Tools, entry)
	}
	return marshal(&body, request)
}

func chatMessages(d dialect, request Request) []chatMessage {
	messages := make([]chatMessage, 0, len(request.Messages)+1)
	if request.System != "" {
		messages = append(messages, chatMessage{Role: "system", Content: request.System})
	}
	addUser := func(text string, images []Image) {
		if d.alternate && len(messages) > 0 && messages[len(messages)-1].Role == ToolResult {
			messages = append(messages, chatAssistant(d, Message{Text: "OK."}))
		}
		messages = append(messages, chatMessage{Role: User, Content: chatContent(text, images)})
	}
	// A tool's message cannot hold images, so they travel in a user message after the last result.
	var images []Image
	for i, m := range request.Messages {
		switch m.Role {
		case Assistant:
			messages = append(messages, chatAssistant(d, m))
		case ToolResult:
			messages, images = append(messages, chatMessage{Role: ToolResult, Content: m.Text, ToolCallID: m.CallID}), append(images, m.Images...)
			if len(images) > 0 && (i+1 == len(request.Messages) || request.Messages[i+1].Role == Assistant) {
				addUser("The images from the results above.", images)
				images = nil
			}
		default:
			addUser(m.Text, append(images, m.Images...))
			images = nil
		}
	}
	return messages
}

func chatContent(text string, images []Image) any {
	if len(images) == 0 {
		return text
	}
	parts := []chatPart{{Type: "text", Text: text}}
	for _, image := range images {
		parts = append(parts, chatPart{Type: "image_url", ImageURL: map[string]string{"url": image.dataURL()}})
	}
	return parts
}

func chatAssistant(d dialect, m Message) chatMessage {
	message := chatMessage{Role: Assistant, Content: m.Text, ToolCalls: make([]chatCall, len(m.Calls))}
	kept := nativeOf[chatNative](m)
	switch {
	case d.noReasoning:
	case kept.Details != nil:
		message.ReasoningDetails = kept.Details
	case kept.Field == "reasoning":
		message.Reasoning = m.Thought
	case kept.Field == "reasoning_content":
		message.ReasoningContent = m.Thought
	}
	if d.padReasoning {
		message.ReasoningContent = cmp.Or(message.ReasoningContent, "(none)")
	}
	for i, call := range m.Calls {
		entry := &message.ToolCalls[i]
		entry.ID, entry.Type, entry.Function.Name, entry.Function.Arguments = call.ID, "function", call.Name, looseString(call.Args)
		if i < len(kept.Extras) && isSet(kept.Extras[i]) {
			entry.ExtraContent = kept.Extras[i]
		} else if d.signCalls && i == 0 {
			entry.ExtraContent = json.RawMessage(`{"google":{"thought_signature":"skip_thought_signature_validator"}}`)
		}
	}
	return message
}

type chatChunk struct {
	Error   json.RawMessage `json:"error"`
	Usage   *chatUsage      `json:"usage"`
	Choices []struct {
		Error        json.RawMessage `json:"error"`
		Usage        *chatUsage      `json:"usage"`
		Delta        *chatDelta      `json:"delta"`
		Message      *chatDelta      `json:"message"` // of an answer that was not streamed
		FinishReason string          `json:"finish_reason"`
	} `json:"choices"`

	// An error may also come as one of these.
	Message looseString `json:"message"`
	Msg     looseString `json:"msg"`
	Detail  looseString `json:"detail"`
}

type chatDelta struct {
	Content          chatText          `json:"content"`
	Refusal          string            `json:"refusal"`
	ReasoningContent string            `json:"reasoning_content"`
	Reasoning        string            `json:"reasoning"`
	ReasoningDetails []reasoningDetail `json:"reasoning_details"`
	ToolCalls        []chatCall        `json:"tool_calls"`
	ExtraContent     json.RawMessage   `json:"extra_content"`
}

// chatText is content, which a few servers send as a list of parts.
type chatText string

func (t *chatText) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return unmarshal(data, (*string)(t))
	}
	var parts []chatPart
	err := unmarshal(data, &parts)
	var text strings.Builder
	for _, part := range parts {
		text.WriteString(part.Text)
	}
	*t = chatText(text.String())
	return err
}

type chatUsage struct {
	Prompt     int `json:"prompt_tokens"`
	Completion int `json:"completion_tokens"`
	Details    struct {
		Cached     int `json:"cached_tokens"`
		CacheWrite int `json:"cache_write_tokens"`
	} `json:"prompt_tokens_details"`
	CacheHit int             `json:"prompt_cache_hit_tokens"`
	Cached   int             `json:"cached_tokens"`
	Cost     json.RawMessage `json:"cost"`
}

func (c *chatCodec) count(u *chatUsage) {
	if u != nil && u.Prompt+u.Completion > 0 {
		c.usage = Usage{Input: u.Prompt, Output: u.Completion, Cached: cmp.Or(u.Details.Cached, u.CacheHit, u.Cached), CacheWrite: u.Details.CacheWrite}
		c.usage.takeCost(u.Cost)
	}
}

func (c *chatCodec) decode(event []byte) error {
	var chunk chatChunk
	if err := decodeEvent(event, &chunk); err != nil {
		return err
	}
	if isSet(chunk.Error) || chunk.Choices == nil && chunk.Usage == nil && chunk.Message+chunk.Msg+chunk.Detail != "" {
		return &refusal{body: event}
	}
	c.count(chunk.Usage)
	if len(chunk.Choices) == 0 {
		return nil
	}
	choice := chunk.Choices[0]
	if isSet(choice.Error) {
		return &refusal{body: choice.Error}
	}
	c.count(choice.Usage)
	if choice.Delta != nil {
		c.add(choice.Delta)
	} else if choice.Message != nil && c.size == 0 {
		for i := range choice.Message.ToolCalls {
			choice.Message.ToolCalls[i].Index = &i
		}
		c.add(choice.Message)
		return c.end(cmp.Or(choice.FinishReason, "stop"))
	}
	return c.end(choice.FinishReason)
}

func (c *chatCodec) add(delta *chatDelta) {
	thought := cmp.Or(delta.ReasoningContent, delta.Reasoning)
	if delta.ReasoningContent != "" {
		c.kept.Field = "reasoning_content"
	} else if thought != "" {
		c.kept.Field = "reasoning"
	}
	c.addThought(thought)
	for _, detail := range delta.ReasoningDetails {
		c.addDetail(detail)
		if thought == "" {
			c.showThought(detail.Text + detail.Summary)
		}
	}
	c.addText(string(delta.Content) + delta.Refusal)
	for _, piece := range delta.ToolCalls {
		if len(c.indexes) > maxParts {
			return
		}
		at := c.callFor(piece)
		call := c.calls[at]
		call.id, call.name = cmp.Or(call.id, piece.ID), cmp.Or(call.name, piece.Function.Name)
		c.addArgs(call, string(piece.Function.Arguments))
		c.keepExtra(at, piece.ExtraContent)
	}
	if len(c.calls) > 0 {
		c.keepExtra(len(c.calls)-1, delta.ExtraContent)
	}
}

// callFor finds the call that a piece continues, or opens one. Servers leave out the index, the id or both, or repeat them.
func (c *chatCodec) callFor(piece chatCall) int {
	index, name, args := 0, piece.Function.Name, string(piece.Function.Arguments)
	if piece.Index != nil {
		index = *piece.Index
	}
	latest := -1
	for at := range slices.Backward(c.indexes) {
		if piece.Index != nil && c.indexes[at] != index {
			continue
		}
		if piece.ID != "" && c.calls[at].id == piece.ID {
			return at
		}
		latest = max(latest, at)
	}
	if latest >= 0 {
		call := c.calls[latest]
		newID := piece.ID != "" && call.id != "" && (name != "" || args == "")
		newName := name != "" && call.name != "" && (name != call.name || call.id == "" && strings.HasPrefix(args, `{"`) && strings.HasSuffix(call.args.String(), "}"))
		if !newID && !newName {
			return latest
		}
	}
	c.indexes = append(c.indexes, index)
	c.openCall(piece.ID, name)
	return len(c.calls) - 1
}

func (c *chatCodec) keepExtra(call int, extra json.RawMessage) {
	if !isSet(extra) {
		return
	}
	for len(c.kept.Extras) <= call {
		c.kept.Extras = append(c.kept.Extras, nil)
	}
	c.kept.Extras[call], c.size = extra, c.size+len(extra)
}

// reasoningDetail is OpenRouter's form of reasoning.
type reasoningDetail struct {
	Type      string `json:"type"`
	Index     int    `json:"index"`
	Format    string `json:"format,omitempty"`
	ID        string `json:"id,omitempty"`
	Text      string `json:"text,omitempty"`
	Summary   string `json:"summary,omitempty"`
	Signature string `json:"signature,omitempty"`
	Data      string `json:"data,omitempty"`
}

type joinedDetail struct {
	reasoningDetail
	text, summary strings.Builder
}

// addDetail joins fragments, because a signature covers the whole text. Encrypted entries stay as they are.
func (c *chatCodec) addDetail(piece reasoningDetail) {
	c.size += len(piece.Text) + len(piece.Summary) + len(piece.Signature) + len(piece.Data)
	at := slices.IndexFunc(c.details, func(d *joinedDetail) bool { return d.Type == piece.Type && d.Index == piece.Index })
	if at < 0 || piece.Data != "" {
		at, c.details, c.parts = len(c.details), append(c.details, &joinedDetail{reasoningDetail: piece}), c.parts+1
	}
	detail := c.details[at]
	detail.text.WriteString(piece.Text)
	detail.summary.WriteString(piece.Summary)
	detail.Signature, detail.ID, detail.Format = cmp.Or(piece.Signature, detail.Signature), cmp.Or(piece.ID, detail.ID), cmp.Or(piece.Format, detail.Format)
}

func (c *chatCodec) native() []byte {
	var details []reasoningDetail
	for _, detail := range c.details {
		detail.Text, detail.Summary = detail.text.String(), detail.summary.String()
		details = append(details, detail.reasoningDetail)
	}
	if details != nil {
		c.kept.Details = encoded(details)
	}
	// An unusual id is sent back as it is only to its maker, so its origin is worth keeping too.
	unusualID := slices.ContainsFunc(c.calls, func(call *draftCall) bool { return !isPlain(call.id, maxIDLength) })
	if c.kept.Field == "" && details == nil && c.kept.Extras == nil && !unusualID {
		return nil
	}
	return encoded(c.kept)
}
