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
	request      Request
	endsSilently bool // the model has that [habit]
	emit         func(Delta)
	think        thinkSplitter
	step         *stepReader // set in text mode, if there are tools

	text, thought strings.Builder
	calls         []*draftCall
	usage         Usage
	events        int    // how many have arrived
	size, parts   int    // as counted against maxReply and maxParts
	wrote         bool   // some text has arrived
	reason        string // for which the server ended the answer; empty until it has
	cut           bool   // the output limit ended it
}

func newDraft(emit func(Delta), d dialect, request Request) *draft {
	answer := &draft{request: request, endsSilently: d.has(endsSilently), emit: emit}
	answer.think = thinkSplitter{thought: answer.showThought, text: answer.showText}
	if d.textCalls && len(request.Tools) > 0 {
		answer.step = &stepReader{draft: answer}
		answer.think.text = answer.step.write
	}
	return answer
}

func (d *draft) ended() bool { return d.reason != "" }

// setText replaces the text that has been shown.
func (d *draft) setText(text string) {
	d.text.Reset()
	d.text.WriteString(text)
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

// errEnough ends the reading of a reply that is complete, though the server is still sending.
var errEnough = errors.New("the rest of the answer is of no use")

// check reports why reading must stop.
func (d *draft) check() error {
	switch {
	case d.size > maxReply:
		return tooLarge("the model's reply", maxReply)
	case d.parts > maxParts:
		cause := fmt.Sprintf("the model's reply has more than %d calls or parts", maxParts)
		return &Error{Cause: cause, Fix: tryAgain}
	case d.step != nil && d.step.invented() > maxInvented:
		d.reason = "stop"
		return errEnough
	}
	return nil
}

// finish builds the reply, given the error that ended the stream. Only the server's own end marker makes a reply
// complete, and after it a broken connection no longer matters.
func (d *draft) finish(err error) (Reply, error) {
	_, failed := errors.AsType[*Error](err)
	_, refused := errors.AsType[*refusal](err)
	if failed || refused || !d.ended() {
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
	d.calls = withoutRepeats(d.calls)
	seen := map[string]bool{"": true}
	for _, call := range d.calls {
		if seen[call.id] {
			call.id = rand.Text()[:9]
		}
		seen[call.id] = true
		message.Calls = append(message.Calls, call.finish(d.request.Tools, d.cut))
	}
	if len(message.Calls) == 0 && !d.cut {
		if err := d.checkAnswer(message); err != nil {
			return Reply{}, err
		}
		if endingOf(d.reason) == unknownEnding {
			d.emit(Delta{Kind: NoticeDelta, Text: fmt.Sprintf("The answer may be incomplete: the server ended it with %.40q.", d.reason)})
		}
	}
	return Reply{Message: message, Cut: d.cut}, nil
}

func (d *draft) native(wire decoder) []byte {
	if d.step != nil {
		return d.step.native()
	}
	return wire.native()
}
