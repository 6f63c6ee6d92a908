package llm

import (
	"slices"

	"encoding/json"
)

// layout records the order of a reply's parts, for the protocols that want reasoning back exactly where it stood.
type layout struct {
	*draft
	slots []slot
}

// A slot is reasoning, a stretch of the message's text, or its next call. Its JSON form is stored in saved conversations.
type slot struct {
	Reasoning json.RawMessage `json:"reasoning,omitempty"`
	TextEnd   int             `json:"text_end,omitempty"`
	Phase     string          `json:"phase,omitempty"`
	Call      bool            `json:"call,omitempty"`

	// arrange fills in one of these from the message.
	text string
	call *Call
}

func (l *layout) place(s slot) {
	l.slots = append(l.slots, s)
	l.size += len(s.Reasoning)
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
	slots := coverText(nativeOf[[]slot](m), len(m.Text))
	parts, start, calls := slots[:0], 0, m.Calls
	for _, s := range slots {
		switch end := min(s.TextEnd, len(m.Text)); {
		case end > start && !isBlank(m.Text[start:end]):
			s.text, start = m.Text[start:end], end
		case s.Call && len(calls) > 0:
			s.call, calls = &calls[0], calls[1:]
		case s.Reasoning == nil:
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

// coverText makes the last stretch of text reach to the text's end. If there is none, it puts one before the first call.
func coverText(slots []slot, length int) []slot {
	for i, s := range slices.Backward(slots) {
		if s.TextEnd > 0 {
			slots[i].TextEnd = length
			return slots
		}
	}
	at := slices.IndexFunc(slots, func(s slot) bool { return s.Call })
	if at < 0 {
		at = len(slots)
	}
	return slices.Insert(slots, at, slot{TextEnd: length})
}
