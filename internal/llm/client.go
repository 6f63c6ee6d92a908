package llm

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/net/http/httpguts"
)

// Client talks to one model on one server. It is safe for concurrent use.
type Client struct {
	options Options
	local   bool
	http    *http.Client
	proxy   func(*url.URL) (*url.URL, error)
	backoff time.Duration // before the first retry
	facts   func() facts
	window  windowCache

	reached    atomic.Bool // the server has accepted some request
	answered   atomic.Bool // the model has replied, so it is loaded
	toolsKnown atomic.Bool // whether the server passes tools on to the model

	mu      sync.Mutex
	dialect dialect
}

// New checks the options and returns a client. It does no I/O.
func New(options Options) (*Client, error) {
	base, protocol, err := ParseBaseURL(options.BaseURL, options.Protocol)
	if err != nil {
		return nil, err
	}
	options.APIKey, options.Model = strings.TrimSpace(options.APIKey), strings.TrimSpace(options.Model)
	if strings.ContainsFunc(options.APIKey, func(r rune) bool { return r < ' ' || r > '~' }) {
		return nil, fmt.Errorf("%s holds a line break or a character that is not ASCII: copy it again", options.keyName())
	}
	for name, value := range options.Headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, fmt.Errorf("the header %q holds a character that HTTP does not allow: correct it in headers", name)
		}
	}
	options.Timeout = cmp.Or(max(options.Timeout, 0), defaultTimeout)
	proxy := ProxyFromEnvironment()
	return &Client{
		options: options,
		local:   isLocal(base.Hostname()),
		http:    newHTTPClient(proxy),
		proxy:   proxy,
		backoff: 500 * time.Millisecond,
		facts:   sync.OnceValue(func() facts { return lookUp(base, options.Model) }),
		dialect: newDialect(base, protocol, options),
	}, nil
}

func (o Options) keyName() string {
	if o.KeySource == "" {
		return "the API key"
	}
	return "the key from " + o.KeySource
}

// Options returns the options with what the client has learnt: the working URL, the protocol and the kind of calls.
func (c *Client) Options() Options {
	d, options := c.known(), c.options
	options.BaseURL, options.Protocol, options.TextCalls = d.base.String(), d.protocol, d.textCalls
	return options
}

// known returns the dialect as far as it has been learnt.
func (c *Client) known() dialect {
	c.mu.Lock()
	defer c.mu.Unlock()
	d := c.dialect
	d.proven = c.answered.Load()
	return d
}

func (c *Client) learn(d dialect) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.dialect = d
}

// Stream sends a request and passes the pieces of the answer to emit, on the calling goroutine.
// It retries passing faults and adapts to what the server refuses. It fails with the context's error or an [*Error].
func (c *Client) Stream(ctx context.Context, request Request, emit func(Delta)) (Reply, error) {
	if request.Watched {
		return c.stream(ctx, request, emit, watched)
	}
	return c.stream(ctx, request, emit, patient)
}

// Probe makes a test call. It retries once at most, since someone is waiting who can try again.
func (c *Client) Probe(ctx context.Context, prompt string, tools ...Tool) (Reply, error) {
	request := Request{Tools: tools, Messages: []Message{{Role: User, Text: prompt}}}
	return c.stream(ctx, request, func(Delta) {}, hurried)
}

func (c *Client) stream(ctx context.Context, request Request, emit func(Delta), limit patience) (Reply, error) {
	if err := c.checkSize(ctx, request); err != nil {
		return Reply{}, err
	}
	var reply Reply
	err := c.persist(ctx, request, emit, limit, func(d dialect) (err error) {
		reply, err = c.ask(ctx, d, request, emit)
		return err
	})
	if err != nil {
		c.noteOverflow(err)
		return Reply{}, err
	}
	c.answered.Store(true)
	if notice := c.noticeCutPrompt(ctx, request, reply.Usage); notice != "" {
		emit(Delta{Kind: NoticeDelta, Text: notice})
	}
	return reply, nil
}
