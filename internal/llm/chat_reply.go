package llm

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	fast "github.com/segmentio/encoding/json"
)

// chatDecoder reads the events of Chat Completions.
type chatDecoder struct {
	*draft
	kept    chatNative
	details []*joinedDetail
}

func newChatDecoder(answer *draft) decoder { return &chatDecoder{draft: answer} }

// chatNative says how the reasoning arrived, which is how it must go back. It is stored in saved conversations.
type chatNative struct {
	Field   string            `json:"field,omitempty"` // the one that carried the message's Thought
	Details json.RawMessage   `json:"details,omitempty"`
	Extras  []json.RawMessage `json:"extras,omitempty"` // each call's extra_content
}

// chatChunk is an event, with what services other than OpenAI add at each level: errors, costs, reasoning and signatures.
type chatChunk struct {
	Error   json.RawMessage `json:"error"`
	Usage   *chatUsage      `json:"usage"`
	Choices []chatChoice    `json:"choices"`

	// An error may also come as one of these.
	Message looseString `json:"message"`
	Msg     looseString `json:"msg"`
	Detail  looseString `json:"detail"`
}

type chatChoice struct {
	Error        json.RawMessage `json:"error"`
	Usage        *chatUsage      `json:"usage"` // Kimi
	Delta        *chatDelta      `json:"delta"`
	Message      *chatDelta      `json:"message"` // of an answer that was not streamed
	FinishReason string          `json:"finish_reason"`
	NativeReason string          `json:"native_finish_reason"` // OpenRouter
}

type chatDelta struct {
	Content          chatText          `json:"content"`
	Refusal          string            `json:"refusal"`
	ReasoningContent string            `json:"reasoning_content"` // DeepSeek, Kimi
	Reasoning        string            `json:"reasoning"`         // vLLM, Ollama
	ReasoningDetails []reasoningDetail `json:"reasoning_details"` // OpenRouter
	ToolCalls        []chatCall        `json:"tool_calls"`
	ExtraContent     json.RawMessage   `json:"extra_content"` // Gemini
}

type chatUsage struct {
	Prompt     int             `json:"prompt_tokens"`
	Completion int             `json:"completion_tokens"`
	Total      int             `json:"total_tokens"`
	Details    cachedTokens    `json:"prompt_tokens_details"`
	CacheHit   int             `json:"prompt_cache_hit_tokens"` // DeepSeek
	Cached     int             `json:"cached_tokens"`           // Kimi
	Cost       json.RawMessage `json:"cost"`                    // OpenRouter
}

type cachedTokens struct {
	Cached     int `json:"cached_tokens"`
	CacheWrite int `json:"cache_write_tokens"`
}

// chatText is content, which a few servers send as a list of parts.
type chatText string

func (t *chatText) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return fast.Unmarshal(data, (*string)(t))
	}
	var parts []struct{ Text string }
	err := json.Unmarshal(data, &parts)
	var text strings.Builder
	for _, part := range parts {
		text.WriteString(part.Text)
	}
	*t = chatText(text.String())
	return err
}

func (c chatChunk) isError() bool {
	return isSet(c.Error) || c.Choices == nil && c.Usage == nil && cmp.Or(c.Message, c.Msg, c.Detail) != ""
}

func (c *chatDecoder) decode(event []byte) error {
	var chunk chatChunk
	if err := decodeEvent(event, &chunk); err != nil {
		return err
	}
	if chunk.isError() {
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
	if choice.NativeReason != "" && endingOf(choice.NativeReason) == callBroken {
		choice.FinishReason = choice.NativeReason
	}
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

func (c *chatDecoder) count(u *chatUsage) {
	if u == nil || u.Prompt+u.Completion == 0 {
		return
	}
	cached := cmp.Or(u.Details.Cached, u.CacheHit, u.Cached)
	output := max(u.Completion, u.Total-u.Prompt) // Gemini and Grok count their thinking only in the total
	c.usage = Usage{Input: u.Prompt, Output: output, Cached: cached, CacheWrite: u.Details.CacheWrite}
	c.usage.takeCost(u.Cost)
}

func (c *chatDecoder) add(delta *chatDelta) {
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
		if len(c.calls) > maxParts {
			return
		}
		if custom := piece.Custom; custom != nil {
			piece.Function = chatFunction{custom.Name, custom.Input}
		}
		call := c.callFor(piece)
		call.id, call.name = cmp.Or(call.id, piece.ID), cmp.Or(call.name, piece.Function.Name)
		args := string(piece.Function.Arguments)
		if call.args.String() == "{}" && strings.HasPrefix(args, "{") { // relays to Claude pass on the empty input that opens a block
			call.args.Reset()
		}
		// Some servers end a call by sending it once more, whole.
		if args != call.args.String() || !json.Valid([]byte(args)) {
			c.addArgs(call, args)
		}
		c.keepExtra(call, piece.ExtraContent)
	}
	if len(c.calls) > 0 {
		c.keepExtra(c.calls[len(c.calls)-1], delta.ExtraContent)
	}
}

// callFor finds the call that a piece continues, or opens one. Servers leave out the index, the id or both, or repeat them.
func (c *chatDecoder) callFor(piece chatCall) *draftCall {
	var latest *draftCall // at the piece's index; one with its id is preferred
	for _, call := range slices.Backward(c.calls) {
		if piece.Index != nil && call.index != *piece.Index {
			continue
		}
		if piece.ID != "" && call.id == piece.ID {
			latest = call
			break
		}
		latest = cmp.Or(latest, call)
	}
	if latest != nil && (piece.continues(latest) || c.repeats(piece, latest)) {
		return latest
	}
	call := c.openCall(piece.ID, piece.Function.Name)
	if piece.Index != nil {
		call.index = *piece.Index
	}
	return call
}

// repeats reports whether a piece is the whole of a call again, at its index, whatever its id.
// From a server that gives all calls one index, a, a is a repeat, but a, b, a runs a twice.
func (c *chatDecoder) repeats(piece chatCall, call *draftCall) bool {
	args := call.args.String()
	if piece.Index == nil || piece.Function.Name != call.name || string(piece.Function.Arguments) != args || !json.Valid([]byte(args)) {
		return false
	}
	return call == c.calls[len(c.calls)-1] || slices.ContainsFunc(c.calls, func(other *draftCall) bool { return other.index != call.index })
}

// continues reports whether a piece is more of a call.
func (piece chatCall) continues(call *draftCall) bool {
	name, args := piece.Function.Name, string(piece.Function.Arguments)
	switch sent := call.args.String(); {
	case piece.ID != "" && piece.ID == call.id: // some servers give all calls one id, so a whole call is followed by the next
		opens := name != "" && call.name != "" && (name != call.name || sent != "{}" && strings.HasPrefix(args, "{"))
		return !opens || !strings.HasSuffix(sent, "}") || !json.Valid([]byte(sent))
	case piece.ID != "" && call.id != "": // some servers give each piece of the arguments a new id
		return name == "" && args != ""
	case name == "" || call.name == "":
		return true
	case name != call.name:
		return false
	}
	// The name is repeated. With no id to go by, a new object after a closed one is a second call to the tool.
	return call.id != "" || !strings.HasPrefix(args, `{"`) || !strings.HasSuffix(call.args.String(), "}")
}

func (c *chatDecoder) keepExtra(call *draftCall, extra json.RawMessage) {
	if isSet(extra) {
		call.extra = extra
		c.size += len(extra)
	}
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
func (c *chatDecoder) addDetail(piece reasoningDetail) {
	c.size += len(piece.Text) + len(piece.Summary) + len(piece.Signature) + len(piece.Data)
	at := slices.IndexFunc(c.details, func(d *joinedDetail) bool { return d.Type == piece.Type && d.Index == piece.Index })
	if at < 0 || piece.Data != "" {
		at = len(c.details)
		c.details = append(c.details, &joinedDetail{reasoningDetail: piece})
		c.parts++
	}
	detail := c.details[at]
	detail.text.WriteString(piece.Text)
	detail.summary.WriteString(piece.Summary)
	detail.Signature = cmp.Or(piece.Signature, detail.Signature)
	detail.ID = cmp.Or(piece.ID, detail.ID)
	detail.Format = cmp.Or(piece.Format, detail.Format)
}

func (c *chatDecoder) native() []byte {
	var details []reasoningDetail
	for _, detail := range c.details {
		detail.Text, detail.Summary = detail.text.String(), detail.summary.String()
		details = append(details, detail.reasoningDetail)
	}
	if slices.ContainsFunc(c.calls, func(call *draftCall) bool { return call.extra != nil }) {
		for _, call := range c.calls {
			c.kept.Extras = append(c.kept.Extras, call.extra)
		}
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
