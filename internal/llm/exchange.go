package llm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/ssestream"
	"github.com/sashabaranov/go-openai"
	"golang.org/x/net/http/httpproxy"
)

const (
	connectTimeout = 10 * time.Second
	// stallFactor is how many timeouts keep-alives may fill: a queue or hidden reasoning can outlast one.
	stallFactor = 3
	// lingerTimeout is how long a finished answer waits for its stream to close, so that the connection can be used again.
	lingerTimeout = 250 * time.Millisecond
	// usageTimeout is how long it waits in Chat Completions, where the usage comes after the end.
	usageTimeout = 5 * time.Second
	maxErrorBody = 64 << 10
)

var errSilence = errors.New("silence")

// ProxyFromEnvironment picks the proxy for a URL as net/http does, and honours ALL_PROXY too.
func ProxyFromEnvironment() func(*url.URL) (*url.URL, error) {
	config := httpproxy.FromEnvironment()
	all := cmp.Or(os.Getenv("ALL_PROXY"), os.Getenv("all_proxy"))
	config.HTTPProxy, config.HTTPSProxy = cmp.Or(config.HTTPProxy, all), cmp.Or(config.HTTPSProxy, all)
	return config.ProxyFunc()
}

// Proxy returns the proxy that requests go through, without its password, or "".
func (c *Client) Proxy() string {
	base := c.known().base
	if proxy, _ := c.proxy(&base); proxy != nil {
		return proxy.Scheme + "://" + proxy.Host
	}
	return ""
}

func newHTTPClient(proxy func(*url.URL) (*url.URL, error)) *http.Client {
	return &http.Client{
		Transport: &http.Transport{
			Proxy:               func(r *http.Request) (*url.URL, error) { return proxy(r.URL) },
			DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
			TLSHandshakeTimeout: connectTimeout,
			ForceAttemptHTTP2:   true,
			MaxIdleConnsPerHost: 8,
			IdleConnTimeout:     90 * time.Second,
			OnProxyConnectResponse: func(_ context.Context, _ *url.URL, _ *http.Request, answer *http.Response) error {
				if answer.StatusCode == http.StatusProxyAuthRequired {
					return &refusal{status: answer.StatusCode}
				}
				return nil
			},
		},
		// The key and the conversation go to no server but the one that the user named.
		CheckRedirect: func(next *http.Request, via []*http.Request) error {
			first := via[0]
			if len(via) > 5 || next.Method != first.Method || next.URL.Host != first.URL.Host || next.URL.Scheme != first.URL.Scheme && next.URL.Scheme != "https" {
				return http.ErrUseLastResponse
			}
			return nil
		},
	}
}

// exchange is one HTTP request and its answer. The protocols' libraries use it as their HTTP client,
// which lets rein send fields that they lack and see the headers and bodies that they drop.
//
// The libraries give only the path, some headers and the reading of events. The request is not theirs:
// a codec encodes it, go-openai is handed an empty one, and Do swaps in the real body. On the way back,
// frames tidies the stream before a library sees it.
type exchange struct {
	client    *Client
	dialect   dialect
	ctx       context.Context
	cancel    context.CancelCauseFunc
	silence   *time.Timer
	timeout   time.Duration
	stall     time.Time   // when bytes that add nothing to the answer stop buying time
	connected atomic.Bool // through any proxy, and with TLS
	closing   bool        // the answer is over, and more bytes buy no more time
	url       string
	request   []byte        // the body to send; nil for a GET
	answer    io.ReadCloser // the body that came back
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

// progress notes that the answer has grown.
func (x *exchange) progress() { x.stall = time.Now().Add(stallFactor * x.timeout) }

func (x *exchange) close() {
	x.silence.Stop()
	if x.answer != nil {
		x.answer.Close()
	}
	x.cancel(nil)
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

// Do sends a request. Anything but a success is an error.
func (x *exchange) Do(request *http.Request) (*http.Response, error) {
	x.url = request.URL.String()
	request.URL.User, request.URL.RawQuery = x.dialect.base.User, strings.Trim(x.dialect.base.RawQuery+"&"+request.URL.RawQuery, "&")
	if x.request != nil {
		request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(x.request)), nil }
		request.Body, _ = request.GetBody()
		request.ContentLength = int64(len(x.request))
	}
	request.Header.Set("User-Agent", "rein")
	if key := x.client.options.APIKey; key != "" {
		request.Header.Set("Authorization", "Bearer "+key)
		if x.dialect.protocol == Messages && request.URL.Host != "api.anthropic.com" {
			request.Header.Set("X-Api-Key", key) // relays differ in which of the two they read
		}
	}
	for name, value := range x.client.options.Headers {
		request.Header.Set(name, value)
	}
	response, err := x.client.http.Do(request)
	if err != nil {
		return nil, err
	}
	x.answer = response.Body
	if response.StatusCode/100 != 2 {
		body, _ := io.ReadAll(io.LimitReader(x, maxErrorBody))
		return nil, &refusal{response.StatusCode, response.Header, body}
	}
	response.Body = io.NopCloser(newFrames(x))
	return response, nil
}

func (x *exchange) anthropic() *anthropic.Client {
	return &anthropic.Client{Options: []option.RequestOption{
		option.WithBaseURL(address(x.dialect.base)), option.WithHTTPClient(x), option.WithMaxRetries(0), option.WithoutOpenTelemetry(),
	}}
}

// post sends a body and hands over the answer's events until the stream ends or handle fails.
func (x *exchange) post(body []byte, handle func(event []byte) (ended bool, err error)) error {
	x.request = body
	next, err := x.open()
	for err == nil {
		var event []byte
		if event, err = next(); err != nil {
			break
		}
		var ended bool
		if ended, err = handle(event); ended && !x.closing {
			// A server that never hangs up must not cost the whole timeout.
			if x.dialect.protocol == Chat {
				x.stopWithin(usageTimeout)
			} else {
				x.stopWithin(lingerTimeout)
			}
		}
	}
	if errors.Is(err, io.EOF) && x.answer != nil {
		x.stopWithin(lingerTimeout)
		_, _ = io.CopyN(io.Discard, x, maxErrorBody)
	}
	return err
}

func (x *exchange) stopWithin(limit time.Duration) {
	x.closing = true
	x.silence.Reset(limit)
}

// open starts a stream through the protocol's library. The returned function gives io.EOF after the last event.
func (x *exchange) open() (next func() ([]byte, error), err error) {
	if x.dialect.protocol == Messages {
		var response *http.Response
		if err := x.anthropic().Post(x.ctx, "v1/messages", x.request, &response); err != nil {
			return nil, err
		}
		events := ssestream.NewDecoder(response)
		return func() ([]byte, error) {
			if events.Next() {
				return events.Event().Data, nil
			}
			return nil, cmp.Or(events.Err(), io.EOF)
		}, nil
	}
	config := openai.DefaultConfig("")
	config.BaseURL, config.HTTPClient = address(x.dialect.base), x
	if x.dialect.protocol == Responses {
		stream, err := openai.NewClientWithConfig(config).CreateResponseStream(x.ctx, openai.CreateResponseRequest{})
		if err != nil {
			return nil, err
		}
		return stream.RecvRaw, nil
	}
	stream, err := openai.NewClientWithConfig(config).CreateChatCompletionStream(x.ctx, openai.ChatCompletionRequest{})
	if err != nil {
		return nil, err
	}
	return stream.RecvRaw, nil
}
