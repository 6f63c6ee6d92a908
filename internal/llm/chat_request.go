package llm

import (
	"cmp"
	"encoding/json"
)

// chatBody is a request in Chat Completions, as the many servers that copy it want to be asked.
type chatBody struct {
	Model               string          `json:"model"`
	Messages            []chatMessage   `json:"messages"`
	Tools               []chatTool      `json:"tools,omitempty"`
	Stream              bool            `json:"stream"`
	StreamOptions       json.RawMessage `json:"stream_options,omitempty"`
	MaxTokens           int             `json:"max_tokens,omitempty"`
	MaxCompletionTokens int             `json:"max_completion_tokens,omitempty"`
	Temperature         *float64        `json:"temperature,omitempty"`
	Effort              string          `json:"reasoning_effort,omitempty"`

	// Only some services know these.
	CacheKey     string          `json:"prompt_cache_key,omitempty"`
	CacheControl json.RawMessage `json:"cache_control,omitempty"`
	Reasoning    json.RawMessage `json:"reasoning,omitempty"`
	Thinking     json.RawMessage `json:"thinking,omitempty"`
	ToolStream   bool            `json:"tool_stream,omitempty"`
}

func encodeChat(options Options, d dialect, request Request) ([]byte, error) {
	body := chatBody{
		Model: options.Model, Messages: chatMessages(d, request), Stream: true,
		Temperature: d.temperature, Effort: options.Reasoning, CacheKey: d.cacheKey(request),
	}
	for _, tool := range request.Tools {
		body.Tools = append(body.Tools, chatTool{"function", functionOf(tool)})
	}
	limit := options.MaxTokens
	if d.has(statedOutput) {
		limit = cmp.Or(limit, d.defaultOutput)
	}
	if d.has(completionTokens) {
		body.MaxCompletionTokens = limit
	} else {
		body.MaxTokens = limit
	}
	body.addExtensions(d)
	return encodeBody(&body, request)
}

func (b *chatBody) addExtensions(d dialect) {
	if !d.has(noExtras) {
		b.StreamOptions = json.RawMessage(`{"include_usage":true}`)
	}
	if d.has(cacheControl) {
		b.CacheControl = json.RawMessage(ephemeral)
	}
	if d.has(reasoningSwitch) && d.thinksUnasked() && b.Effort == "" {
		b.Reasoning = json.RawMessage(`{"enabled":true}`)
	}
	if d.has(glmOptions) {
		b.Thinking, b.ToolStream = json.RawMessage(`{"type":"enabled","clear_thinking":false}`), len(b.Tools) > 0
		if b.Effort == "none" {
			b.Thinking = json.RawMessage(`{"type":"disabled"}`)
		}
	}
}

type chatTool struct {
	Type     string   `json:"type"`
	Function function `json:"function"`
}

// function is a tool as both of OpenAI's protocols describe it.
type function struct {
	Name        string          `json:"name"`
	Description string          `json:"description"` // llama.cpp refuses a tool without one
	Parameters  json.RawMessage `json:"parameters"`
}

func functionOf(tool Tool) function {
	return function{tool.Name, cmp.Or(tool.Description, tool.Name), tool.schema()}
}

// chatMessage always has content, even if empty: DeepSeek and Ollama refuse a message without it.
type chatMessage struct {
	Role             Role            `json:"role"`
	Content          any             `json:"content"` // a string, or a list of parts when there are images
	ReasoningContent string          `json:"reasoning_content,omitempty"`
	Reasoning        string          `json:"reasoning,omitempty"`
	ReasoningDetails json.RawMessage `json:"reasoning_details,omitempty"`
	ToolCalls        []chatCall      `json:"tool_calls,omitempty"`
	ToolCallID       string          `json:"tool_call_id,omitempty"`
}

type chatCall struct {
	Index        *int            `json:"index,omitempty"`
	ID           string          `json:"id"`
	Type         string          `json:"type"`
	Function     chatFunction    `json:"function"`
	Custom       *chatCustom     `json:"custom,omitempty"`
	ExtraContent json.RawMessage `json:"extra_content,omitempty"` // Gemini's signature
}

// chatCustom is a call with free text for its input, as GPT models send a patch. It goes back as a function's call.
type chatCustom struct {
	Name  string      `json:"name"`
	Input looseString `json:"input"`
}

type chatFunction struct {
	Name      string      `json:"name"`
	Arguments looseString `json:"arguments"` // llama.cpp sends an object
}

// unsignedCall stands in for the signature of a call that Gemini did not make.
const unsignedCall = `{"google":{"thought_signature":"skip_thought_signature_validator"}}`

func chatMessages(d dialect, request Request) []chatMessage {
	messages := make([]chatMessage, 0, len(request.Messages)+1)
	if request.System != "" {
		messages = append(messages, chatMessage{Role: "system", Content: request.System})
	}
	addUser := func(text string, images []Image) {
		if d.has(alternate) && len(messages) > 0 && messages[len(messages)-1].Role == ToolResult {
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
			messages = append(messages, chatMessage{Role: ToolResult, Content: m.Text, ToolCallID: m.CallID})
			images = append(images, m.Images...)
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

type chatPart struct {
	Type  string     `json:"type"`
	Text  string     `json:"text,omitempty"`
	Image *chatImage `json:"image_url,omitempty"`
	File  *chatFile  `json:"file,omitempty"`
}

type chatImage struct {
	URL string `json:"url"`
}

type chatFile struct {
	Name string `json:"filename"`
	Data string `json:"file_data"`
}

func chatContent(text string, images []Image) any {
	if len(images) == 0 {
		return text
	}
	parts := []chatPart{{Type: "text", Text: text}}
	for _, image := range images {
		if image.IsPDF() {
			parts = append(parts, chatPart{Type: "file", File: &chatFile{pdfName, image.dataURL()}})
		} else {
			parts = append(parts, chatPart{Type: "image_url", Image: &chatImage{image.dataURL()}})
		}
	}
	return parts
}

func chatAssistant(d dialect, m Message) chatMessage {
	message := chatMessage{Role: Assistant, Content: m.Text}
	kept := nativeOf[chatNative](m)
	switch {
	case d.has(noReasoning):
	case kept.Details != nil:
		message.ReasoningDetails = kept.Details
	case kept.Field == "reasoning":
		message.Reasoning = m.Thought
	case kept.Field == "reasoning_content":
		message.ReasoningContent = m.Thought
	}
	if d.has(padReasoning) {
		message.ReasoningContent = cmp.Or(message.ReasoningContent, "(none)")
	}
	for i, call := range m.Calls {
		entry := chatCall{ID: call.ID, Type: "function", Function: chatFunction{call.Name, looseString(call.Args)}}
		if i < len(kept.Extras) && isSet(kept.Extras[i]) {
			entry.ExtraContent = kept.Extras[i]
		} else if d.has(signCalls) && i == 0 {
			entry.ExtraContent = json.RawMessage(unsignedCall)
		}
		message.ToolCalls = append(message.ToolCalls, entry)
	}
	return message
}
