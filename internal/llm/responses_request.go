package llm

import (
	"cmp"
	"strings"
)

// responsesBody is a request in OpenAI's Responses protocol.
type responsesBody struct {
	Model        string              `json:"model"`
	Instructions string              `json:"instructions,omitempty"`
	Input        []any               `json:"input"` // each an inputItem, or JSON that goes back as it came
	Tools        []responsesTool     `json:"tools,omitempty"`
	Stream       bool                `json:"stream"`
	Store        bool                `json:"store"` // always false
	MaxTokens    int                 `json:"max_output_tokens,omitempty"`
	Temperature  *float64            `json:"temperature,omitempty"`
	Reasoning    *responsesReasoning `json:"reasoning,omitempty"`
	Include      []string            `json:"include,omitempty"`
	CacheKey     string              `json:"prompt_cache_key,omitempty"`
}

type responsesReasoning struct {
	Effort  string `json:"effort,omitempty"`
	Summary string `json:"summary,omitempty"`
}

type responsesTool struct {
	Type string `json:"type"`
	function
	Strict bool `json:"strict"` // without a false here, the server would require every argument
}

func encodeResponses(options Options, d dialect, request Request) ([]byte, error) {
	body := responsesBody{
		Model: options.Model, Instructions: request.System, Input: responsesInput(request.Messages), Stream: true,
		MaxTokens: options.MaxTokens, Temperature: d.temperature, CacheKey: d.cacheKey(request),
	}
	for _, tool := range request.Tools {
		body.Tools = append(body.Tools, responsesTool{Type: "function", function: functionOf(tool)})
	}
	reasoning := responsesReasoning{Effort: options.Reasoning}
	if d.thinksUnasked() {
		reasoning.Effort = cmp.Or(reasoning.Effort, "medium")
	}
	if d.has(summaries) && !d.has(noExtras) && reasoning.Effort != "none" {
		reasoning.Summary = "auto"
	}
	if reasoning != (responsesReasoning{}) {
		body.Reasoning = &reasoning
	}
	if !d.has(noExtras) {
		body.Include = []string{"reasoning.encrypted_content"}
	}
	return encodeBody(&body, request)
}

// inputItem is a message, a call or a call's result. A message of commentary is also stored in saved conversations.
type inputItem struct {
	Type      string `json:"type"`
	Role      Role   `json:"role,omitempty"`
	Content   any    `json:"content,omitempty"` // see responsesContent
	Phase     string `json:"phase,omitempty"`
	CallID    string `json:"call_id,omitempty"`
	Name      string `json:"name,omitempty"`
	Arguments string `json:"arguments,omitempty"`
	Output    any    `json:"output,omitempty"` // like Content
}

func responsesInput(messages []Message) []any {
	items := make([]any, 0, len(messages))
	for _, m := range messages {
		switch m.Role {
		case Assistant:
			for _, part := range arrange(m) {
				items = append(items, responsesOutput(part))
			}
		case ToolResult:
			items = append(items, &inputItem{Type: "function_call_output", CallID: m.CallID, Output: responsesContent(m)})
		default:
			items = append(items, &inputItem{Type: messageItem, Role: User, Content: responsesContent(m)})
		}
	}
	return items
}

func responsesOutput(part slot) any {
	switch {
	case part.Verbatim != nil:
		return part.Verbatim
	case part.call != nil:
		return &inputItem{Type: callItem, CallID: part.call.ID, Name: part.call.Name, Arguments: part.call.Args}
	}
	return &inputItem{Type: messageItem, Role: Assistant, Phase: part.Phase, Content: strings.TrimPrefix(part.text, messageGap)}
}

type inputPart struct {
	Type     string  `json:"type"`
	Text     *string `json:"text,omitempty"`
	ImageURL string  `json:"image_url,omitempty"`
	Filename string  `json:"filename,omitempty"`
	FileData string  `json:"file_data,omitempty"`
}

// responsesContent is a string, or a list of parts when there are images.
func responsesContent(m Message) any {
	if len(m.Images) == 0 {
		return m.Text
	}
	parts := []inputPart{{Type: "input_text", Text: new(m.Text)}}
	for _, image := range m.Images {
		if image.IsPDF() {
			parts = append(parts, inputPart{Type: "input_file", Filename: pdfName, FileData: image.dataURL()})
		} else {
			parts = append(parts, inputPart{Type: "input_image", ImageURL: image.dataURL()})
		}
	}
	return parts
}
