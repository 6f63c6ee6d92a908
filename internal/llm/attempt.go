package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"
)

const (
	// lingerTimeout is how long a finished answer waits for its stream to close, so that the connection can be used again.
	lingerTimeout = 250 * time.Millisecond
	// usageTimeout is how long it waits in Chat Completions, where the usage comes after the end.
	usageTimeout = 5 * time.Second
)

// wire is what differs between the protocols.
type wire struct {
	path, accept string
	encode       func(Options, dialect, Request) ([]byte, error)
	newDecoder   func(*draft) decoder
	linger       time.Duration
}

var wires = map[Protocol]wire{
	Chat:      {"/chat/completions", streamType, encodeChat, newChatDecoder, usageTimeout},
	Responses: {"/responses", streamType, encodeResponses, newResponsesDecoder, lingerTimeout},
	Messages:  {"/v1/messages", jsonType, encodeMessages, newMessagesDecoder, lingerTimeout},
}

// A decoder adds one protocol's events to a draft.
type decoder interface {
	decode(event []byte) error
	// native is what must go back with the answer, or nil.
	native() []byte
}

// ask makes one attempt.
func (c *Client) ask(ctx context.Context, d dialect, request Request, emit func(Delta)) (Reply, error) {
	if d.reminder != nil {
		request.Messages = slices.Concat(request.Messages, d.reminder)
	}
	origin, wire := d.origin(c.options.Model), wires[d.protocol]
	body, err := wire.encode(c.options, d, d.prepare(request, origin))
	if err != nil {
		return Reply{}, fmt.Errorf("the request cannot be encoded: %w", err)
	}
	x := c.newExchange(ctx, d, c.options.Timeout)
	defer x.close()
	if err := x.send(http.MethodPost, wire.path, wire.accept, body); err != nil {
		return Reply{}, x.explain(err)
	}

	answer := newDraft(emit, d, request)
	decoder := wire.newDecoder(answer)
	reply, err := answer.finish(x.receive(answer, decoder, wire.linger))
	if err == nil && c.templateDropsTools(ctx, x, request, reply.Message) {
		err = &refusal{body: []byte("the model's chat template does not support tools")} // among noToolsWords
	}
	usage := c.priced(answer.usage)
	if err != nil {
		fault := x.explain(err)
		fault.midStream, fault.spent = answer.size > 0, usage
		return Reply{}, fault
	}
	if data := answer.native(decoder); data != nil {
		reply.Message.Native = &Native{Origin: origin, Data: data}
	}
	reply.Usage = usage
	return reply, nil
}

func (c *Client) priced(usage Usage) Usage {
	if !c.local && !usage.Priced && usage.Input > 0 {
		usage.Cost, usage.Priced = c.facts().cost(usage)
	}
	return usage
}

// receive decodes events into the answer, and returns why it stopped: io.EOF, if the stream ran out.
func (x *exchange) receive(answer *draft, decoder decoder, linger time.Duration) error {
	events := newEventReader(x)
	for {
		event, err := events.next()
		if errors.Is(err, io.EOF) { // only a body that was read to its end frees the connection
			x.stopWithin(lingerTimeout)
			_, _ = io.CopyN(io.Discard, x, maxErrorBody)
		}
		if err != nil {
			return err
		}
		answer.events++
		before := answer.size + answer.parts
		if err := cmp.Or(decoder.decode(event), answer.check()); err != nil {
			return err
		}
		if answer.size+answer.parts > before {
			x.progress()
		}
		if answer.ended() && !x.closing {
			x.stopWithin(linger)
		}
	}
}
