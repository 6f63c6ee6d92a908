package llm

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
)

// messagesDecoder reads the events of Anthropic's Messages protocol. The SDK's Message.Accumulate would copy
// the whole text for each piece, and make an empty object of arguments that were cut off.
type messagesDecoder struct {
	layout
	blocks map[int64]*openBlock
	fresh  int // the input tokens that the cache had no part in
	reason anthropic.StopReason
}

func newMessagesDecoder(answer *draft) decoder {
	return &messagesDecoder{layout: layout{draft: answer}, blocks: map[int64]*openBlock{}}
}

// openBlock is a block as it started, and what has been added since.
type openBlock struct {
	start               anthropic.ContentBlockUnion
	call                *draftCall
	thinking, signature strings.Builder
}

// messagesPiece is enough of an event to read an error, which a relay may send with no type, or a piece of a block.
// Nearly every event is such a piece, and the SDK's type would double its cost.
type messagesPiece struct {
	Type  string          `json:"type"`
	Error json.RawMessage `json:"error"`
	Index int64           `json:"index"`
	Delta blockDelta      `json:"delta"`
}

type blockDelta struct {
	Text        string `json:"text"`
	Thinking    string `json:"thinking"`
	Signature   string `json:"signature"`
	PartialJSON string `json:"partial_json"`
}

func (m *messagesDecoder) decode(data []byte) error {
	var piece messagesPiece
	switch err := decodeEvent(data, &piece); {
	case err != nil:
		return err
	case piece.Type == "error", isSet(piece.Error), piece.Type == "" && m.events == 1:
		return &refusal{body: data}
	case piece.Type == "content_block_delta":
		m.add(m.blocks[piece.Index], piece.Delta)
		return nil
	case piece.Type == "message":
		return m.decodeWhole(data)
	}
	var event anthropic.MessageStreamEventUnion
	_ = event.UnmarshalJSON(data) // a field of an unexpected type is no reason to drop the event
	switch event.Type {
	case "message_start":
		m.count(event.Message.Usage.RawJSON())
	case "content_block_start":
		var start anthropic.ContentBlockUnion // unlike the event's own type, it keeps a call's arguments as they were written
		if start.UnmarshalJSON([]byte(event.ContentBlock.RawJSON())) == nil {
			m.open(event.Index, start)
		}
	case "content_block_stop":
		m.close(event.Index)
	case "message_delta":
		m.count(event.Usage.RawJSON())
		m.reason = cmp.Or(event.Delta.StopReason, m.reason)
	case "message_stop":
		m.count(event.Usage.RawJSON()) // some relays count only here
		return m.end(string(cmp.Or(m.reason, anthropic.StopReasonEndTurn)))
	}
	return nil
}

// decodeWhole reads an answer that was not streamed.
func (m *messagesDecoder) decodeWhole(data []byte) error {
	var whole anthropic.Message
	_ = whole.UnmarshalJSON(data) // as in an event
	m.count(whole.Usage.RawJSON())
	for _, block := range whole.Content {
		m.open(0, block)
		m.close(0)
	}
	return m.end(string(cmp.Or(whole.StopReason, anthropic.StopReasonEndTurn)))
}

// count takes the latest of each figure: they are totals, and an event may leave some out.
// It starts from the JSON because the SDK has two types for the same counts.
func (m *messagesDecoder) count(usage string) {
	var latest anthropic.MessageDeltaUsage
	if usage == "" || latest.UnmarshalJSON([]byte(usage)) != nil {
		return
	}
	u := &m.usage
	m.fresh = cmp.Or(int(latest.InputTokens), m.fresh)
	u.Cached = cmp.Or(int(latest.CacheReadInputTokens), u.Cached)
	u.CacheWrite = cmp.Or(int(latest.CacheCreationInputTokens), u.CacheWrite)
	u.Output = cmp.Or(int(latest.OutputTokens), u.Output)
	u.Input = m.fresh + u.Cached + u.CacheWrite
	u.takeCost(json.RawMessage(latest.JSON.ExtraFields["cost"].Raw()))
}

func (m *messagesDecoder) open(index int64, start anthropic.ContentBlockUnion) {
	open := &openBlock{start: start}
	m.blocks[index] = open
	m.parts = max(m.parts, len(m.blocks))
	m.size += len(start.Input) + len(start.Data) + len(start.Signature)
	m.addText(start.Text)
	m.addThought(start.Thinking)
	if start.Type == "tool_use" {
		open.call = m.openCall(start.ID, start.Name)
	}
}

// add shows a piece even if its block never started, in which case open is nil.
func (m *messagesDecoder) add(open *openBlock, delta blockDelta) {
	m.addText(delta.Text)
	m.addThought(delta.Thinking)
	switch {
	case open == nil:
	case open.call != nil:
		m.addArgs(open.call, delta.PartialJSON)
	default:
		open.thinking.WriteString(delta.Thinking)
		open.signature.WriteString(delta.Signature)
		m.size += len(delta.Signature)
	}
}

func (m *messagesDecoder) close(index int64) {
	open := m.blocks[index]
	if open == nil {
		return
	}
	delete(m.blocks, index)
	switch start := &open.start; start.Type {
	case "text":
		m.place(slot{TextEnd: m.text.Len()})
	case "thinking":
		thinking, signature := start.Thinking+open.thinking.String(), start.Signature+open.signature.String()
		m.place(slot{Reasoning: encoded(block{Type: start.Type, Thinking: &thinking, Signature: signature})})
	case "redacted_thinking":
		m.place(slot{Reasoning: encoded(block{Type: start.Type, Data: start.Data})})
	case "tool_use":
		if open.call.args.Len() == 0 {
			m.addArgs(open.call, string(start.Input))
		}
		m.place(slot{Call: true})
	}
}
