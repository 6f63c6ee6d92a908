package llm

import (
	"slices"

	"github.com/segmentio/encoding/json"
)

// layout records the order of a reply's parts, for the protocols that want reasoning back exactly where it stood.
type layout struct {
	*draft
	slots []slot
}

// A slot is reasoning, a stretch of the message's text, or its next call.
type slot struct {
	Reasoning json.RawMessage `json:"reasoning,omitempty"`
	TextEnd   int             `json:"text_end,omitempty"`
	Phase     string          `json:"phase,omitempty"`
	Call      bool            `json:"call,omitempty"`

	text string
	call *Call
}

func (l *layout) place(s slot) {
	l.slots, l.size = append(l.slots, s), l.size+len(s.Reasoning)
	if !s.Call { // counted when it was opened
		l.parts++
	}
}

func (l *layout) native() []byte {
	if !slices.ContainsFunc(l.slots, func(s slot) bool { return s.Reasoning != nil || s.Phase != "" }) {
		return nil
	}
	return encoded(l.slots)
}

// arrange returns a message's parts in their first order. The message decides what is sent and the layout only where.
func arrange(m Message) []slot {
	slots := nativeOf[[]slot](m)
	lastText := -1
	for i, s := range slots {
		if s.TextEnd > 0 {
			lastText = i
		}
	}
	if lastText < 0 {
		if lastText = slices.IndexFunc(slots, func(s slot) bool { return s.Call }); lastText < 0 {
			lastText = len(slots)
		}
		slots = slices.Insert(slots, lastText, slot{})
	}
	slots[lastText].TextEnd = len(m.Text)
	parts, start, calls := slots[:0], 0, m.Calls
	for _, s := range slots {
		if end := min(s.TextEnd, len(m.Text)); end > start && !isBlank(m.Text[start:end]) {
			s.text, start = m.Text[start:end], end
		} else if s.Call && len(calls) > 0 {
			s.call, calls = &calls[0], calls[1:]
		} else if s.Reasoning == nil {
			continue
		}
		parts = append(parts, s)
	}
	for i := range calls {
		parts = append(parts, slot{call: &calls[i]})
	}
	// Reasoning that leads to nothing is refused.
	for len(parts) > 0 && parts[len(parts)-1].Reasoning != nil {
		parts = parts[:len(parts)-1]
	}
	return parts
}
