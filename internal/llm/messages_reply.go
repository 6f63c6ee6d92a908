package llm

import (
	"cmp"
	"encoding/json"
	"strings"
)

// messagesDecoder reads the events of Anthropic's Messages protocol.
type messagesDecoder struct {
	layout
	blocks map[int]*openBlock
	fresh  int // the input tokens that the cache had no part in
	reason string
}

func newMessagesDecoder(answer *draft) decoder {
	return &messagesDecoder{layout: layout{draft: answer}, blocks: map[int]*openBlock{}}
}

// openBlock is a block as it started, and what has been added since.
type openBlock struct {
	start               replyBlock
	call                *draftCall
	thinking, signature strings.Builder
}

// messagesEvent is any event of a stream, or a whole answer that was not streamed.
type messagesEvent struct {
	Type    string          `json:"type"`
	Error   json.RawMessage `json:"error"`
	Index   int             `json:"index"`
	Block   *replyBlock     `json:"content_block"`
	Delta   messagesDelta   `json:"delta"`
	Usage   *messagesUsage  `json:"usage"`
	Message struct {
		Usage *messagesUsage `json:"usage"`
	} `json:"message"`

	// These belong to a whole answer.
	Content    []replyBlock `json:"content"`
	StopReason string       `json:"stop_reason"`
}

type replyBlock struct {
	Type      string      `json:"type"`
	Text      string      `json:"text"`
	Thinking  string      `json:"thinking"`
	Signature string      `json:"signature"`
	Data      string      `json:"data"`
	ID        string      `json:"id"`
	Name      string      `json:"name"`
	Input     looseString `json:"input"`
}

type messagesDelta struct {
	Text        string `json:"text"`
	Thinking    string `json:"thinking"`
	Signature   string `json:"signature"`
	PartialJSON string `json:"partial_json"`
	StopReason  string `json:"stop_reason"`
}

type messagesUsage struct {
	Input      int             `json:"input_tokens"`
	CacheRead  int             `json:"cache_read_input_tokens"`
	CacheWrite int             `json:"cache_creation_input_tokens"`
	Output     int             `json:"output_tokens"`
	Cost       json.RawMessage `json:"cost"` // OpenRouter
}

func (m *messagesDecoder) decode(data []byte) error {
	var event messagesEvent
	if err := decodeEvent(data, &event); err != nil {
		return err
	}
	if event.Type == "error" || isSet(event.Error) || event.Type == "" && m.events == 1 { // a relay's error may have no type
		return &refusal{body: data}
	}
	m.count(cmp.Or(event.Usage, event.Message.Usage))
	m.reason = cmp.Or(event.StopReason, event.Delta.StopReason, m.reason)
	switch event.Type {
	case "content_block_start":
		m.open(event.Index, *cmp.Or(event.Block, &replyBlock{}))
	case "content_block_delta":
		m.add(m.blocks[event.Index], event.Delta)
	case "content_block_stop":
		m.close(event.Index)
	case "message", "message_stop":
		for _, block := range event.Content {
			m.open(0, block)
			m.close(0)
		}
		return m.end(cmp.Or(m.reason, "end_turn"))
	}
	return nil
}

// count takes the latest of each figure: they are totals, and an event may leave some out.
func (m *messagesDecoder) count(latest *messagesUsage) {
	if latest == nil {
		return
	}
	u := &m.usage
	m.fresh = cmp.Or(latest.Input, m.fresh)
	u.Cached = cmp.Or(latest.CacheRead, u.Cached)
	u.CacheWrite = cmp.Or(latest.CacheWrite, u.CacheWrite)
	u.Output = cmp.Or(latest.Output, u.Output)
	u.Input = m.fresh + u.Cached + u.CacheWrite
	u.takeCost(latest.Cost)
}

func (m *messagesDecoder) open(index int, start replyBlock) {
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
func (m *messagesDecoder) add(open *openBlock, delta messagesDelta) {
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

func (m *messagesDecoder) close(index int) {
	open := m.blocks[index]
	if open == nil {
		return
	}
	delete(m.blocks, index)
	switch start := &open.start; start.Type {
	case "text":
		m.think.endBlock()
		m.place(slot{TextEnd: m.text.Len()})
	case "thinking":
		thinking, signature := start.Thinking+open.thinking.String(), start.Signature+open.signature.String()
		m.place(slot{Verbatim: encoded(block{Type: start.Type, Thinking: &thinking, Signature: signature})})
	case "redacted_thinking":
		m.place(slot{Verbatim: encoded(block{Type: start.Type, Data: start.Data})})
	case "tool_use":
		if open.call.args.Len() == 0 {
			m.addArgs(open.call, string(start.Input))
		}
		m.place(slot{Call: true})
	}
}
