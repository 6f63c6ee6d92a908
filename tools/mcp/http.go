package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"rein/internal/llm"
)

const maxRedirects = 10

func (l *link) openHTTP() (sdk.Transport, release, error) {
	endpoint, err := url.Parse(l.server.config.URL)
	if err != nil || !isWeb(endpoint) {
		return nil, nil, errors.New("its url must start with https:// or http://")
	}
	base := newTransport()
	client := &http.Client{Transport: roundTripper{link: l, base: base}, CheckRedirect: checkRedirect}
	return &sdk.StreamableClientTransport{Endpoint: endpoint.String(), HTTPClient: client}, func(cause error) error {
		base.CloseIdleConnections()
		return cause
	}, nil
}

func isWeb(address *url.URL) bool { return address.Scheme == "http" || address.Scheme == "https" }

func newTransport() *http.Transport {
	proxy := llm.ProxyFromEnvironment()
	return &http.Transport{Proxy: func(r *http.Request) (*url.URL, error) { return proxy(r.URL) }, ForceAttemptHTTP2: true}
}

// checkRedirect keeps headers, tokens and arguments from any other host.
func checkRedirect(next *http.Request, via []*http.Request) error {
	switch from, to := via[0].URL, next.URL; {
	case to.Host != from.Host || to.Scheme != from.Scheme || next.Method != via[0].Method:
		return fmt.Errorf("it redirects to %s://%s%s; if that is right, put the new URL in the settings", to.Scheme, to.Host, to.Path)
	case len(via) > maxRedirects:
		return errors.New("it redirects in a circle")
	}
	return nil
}

// roundTripper does what the SDK's transport has no setting for: it adds the server's headers and token,
// and ends each request with the link.
type roundTripper struct {
	link *link
	base *http.Transport
}

func (r roundTripper) RoundTrip(request *http.Request) (*http.Response, error) {
	life := r.link.ctx
	goodbye := request.Method == http.MethodDelete
	if goodbye { // it is sent after the link has ended, and the SDK would wait seconds for the answer
		var cancel context.CancelFunc
		life, cancel = context.WithTimeout(context.Background(), shutdownWait)
		defer cancel()
	}
	ctx, cancel := context.WithCancel(request.Context())
	untie := context.AfterFunc(life, cancel)
	done := func() { untie(); cancel() }
	request = request.Clone(ctx)
	request.Close = goodbye
	for name, value := range r.link.server.config.Headers {
		request.Header.Set(name, value)
	}
	send := r.base.RoundTrip
	if s := r.link.server; s.signsIn() && s.Tokens != "" {
		send = r.sendSignedIn
	}
	response, err := send(request)
	if err != nil {
		done()
		return nil, err
	}
	if err := r.refusal(request, response); err != nil {
		response.Body.Close()
		done()
		return nil, err
	}
	fmt.Fprintln(&r.link.traffic) // a response counts as a line
	body := &body{link: r.link, ReadCloser: response.Body, done: done}
	body.stream = strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream")
	response.Body = body
	return response, nil
}

// refusal explains the answers to a message that come of a wrong setting. The SDK would give only the status.
func (r roundTripper) refusal(request *http.Request, response *http.Response) error {
	s, status := r.link.server, response.StatusCode
	demand := s.challengeIn(response)
	switch {
	case request.Method != http.MethodPost:
	case demand != nil && !s.signsIn():
		return fmt.Errorf("it answered %s: the key in its Authorization header is wrong, or does not allow this", response.Status)
	case demand != nil:
		if s.Tokens != "" && (status == http.StatusForbidden || closed(r.link.ready)) { // a sign-in would not meet this one by itself
			_, _ = s.Tokens.update(s.config.URL, func(in *signIn) error { in.Challenge = demand.header; return nil })
		}
		return demand
	case closed(r.link.ready): // the URL was right, and a 404 now means that the server has forgotten rein
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed:
		return fmt.Errorf("it answered %s: its url must be the streamable HTTP one, "+
			"which often ends in /mcp, and not the older /sse", response.Status)
	case status == http.StatusOK && strings.HasPrefix(response.Header.Get("Content-Type"), "text/html"):
		return errors.New("it sent a web page: its url must be the MCP endpoint, which often ends in /mcp")
	}
	return nil
}

// body is a response that counts against the link's limits. The SDK reads one that is no stream whole, however long.
type body struct {
	io.ReadCloser
	link   *link
	done   func()
	stream bool // of events, whose size the SDK bounds
	size   int
}

func (b *body) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if b.stream {
		_, _ = b.link.traffic.Write(p[:n])
	} else if b.size += n; b.size > maxMessage {
		b.link.end(errTooLong)
		return n, errTooLong
	}
	return n, err
}

func (b *body) Close() error {
	defer b.done()
	return b.ReadCloser.Close()
}
