package llm

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync/atomic"
	"time"
)

const (
	// A server may send only keep-alives for stallFactor times the timeout, since a queue or hidden reasoning can take long.
	stallFactor  = 3
	maxErrorBody = 64 << 10

	jsonType, streamType = "application/json", "text/event-stream"
)

var errSilence = errors.New("silence")

// exchange is one HTTP request and its answer: [exchange.send] sends it, and [exchange.Read] gives the answer.
type exchange struct {
	client  *Client
	dialect dialect
	ctx     context.Context
	cancel  context.CancelCauseFunc

	url    string        // as it may be shown
	answer io.ReadCloser // the body that came back
	server string        // the program that sent it, if it says

	silence   *time.Timer
	timeout   time.Duration
	stall     time.Time   // when rein gives up on a server that sends only keep-alives
	connected atomic.Bool // through any proxy, and with TLS
	closing   bool        // the answer is over, so reading no longer restarts the timer
}

func (c *Client) newExchange(ctx context.Context, d dialect, timeout time.Duration) *exchange {
	x := &exchange{client: c, dialect: d, timeout: timeout}
	x.ctx, x.cancel = context.WithCancelCause(ctx)
	// A dial and a TLS handshake have their own limits, but a proxy's handshake between them has none.
	x.silence = time.AfterFunc(min(timeout, 2*connectTimeout), func() { x.cancel(errSilence) })
	x.ctx = httptrace.WithClientTrace(x.ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) {
		x.connected.Store(true)
		x.silence.Reset(timeout)
	}})
	x.progress()
	return x
}

// send makes a request to a path below the base URL, and keeps the answer's body for Read. Anything but a success is a [refusal].
func (x *exchange) send(method, path, accept string, body []byte) error {
	x.url = address(x.dialect.base) + path
	request, err := http.NewRequestWithContext(x.ctx, method, x.url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Accept", accept)
	if body != nil {
		request.Header.Set("Content-Type", jsonType)
	}
	x.authorize(request)
	// The header is not sent. It lets net/http repeat the request at once when a kept-alive connection turns out to be closed.
	request.Header["Idempotency-Key"] = nil
	response, err := x.client.http.Do(request) //nolint:bodyclose // the exchange closes it
	if err != nil {
		return err
	}
	x.answer = response.Body
	if response.StatusCode/100 != 2 {
		body, _ := io.ReadAll(io.LimitReader(x, maxErrorBody))
		return &refusal{status: response.StatusCode, header: response.Header, body: body}
	}
	x.server = response.Header.Get("Server")
	x.client.reached.Store(true)
	return nil
}

// authorize adds all that may be secret: the key, the user's headers, and the base URL's password and query.
func (x *exchange) authorize(request *http.Request) {
	base, options := x.dialect.base, x.client.options
	request.URL.User = base.User
	request.URL.RawQuery = strings.Trim(base.RawQuery+"&"+request.URL.RawQuery, "&")
	request.Header.Set("User-Agent", "rein")
	if x.dialect.protocol == Messages {
		request.Header.Set("Anthropic-Version", "2023-06-01")
	}
	if options.APIKey != "" {
		request.Header.Set("Authorization", "Bearer "+options.APIKey)
		if x.dialect.protocol == Messages && base.Host != "api.anthropic.com" {
			request.Header.Set("X-Api-Key", options.APIKey) // relays differ in which of the two they read
		}
	}
	for name, value := range options.Headers {
		request.Header.Set(name, value)
	}
}

// Read reads the answer, and counts any bytes as a sign of life until the answer has stalled.
func (x *exchange) Read(p []byte) (int, error) {
	if !x.closing {
		left := time.Until(x.stall)
		if left <= 0 {
			x.cancel(errSilence) // a flood of keep-alives could outrun the timer
		}
		x.silence.Reset(min(x.timeout, left))
	}
	return x.answer.Read(p)
}

// progress notes that the answer has grown.
func (x *exchange) progress() { x.stall = time.Now().Add(stallFactor * x.timeout) }

// stopWithin limits all further reading, so that a server that never hangs up does not cost the whole timeout.
func (x *exchange) stopWithin(limit time.Duration) {
	x.closing = true
	x.silence.Reset(limit)
}

func (x *exchange) close() {
	x.silence.Stop()
	if x.answer != nil {
		x.answer.Close()
	}
	x.cancel(nil)
}
