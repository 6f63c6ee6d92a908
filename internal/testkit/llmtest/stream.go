package llmtest

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"rein/internal/llm"
)

// stream writes one reply.
type stream struct {
	w              http.ResponseWriter
	request        Request
	reply          Reply
	hungUp, closed <-chan struct{}
	started        time.Time
	sent           int // pieces
	over           bool
}

func (s *stream) send() {
	r := &s.reply
	if r.HoldAfter == 0 {
		s.hold()
	}
	raw := r.Raw != "" || r.Status != 0
	s.w.Header().Set("Content-Type", "text/event-stream")
	if r.Whole || r.Status >= http.StatusMultipleChoices {
		s.w.Header().Set("Content-Type", "application/json")
	}
	for name, value := range r.Header {
		s.w.Header().Set(name, value)
	}
	if raw {
		s.w.WriteHeader(cmp.Or(r.Status, http.StatusOK))
		s.write(r.Raw)
		return
	}
	if s.request.TextCalls {
		*r = r.asStep()
	}
	output := llm.Message{Text: r.Thought + r.Text}
	r.Calls = slices.Clone(r.Calls)
	for i := range r.Calls {
		r.Calls[i].ID = cmp.Or(r.Calls[i].ID, fmt.Sprintf("call_%d_%d", s.request.N, i))
		output.Calls = append(output.Calls, llm.Call{Args: r.Calls[i].Args})
	}
	r.Usage = cmp.Or(r.Usage, llm.Usage{Input: s.request.Tokens, Output: output.Tokens()})
	s.started = time.Now()
	var whole object
	switch s.request.Protocol {
	case llm.Chat:
		whole = s.chat()
	case llm.Responses:
		whole = s.responses()
	case llm.Messages:
		whole = s.messages()
	}
	if r.Whole {
		s.write("\n\n{\n  " + toJSON(whole)[1:]) // on several lines, as some servers send it
	}
}

func (s *stream) write(text string) {
	if !s.over {
		_, err := io.WriteString(s.w, text)
		s.over = err != nil
	}
}

func (s *stream) hold() {
	if s.reply.Hold == nil {
		return
	}
	select {
	case <-s.reply.Hold:
	case <-s.hungUp:
		s.over = true
	case <-s.closed:
		s.over = true
	}
}

func frame(kind string, fields object) string {
	if kind == "" {
		return "data: " + toJSON(fields) + "\n\n"
	}
	fields["type"] = kind
	return "event: " + kind + "\ndata: " + toJSON(fields) + "\n\n"
}

func (s *stream) event(kind string, fields object) {
	if !s.reply.Whole {
		s.write(frame(kind, fields))
	}
}

// blank marks where a piece goes in an event.
const blank = "<piece>"

// pieces sends a text bit by bit, each in a copy of the event.
func (s *stream) pieces(text, kind string, fields object) {
	before, after, _ := strings.Cut(frame(kind, fields), toJSON(blank))
	for text != "" && !s.over && !s.reply.Whole {
		n := min(cmp.Or(s.reply.Piece, len(text)), len(text))
		for n < len(text) && !utf8.RuneStart(text[n]) {
			n++
		}
		s.write(before + toJSON(text[:n]) + after)
		text = text[n:]
		if s.sent++; s.reply.Pace > 0 || s.sent == s.reply.HoldAfter {
			_ = http.NewResponseController(s.w).Flush()
			time.Sleep(time.Until(s.started.Add(time.Duration(s.sent) * s.reply.Pace)))
		}
		if s.sent == s.reply.HoldAfter {
			s.hold()
		}
	}
}

// ending picks the protocol's word for why the reply stopped. A broken reply gets no further.
func (s *stream) ending(done, called, cut string) string {
	s.over = s.over || s.reply.Broken
	if s.reply.Cut {
		return cut
	} else if len(s.reply.Calls) > 0 {
		return called
	}
	return done
}

func (s *stream) usage(counts object) object {
	if s.reply.NoUsage {
		return nil
	} else if s.reply.Usage.Priced {
		counts["cost"] = s.reply.Usage.Cost
	}
	return counts
}
