package llm

import (
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
)

const (
	// maxReply bounds the text, reasoning and arguments of one reply together.
	maxReply = 8 << 20
	maxParts = 1000 // calls, or blocks of reasoning
)

// draft is a reply in progress. A decoder adds pieces; it shows them and assembles the message.
type draft struct {
	emit          func(Delta)
	think         thinkSplitter
	step          *stepReader // set in text mode, if there are tools
	text, thought strings.Builder
	calls         []*draftCall
	usage         Usage
	events        int  // how many have arrived
	size, parts   int  // as counted against maxReply and maxParts
	wrote         bool // some text has arrived
	ended, cut    bool
}

func newDraft(emit func(Delta), textCalls bool, request Request) *draft {
	answer := &draft{emit: emit}
	answer.think = thinkSplitter{thought: answer.showThought, text: answer.showText}
	if textCalls && len(request.Tools) > 0 {
		answer.step = &stepReader{draft: answer, request: request}
		answer.think.text = answer.step.write
	}
	return answer
}

func (d *draft) addText(piece string) {
	d.size += len(piece)
	d.wrote = d.wrote || piece != ""
	d.think.write(piece)
}

func (d *draft) addThought(piece string) {
	d.size += len(piece)
	d.showThought(piece)
}

func (d *draft) showText(piece string) {
	if piece != "" {
		d.text.WriteString(piece)
		d.emit(Delta{Kind: TextDelta, Text: piece})
	}
}

func (d *draft) showThought(piece string) {
	if piece != "" {
		d.thought.WriteString(piece)
		d.emit(Delta{Kind: ThoughtDelta, Text: piece})
	}
}

func (d *draft) openCall(id, name string) *draftCall {
	call := &draftCall{id: id, name: name}
	d.calls = append(d.calls, call)
	d.parts++
	d.size += len(id) + len(name)
	return call
}

func (d *draft) addArgs(call *draftCall, piece string) {
	d.size += len(piece)
	call.args.WriteString(piece)
	d.emit(Delta{Kind: CallDelta, Text: call.name, Size: call.args.Len()})
}

// end takes the server's reason for stopping, in the words of any protocol.
func (d *draft) end(reason string) error {
	switch strings.ToLower(reason) {
	case "":
		return nil
	case "length", "max_tokens", "max_output_tokens", "model_length":
		d.cut = true
	case "error", "network_error", "insufficient_system_resource", "model_context_window_exceeded", "abort":
		return &refusal{body: []byte("the answer ended with " + reason)}
	case "content_filter", "sensitive", "refusal":
		const cause = "the service's content filter stopped the answer"
		return &Error{Cause: cause, Words: reason, Fix: "reword the request, or choose another model", is: ErrRefused}
	}
	d.ended = true
	return nil
}

var errEnough = errors.New("the rest of the answer is of no use")

// check reports why reading must stop.
func (d *draft) check() error {
	switch {
	case d.size > maxReply:
		return tooLarge("the model's reply", maxReply)
	case d.parts > maxParts:
		cause := fmt.Sprintf("the model's reply has more than %d calls or parts", maxParts)
		return &Error{Cause: cause, Fix: "try again, or choose another model"}
	case d.step != nil && d.step.invented > maxInvented:
		d.ended = true
		return errEnough
	}
	return nil
}

// finish builds the reply, given the error that ended the stream. Only the server's own end marker makes a reply
// complete, and after it a broken connection no longer matters.
func (d *draft) finish(err error) (Reply, error) {
	_, failed := errors.AsType[*Error](err)
	_, refused := errors.AsType[*refusal](err)
	if failed || refused || !d.ended {
		return Reply{}, err
	}
	d.think.flush()
	if d.step != nil {
		d.step.finish()
	}
	message := Message{Role: Assistant, Text: d.text.String(), Thought: d.thought.String()}
	if message.Thought == "" {
		message.Thought, message.Text = splitUnopenedThink(message.Text)
	}
	seen := map[string]bool{"": true}
	for _, call := range d.calls {
		if seen[call.id] {
			call.id = rand.Text()[:9]
		}
		seen[call.id] = true
		message.Calls = append(message.Calls, call.finish(d.cut))
	}
	if isBlank(message.Text) && len(message.Calls) == 0 && !d.cut {
		const cause = "the model gave an empty answer"
		return Reply{}, &Error{Cause: cause, Fix: "try again, or choose another model", retries: 2, is: ErrRefused}
	}
	return Reply{Message: message, Usage: d.usage, Cut: d.cut}, nil
}

func (d *draft) native(wire decoder) []byte {
	if d.step != nil {
		return d.step.native()
	}
	return wire.native()
}
