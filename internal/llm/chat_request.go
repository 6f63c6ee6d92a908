package llm

import (
	"cmp"
	"encoding/json"

	"github.com/sashabaranov/go-openai"
)

// sendChat asks in Chat Completions, as the many servers that copy it want to be asked.
func sendChat(x *exchange, request Request) error {
	options, d := x.client.options, x.dialect
	body := openai.ChatCompletionRequest{ReasoningEffort: options.Reasoning}
	if !d.has(noExtras) {
		body.StreamOptions = &openai.StreamOptions{IncludeUsage: true}
	}
	limit := options.MaxTokens
	if d.has(statedOutput) {
		limit = cmp.Or(limit, d.defaultOutput)
	}
	if d.has(completionTokens) {
		body.MaxCompletionTokens = limit
	} else {
		body.MaxTokens = limit //nolint:staticcheck // only OpenAI has retired it
	}
	// Given the model's name, go-openai would refuse settings that OpenAI refuses, at a relay too.
	x.overrides.fields["model"] = options.Model
	if d.temperature != nil {
		x.overrides.fields["temperature"] = *d.temperature // go-openai would leave out a zero
	}
	addChatExtensions(x, request)
	x.overrides.fields["messages"] = chatMessages(d, request)
	setTools(x.overrides, request.Tools, newChatTool)
	_, err := x.openAI().CreateChatCompletionStream(x.ctx, body)
	return err
}

// addChatExtensions sets the fields that only some services know.
func addChatExtensions(x *exchange, request Request) {
	d, fields, effort := x.dialect, x.overrides.fields, x.client.options.Reasoning
	if key := d.cacheKey(request); key != "" {
		fields["prompt_cache_key"] = key
	}
	if d.has(cacheControl) {
		fields["cache_control"] = json.RawMessage(ephemeral)
	}
	if d.has(reasoningSwitch) && d.thinksUnasked() && effort == "" {
		fields["reasoning"] = json.RawMessage(`{"enabled":true}`)
	}
	if d.has(glmOptions) {
		fields["thinking"] = json.RawMessage(`{"type":"enabled","clear_thinking":false}`)
		if effort == "none" {
			fields["thinking"] = json.RawMessage(`{"type":"disabled"}`)
		}
		if len(request.Tools) > 0 {
			fields["tool_stream"] = true
		}
	}
}

// chatTool is openai.Tool without its slow MarshalJSON. See [overrides].
type chatTool openai.Tool

func newChatTool(tool Tool) chatTool {
	return chatTool{Type: openai.ToolTypeFunction, Function: new(openAIFunction(tool))}
}

func openAIFunction(tool Tool) openai.FunctionDefinition {
	// go-openai leaves out an empty description, and llama.cpp refuses a tool without one.
	return openai.FunctionDefinition{Name: tool.Name, Description: cmp.Or(tool.Description, tool.Name), Parameters: tool.schema()}
}

// chatMessage replaces openai.ChatCompletionMessage, which has only one of the three fields for reasoning,
// and leaves out empty content, without which DeepSeek and Ollama refuse the message.
type chatMessage struct {
	Role             Role            `json:"role"`
	Content          any             `json:"content"` // a string, or a list of parts when there are images
	ReasoningContent string          `json:"reasoning_content,omitempty"`
	Reasoning        string          `json:"reasoning,omitempty"`
	ReasoningDetails json.RawMessage `json:"reasoning_details,omitempty"`
	ToolCalls        []chatCall      `json:"tool_calls,omitempty"`
	ToolCallID       string          `json:"tool_call_id,omitempty"`
}

// chatCall replaces openai.ToolCall, which lacks Gemini's signature, and fails on the arguments that llama.cpp sends as an object.
type chatCall struct {
	Index        *int            `json:"index,omitempty"`
	ID           string          `json:"id"`
	Type         openai.ToolType `json:"type"`
	Function     chatFunction    `json:"function"`
	Custom       *chatCustom     `json:"custom,omitempty"`
	ExtraContent json.RawMessage `json:"extra_content,omitempty"`
}

// chatCustom is a call with free text for its input, as GPT models send a patch. It goes back as a function's call.
type chatCustom struct {
	Name  string      `json:"name"`
	Input looseString `json:"input"`
}

type chatFunction struct {
	Name      string      `json:"name"`
	Arguments looseString `json:"arguments"`
}

// unsignedCall stands in for the signature of a call that Gemini did not make.
const unsignedCall = `{"google":{"thought_signature":"skip_thought_signature_validator"}}`

func chatMessages(d dialect, request Request) []chatMessage {
	messages := make([]chatMessage, 0, len(request.Messages)+1)
	if request.System != "" {
		messages = append(messages, chatMessage{Role: openai.ChatMessageRoleSystem, Content: request.System})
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

func chatContent(text string, images []Image) any {
	if len(images) == 0 {
		return text
	}
	parts := []any{openai.ChatMessagePart{Type: openai.ChatMessagePartTypeText, Text: text}}
	for _, image := range images {
		if image.IsPDF() {
			parts = append(parts, chatFilePart{"file", chatFile{Name: pdfName, Data: image.dataURL()}})
			continue
		}
		url := &openai.ChatMessageImageURL{URL: image.dataURL()}
		parts = append(parts, openai.ChatMessagePart{Type: openai.ChatMessagePartTypeImageURL, ImageURL: url})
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
		entry := chatCall{ID: call.ID, Type: openai.ToolTypeFunction, Function: chatFunction{call.Name, looseString(call.Args)}}
		if i < len(kept.Extras) && isSet(kept.Extras[i]) {
			entry.ExtraContent = kept.Extras[i]
		} else if d.has(signCalls) && i == 0 {
			entry.ExtraContent = json.RawMessage(unsignedCall)
		}
		message.ToolCalls = append(message.ToolCalls, entry)
	}
	return message
}
