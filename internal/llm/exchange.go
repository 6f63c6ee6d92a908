package llm

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/ssestream"
	"github.com/sashabaranov/go-openai"
	"golang.org/x/net/http/httpproxy"
)

const (
	connectTimeout = 10 * time.Second
	// lingerTimeout is how long a finished answer waits for its stream to close, so that the connection can be used again.
	lingerTimeout = 250 * time.Millisecond
	// usageTimeout is how long it waits in Chat Completions, where the usage comes after the end.
	usageTimeout = 5 * time.Second
	maxErrorBody = 64 << 10
	maxWords     = 600
)

var errSilence = errors.New("silence")

func proxyFromEnvironment() func(*url.URL) (*url.URL, error) {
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
type exchange struct {
	client  *Client
	dialect dialect
	ctx     context.Context
	cancel  context.CancelCauseFunc
	silence *time.Timer
	timeout time.Duration
	closing bool // the answer is over, and more bytes buy no more time
	url     string
	request []byte        // the body to send; nil for a GET
	answer  io.ReadCloser // the body that came back
}

func (c *Client) newExchange(ctx context.Context, d dialect, timeout time.Duration) *exchange {
	x := &exchange{client: c, dialect: d, timeout: timeout}
	x.ctx, x.cancel = context.WithCancelCause(ctx)
	x.silence = time.AfterFunc(x.timeout, func() { x.cancel(errSilence) })
	return x
}

func (x *exchange) close() {
	x.silence.Stop()
	if x.answer != nil {
		x.answer.Close()
	}
	x.cancel(nil)
}

// Read reads the answer, and counts any bytes, keep-alives too, as a sign of life.
func (x *exchange) Read(p []byte) (int, error) {
	if !x.closing {
		x.silence.Reset(x.timeout)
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

// baseURL is the base without the parts that may be secret.
func (x *exchange) baseURL() string {
	base := x.dialect.base
	base.User, base.RawQuery = nil, ""
	return base.String()
}

func (x *exchange) anthropic() *anthropic.Client {
	return &anthropic.Client{Options: []option.RequestOption{
		option.WithBaseURL(x.baseURL()), option.WithHTTPClient(x), option.WithMaxRetries(0), option.WithoutOpenTelemetry(),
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
	config.BaseURL, config.HTTPClient = x.baseURL(), x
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

// explain turns any failure of the exchange into an Error that is fit to show.
func (x *exchange) explain(err error) *Error {
	options := x.client.options
	fault, ok := errors.AsType[*Error](err)
	if refused, isRefusal := errors.AsType[*refusal](err); isRefusal {
		fault = refused.explain(options)
	} else if !ok {
		fault = x.explainNetwork(err)
	}
	password, _ := x.dialect.base.User.Password()
	secrets := []string{options.APIKey, password, x.dialect.base.RawQuery}
	for _, value := range options.Headers {
		secrets = append(secrets, strings.TrimPrefix(value, "Bearer "))
	}
	fault.URL = x.url
	for _, secret := range secrets {
		if len(secret) > 4 { // anything shorter is a stand-in, and part of ordinary words
			fault.Words, fault.URL = strings.ReplaceAll(fault.Words, secret, "***"), strings.ReplaceAll(fault.URL, secret, "***")
		}
	}
	if fault.Words = strings.Join(strings.Fields(fault.Words), " "); len(fault.Words) > maxWords {
		fault.Words = fault.Words[:maxWords] + "…"
	}
	fault.Words = strings.ToValidUTF8(fault.Words, "")
	return fault
}

func (x *exchange) explainNetwork(err error) *Error {
	if !x.closing && errors.Is(context.Cause(x.ctx), errSilence) {
		return &Error{Cause: fmt.Sprintf("the model was silent for %s", x.timeout), Fix: "try again, or raise timeout in the provider's settings"}
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	e := &Error{Cause: "the connection broke before the answer was complete", Words: err.Error(), Fix: "check the network and try again", retries: maxRetries}
	operation, _ := errors.AsType[*net.OpError](err)
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	proxy := x.client.Proxy()
	switch {
	case errors.Is(err, io.EOF):
		e.Words = ""
	case badCertificate:
		e.Cause, e.Fix, e.retries = "the server's certificate is not trusted", "check the base URL; for a private authority, set SSL_CERT_FILE", 0
	case errors.Is(err, http.ErrSchemeMismatch):
		e.Cause, e.Fix, e.retries = "the server does not speak HTTPS", "start the base URL with http://", 0
	case proxy != "" && x.answer == nil && (operation == nil || operation.Op != "read" && operation.Op != "write"):
		e.Cause, e.Fix, e.retries = "cannot connect through the proxy "+proxy, "start the proxy, or correct HTTPS_PROXY, HTTP_PROXY, ALL_PROXY or NO_PROXY", 2
	case operation != nil && operation.Op == "dial":
		e.Cause, e.Fix, e.retries = "cannot connect to the server", "check the base URL and the network; if you need a proxy, set HTTPS_PROXY", 1
		if x.client.local {
			e.Fix = "start the server, and check its port in the base URL"
		}
	}
	return e
}
