package llm

import (
	"cmp"
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"time"
)

func init() { probeTimeout = listTimeout } // a busy machine must not make a server seem mute

// Hurry shortens the pauses between retries.
func (c *Client) Hurry() { c.backoff = time.Microsecond }

// DialWith replaces the network, so that a test can use any host name and still reach only its own server.
func (c *Client) DialWith(dial func(ctx context.Context, network, address string) (net.Conn, error)) {
	c.http.Transport.(*http.Transport).DialContext = dial
}

// AnswerWith gives every request the same body, with no network at all. It arrives in these pieces.
func (c *Client) AnswerWith(pieces ...string) { c.http.Transport = canned(pieces) }

type canned []string

func (c canned) RoundTrip(*http.Request) (*http.Response, error) {
	var pieces []io.Reader
	for _, piece := range c {
		pieces = append(pieces, strings.NewReader(piece))
	}
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(io.MultiReader(pieces...))}, nil
}

// AskOnce is Stream without retries.
func (c *Client) AskOnce(ctx context.Context, request Request) (Reply, error) {
	return c.ask(ctx, c.known(), request, func(Delta) {})
}

// ReadText assembles a reply from the pieces of a model's text.
func ReadText(request Request, textCalls bool, pieces []string, emit func(Delta)) (Reply, error) {
	answer := newDraft(emit, dialect{textCalls: textCalls}, request)
	for _, piece := range pieces {
		answer.addText(piece)
	}
	return answer.finish(cmp.Or(answer.end("stop"), io.EOF))
}
