package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"rein/internal/crash"

	"golang.org/x/net/http/httpguts"
)

const (
	maxRetries = 6
	// maxWait is the longest pause that a server may ask for before rein gives up instead.
	maxWait = 5 * time.Minute
	// trialWait is the same for a test call.
	trialWait = 2 * time.Second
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

func (c *Client) known() dialect {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.dialect
}

// Stream sends a request and passes the pieces of the answer to emit, which may be nil, on the calling goroutine.
// It retries passing faults and adapts to what the server refuses. It fails with the context's error or an [*Error].
func (c *Client) Stream(ctx context.Context, request Request, emit func(Delta)) (Reply, error) {
	if emit == nil {
		emit = func(Delta) {}
	}
	return c.stream(ctx, request, emit, false)
}

// Probe makes a test call. It retries once at most, since someone is waiting who can try again.
func (c *Client) Probe(ctx context.Context, prompt string, tools ...Tool) (Reply, error) {
	return c.stream(ctx, Request{Tools: tools, Messages: []Message{{Role: User, Text: prompt}}}, func(Delta) {}, true)
}

func (c *Client) stream(ctx context.Context, request Request, emit func(Delta), trial bool) (Reply, error) {
	var reply Reply
	err := c.persist(ctx, request, emit, trial, func(d dialect) (err error) {
		reply, err = c.ask(ctx, d, request, emit)
		return err
	})
	if err != nil {
		return Reply{}, err
	}
	if notice := c.noticeCutPrompt(ctx, request, reply.Usage); notice != "" {
		emit(Delta{Kind: NoticeDelta, Text: notice})
	}
	return reply, nil
}

// persist repeats an attempt until it works or is hopeless. A change of dialect is kept and announced only once it has worked.
func (c *Client) persist(ctx context.Context, request Request, emit func(Delta), trial bool, attempt func(dialect) error) error {
	d, adapted := c.known(), false
	var wrongPath *Error
	var notices []Delta
	for retries := 0; ; {
		err := attempt(d)
		if err == nil {
			if adapted {
				c.mu.Lock()
				c.dialect = d
				c.mu.Unlock()
			}
			for _, notice := range notices {
				emit(notice)
			}
			return nil
		}
		var fault *Error
		if ctx.Err() != nil || !errors.As(err, &fault) {
			return cmp.Or(ctx.Err(), err)
		}
		if notice, ok := d.adapt(fault, request); ok {
			adapted = true
			if fault.wrongPath {
				wrongPath = fault
			}
			if fault.midStream {
				emit(Delta{Kind: RetryDelta, Text: fault.summary()})
			}
			if notice != "" {
				notices = append(notices, Delta{Kind: NoticeDelta, Text: notice})
			}
			continue
		}
		if fault.wrongPath && wrongPath != nil {
			return wrongPath // the URL that the user gave, not the guess
		}
		wait := cmp.Or(fault.wait, c.backoff<<retries+rand.N(c.backoff/4))
		if retries >= fault.retries || trial && (retries > 0 || wait > trialWait) {
			return fault
		}
		retries++
		emit(Delta{Kind: RetryDelta, Text: fault.summary(), Wait: wait})
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(wait):
		}
	}
}

// A codec is one protocol's view of one request and its answer.
type codec interface {
	encode(Options, dialect, Request) ([]byte, error)
	decode(event []byte) error
	// native is what must go back with the answer, or nil.
	native() []byte
}

// ask makes one attempt.
func (c *Client) ask(ctx context.Context, d dialect, request Request, emit func(Delta)) (Reply, error) {
	answer := newDraft(emit, d, request)
	var wire codec
	switch d.protocol {
	case Responses:
		wire = &responsesCodec{layout: layout{draft: answer}}
	case Messages:
		wire = &messagesCodec{layout: layout{draft: answer}}
	default:
		wire = &chatCodec{draft: answer}
	}
	origin := d.origin(c.options.Model)
	body, err := wire.encode(c.options, d, d.prepare(request, origin))
	if err != nil {
		return Reply{}, fmt.Errorf("encoding the request: %w", err)
	}
	x := c.newExchange(ctx, d, c.options.Timeout)
	defer x.close()
	err = x.post(body, func(event []byte) (bool, error) {
		if answer.events++; answer.events == 1 && !c.local {
			go func() {
				defer crash.Guard()
				c.facts() // the price is ready by the time that the answer ends
			}()
		}
		before := answer.size + answer.parts
		err := wire.decode(event)
		if answer.size+answer.parts > before {
			x.progress()
		}
		return answer.ended, cmp.Or(err, answer.check())
	})
	reply, err := answer.finish(err)
	if err != nil {
		fault := x.explain(err)
		fault.midStream = answer.size > 0
		return Reply{}, fault
	}
	if data := answer.native(wire); data != nil {
		reply.Message.Native = &Native{Origin: origin, Data: data}
	}
	if !c.local && !reply.Usage.Priced && reply.Usage.Input > 0 {
		reply.Usage.Cost, reply.Usage.Priced = c.facts().cost(reply.Usage)
	}
	return reply, nil
}
