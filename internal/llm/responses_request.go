package llm

import (
	"cmp"
	"strings"

	"github.com/sashabaranov/go-openai"
)

// sendResponses asks in OpenAI's Responses protocol, with nothing stored on the server.
func sendResponses(x *exchange, request Request) error {
	options, d := x.client.options, x.dialect
	body := openai.CreateResponseRequest{
		Model: options.Model, Instructions: request.System, MaxOutputTokens: options.MaxTokens, Store: new(false),
		PromptCacheKey: d.cacheKey(request),
	}
	if d.temperature != nil {
		body.Temperature = new(float32(*d.temperature))
	}
	reasoning := openai.ResponseReasoning{Effort: options.Reasoning}
	if d.thinksUnasked() {
		reasoning.Effort = cmp.Or(reasoning.Effort, "medium")
	}
	if d.has(summaries) && !d.has(noExtras) && reasoning.Effort != "none" {
		reasoning.Summary = "auto"
	}
	if reasoning != (openai.ResponseReasoning{}) {
		body.Reasoning = &reasoning
	}
	if !d.has(noExtras) {
		body.Include = []openai.ResponseInclude{openai.ResponseIncludeReasoningEncryptedContent}
	}
	x.overrides.fields["input"] = responsesInput(request.Messages)
	setTools(x.overrides, request.Tools, newResponsesTool)
	_, err := x.openAI().CreateResponseStream(x.ctx, body)
	return err
}

// responsesTool replaces openai.ResponseTool, which leaves out a false strict. The server would then require every argument.
type responsesTool struct {
	Type openai.ToolType `json:"type"`
	openai.FunctionDefinition
	Strict bool `json:"strict"`
}

func newResponsesTool(tool Tool) responsesTool {
	return responsesTool{Type: openai.ToolTypeFunction, FunctionDefinition: openAIFunction(tool)}
}

// responsesInput returns the history as items, for which go-openai has no common type.
func responsesInput(messages []Message) []any {
	items := make([]any, 0, len(messages))
	for _, m := range messages {
		switch m.Role {
		case Assistant:
			for _, part := range arrange(m) {
				items = append(items, responsesOutput(part))
			}
		case ToolResult:
			items = append(items, &openai.ResponseFunctionCallOutput{Type: "function_call_output", CallID: m.CallID, Output: responsesContent(m)})
		default:
			items = append(items, &openai.ResponseInputMessage{Type: "message", Role: string(User), Content: responsesContent(m)})
		}
	}
	return items
}

func responsesOutput(part slot) any {
	switch {
	case part.Verbatim != nil:
		return part.Verbatim
	case part.call != nil:
		return &openai.ResponseOutputItem{Type: "function_call", CallID: part.call.ID, Name: part.call.Name, Arguments: part.call.Args}
	}
	return &openai.ResponseInputMessage{Type: "message", Role: string(Assistant), Phase: part.Phase, Content: strings.TrimPrefix(part.text, messageGap)}
}

// responsesContent is a string, or a list of parts when there are images.
func responsesContent(m Message) any {
	if len(m.Images) == 0 {
		return m.Text
	}
	parts := []any{openai.ResponseInputText{Type: "input_text", Text: m.Text}}
	for _, image := range m.Images {
		if image.IsPDF() {
			parts = append(parts, openai.ResponseInputFile{Type: "input_file", Filename: pdfName, FileData: image.dataURL()})
			continue
		}
		parts = append(parts, openai.ResponseInputImage{Type: "input_image", ImageURL: image.dataURL()})
	}
	return parts
}
