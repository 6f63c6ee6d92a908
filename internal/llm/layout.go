package llm

import (
	"encoding/json"
	"slices"
)

// layout records the order of a reply's parts, for the protocols that want reasoning back exactly where it stood.
type layout struct {
	*draft
	slots []slot
}

// A slot is a part that goes back as it came, such as reasoning, or a stretch of the message's text, or its next call.
// Its JSON form is stored in saved conversations.
type slot struct {
	Verbatim json.RawMessage `json:"reasoning,omitempty"`
	TextEnd  int             `json:"text_end,omitempty"`
	Phase    string          `json:"phase,omitempty"`
	Call     bool            `json:"call,omitempty"`

	// arrange fills in one of these from the message.
	text string
	call *Call
}

func (l *layout) place(s slot) {
	l.slots = append(l.slots, s)
	l.size += len(s.Verbatim)
	if !s.Call { // counted when it was opened
		l.parts++
	}
}

func (l *layout) native() []byte {
	if !slices.ContainsFunc(l.slots, func(s slot) bool { return s.Verbatim != nil || s.Phase != "" }) {
		return nil
	}
	return encoded(l.slots)
}

// arrange returns a message's parts in the order in which they arrived, such as reasoning, text, call, reasoning, call.
// The text and the calls come from the message, which may have been masked or cut since; the layout only places them.
func arrange(m Message) []slot {
	slots := coverText(nativeOf[[]slot](m), len(m.Text))
	parts, start, calls := slots[:0], 0, m.Calls
	for _, s := range slots {
		switch {
		case s.Call && len(calls) == 0:
			continue
		case s.Call:
			s.call, calls = &calls[0], calls[1:]
		case s.Verbatim == nil:
			end := max(start, min(s.TextEnd, len(m.Text)))
			s.text, start = m.Text[start:end], end
		}
		parts = append(parts, s)
	}
	for i := range calls {
		parts = append(parts, slot{call: &calls[i]})
	}
	// Reasoning that leads to nothing is refused.
	for len(parts) > 0 && (parts[len(parts)-1].isVerbatim() || parts[len(parts)-1].isBlank()) {
		parts = parts[:len(parts)-1]
	}
	// So is blank text, except between blocks of reasoning, where Anthropic refuses the reply without it.
	first, last := slices.IndexFunc(parts, slot.isVerbatim), len(parts)-1
	for last >= 0 && !parts[last].isVerbatim() {
		last--
	}
	kept := parts[:0]
	for i, s := range parts {
		if !s.isBlank() || first < i && i < last {
			kept = append(kept, s)
		}
	}
	return kept
}

func (s slot) isVerbatim() bool { return s.Verbatim != nil }
func (s slot) isBlank() bool    { return s.Verbatim == nil && s.call == nil && isBlank(s.text) }

// coverText makes the last stretch of text reach to the text's end. If there is none, it puts one before the first call.
func coverText(slots []slot, length int) []slot {
	if length == 0 {
		return slots
	}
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
