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

func (l *link) openHTTP() (sdk.Transport, release, error) {
	endpoint, err := url.Parse(l.server.config.URL)
	if err != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return nil, nil, errors.New("its url must start with https:// or http://")
	}
	proxy := llm.ProxyFromEnvironment()
	base := &http.Transport{Proxy: func(r *http.Request) (*url.URL, error) { return proxy(r.URL) }, ForceAttemptHTTP2: true}
	client := &http.Client{Transport: roundTripper{link: l, endpoint: endpoint, base: base}}
	return &sdk.StreamableClientTransport{Endpoint: endpoint.String(), HTTPClient: client}, func(cause error) error {
		base.CloseIdleConnections()
		return cause
	}, nil
}

// roundTripper does what the SDK's transport has no setting for: it adds the server's headers, keeps them
// from any other host, and ends each request with the link.
type roundTripper struct {
	link     *link
	endpoint *url.URL
	base     *http.Transport
}

func (r roundTripper) RoundTrip(request *http.Request) (*http.Response, error) {
	if to := request.URL; to.Host != r.endpoint.Host || to.Scheme != r.endpoint.Scheme {
		return nil, fmt.Errorf("it redirects to %s://%s; if that is right, put the new URL in the settings", to.Scheme, to.Host)
	}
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
	response, err := r.base.RoundTrip(request)
	if err != nil {
		done()
		return nil, err
	}
	if err := r.refusal(request, response); err != nil {
		response.Body.Close()
		done()
		return nil, err
	}
	r.link.traffic.add(lineCost)
	body := &body{link: r.link, ReadCloser: response.Body, done: done}
	body.stream = strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream")
	response.Body = body
	return response, nil
}

// refusal explains the answers to a message that come of a wrong setting. The SDK would give only the status.
func (r roundTripper) refusal(request *http.Request, response *http.Response) error {
	status := response.StatusCode
	switch {
	case request.Method != http.MethodPost:
	case status == http.StatusUnauthorized:
		return errors.New("it answered 401 Unauthorized: its headers need a valid key, since rein does not sign in through OAuth")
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
