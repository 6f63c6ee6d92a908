package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"rein/internal/crash"
	"rein/internal/safetext"
	"rein/tools/serverio"
)

const (
	// protocolVersion is the last one whose handshake does not open with server/discover, on which some servers hang or exit.
	protocolVersion = "2025-11-25"
	maxTools        = 1000
	maxMessage      = 16 << 20
	// How much of what a server printed goes with a notice.
	shownBytes, shownLines = 2 << 10, 12
	// shutdownWait is how long a server gets to end in good order.
	shutdownWait = 150 * time.Millisecond
)

// defaultRate bounds the number of messages, where the SDK bounds only the size of each.
var defaultRate = serverio.Rate{Bytes: 128 << 20, Period: 10 * time.Second, LineCost: 4 << 10}

var (
	errHungUp  = errors.New("it closed the connection")
	errTooLong = fmt.Errorf("it sent a message of more than %d MB", maxMessage>>20)
	errFlood   = errors.New("it flooded rein with output and was stopped")
)

// release frees what a transport holds. It gets the reason why the link ended, and may know a better one.
type release func(cause error) error

// link is one connection to a server, from its start to its end.
type link struct {
	server *server
	ctx    context.Context
	end    context.CancelCauseFunc
	work   sync.WaitGroup

	ready   chan struct{} // closed once the tools are listed; session is set by then
	overdue chan struct{} // closed when the start is no longer waited for
	ended   chan struct{} // closed when nothing of it is left; cause is set by then
	session *sdk.ClientSession
	cause   error

	output        serverio.Tail  // stderr, and what on stdout is no message
	traffic       serverio.Meter // all that the server sends
	strayLine     chan struct{}  // signals a line on stdout that is no message
	toolsChanged  chan struct{}  // signals a new list of tools
	offersChanged chan struct{}  // signals a new list of prompts or resources
	promptsListed chan struct{}  // closed once the prompts are first listed
	listeners     sync.Map       // progress token → func(string)
}

// connect starts a link in the background, once the one before it is gone.
func (s *server) connect(before *link) *link {
	l := &link{
		server: s, ready: make(chan struct{}), overdue: make(chan struct{}), ended: make(chan struct{}),
		strayLine: make(chan struct{}, 1), toolsChanged: make(chan struct{}, 1),
		offersChanged: make(chan struct{}, 1), promptsListed: make(chan struct{}),
	}
	l.ctx, l.end = context.WithCancelCause(s.ctx)
	l.traffic.Limit, l.traffic.Flooded = cmp.Or(s.rate, defaultRate), func() { l.end(errFlood) }
	time.AfterFunc(s.patience, func() {
		if l.state() == Starting {
			l.notify(fmt.Sprintf("has not answered in %s. Its tools will join when it does", s.patience))
		}
		close(l.overdue)
	})
	go func() {
		defer crash.Guard()
		defer close(l.ended)
		if before != nil {
			<-before.ended
		}
		l.cause = l.run()
		switch _, unsigned := errors.AsType[*challenge](l.cause); {
		case s.ctx.Err() != nil, errors.Is(l.cause, errReplaced):
		case unsigned:
			l.notify(fmt.Sprintf("needs a sign-in, since %v", l.cause))
		default:
			l.notify(fmt.Sprintf("failed: %v. Check its settings, then reconnect it with /mcp", l.cause))
		}
	}()
	return l
}

// run lasts as long as the connection, and says why that ended.
func (l *link) run() error {
	open := l.openStdio
	if l.server.config.URL != "" {
		open = l.openHTTP
	}
	transport, release, err := open()
	if err != nil {
		l.end(err)
		return err
	}
	l.spawn(func() { l.end(l.serve(transport)) })
	<-l.ctx.Done()
	cause := release(context.Cause(l.ctx))
	l.work.Wait()
	return cause
}

// spawn starts work that the end of the link waits for.
func (l *link) spawn(work func()) {
	l.work.Go(func() {
		defer crash.Guard()
		work()
	})
}

// serve shakes hands, lists the tools and keeps them current until the link ends.
func (l *link) serve(transport sdk.Transport) error {
	client := sdk.NewClient(&sdk.Implementation{Name: "rein", Version: l.server.Version}, &sdk.ClientOptions{
		// With roots on offer, the filesystem server would drop the folders that the user gave it.
		Capabilities:                &sdk.ClientCapabilities{},
		ToolListChangedHandler:      func(context.Context, *sdk.ToolListChangedRequest) { signal(l.toolsChanged) },
		PromptListChangedHandler:    func(context.Context, *sdk.PromptListChangedRequest) { signal(l.offersChanged) },
		ResourceListChangedHandler:  func(context.Context, *sdk.ResourceListChangedRequest) { signal(l.offersChanged) },
		ProgressNotificationHandler: l.showProgress,
		ElicitationHandler:          l.elicit,
	})
	session, err := client.Connect(l.ctx, transport, &sdk.ClientSessionOptions{ProtocolVersion: protocolVersion})
	if err != nil {
		return withoutURL(err)
	}
	l.session = session
	l.spawn(func() { l.end(cmp.Or(withoutURL(session.Wait()), errHungUp)) })
	l.spawn(func() {
		<-l.ctx.Done()
		_ = session.Close()
	})
	if err := l.listTools(); err != nil {
		return err
	}
	close(l.ready)
	l.spawn(l.followOffers)
	for strayLine := l.strayLine; ; {
		select {
		case <-l.toolsChanged:
			_ = l.listTools() // the old list stands, and a broken connection shows by itself
		case <-strayLine:
			strayLine = nil // the user is told once
			l.notify("prints text on stdout that is not MCP. The text is skipped and the server works")
		case <-l.ctx.Done():
			return nil
		}
	}
}

func (l *link) listTools() error {
	if offers := l.session.InitializeResult().Capabilities; offers != nil && offers.Tools == nil {
		return nil
	}
	var list []tool
	for listed, err := range l.session.Tools(l.ctx, nil) {
		if err != nil {
			return withoutURL(err)
		}
		if len(list) == maxTools {
			return fmt.Errorf("it lists more than %d tools", maxTools)
		}
		if listed != nil {
			list = append(list, l.server.adapt(listed))
		}
	}
	slices.SortStableFunc(list, func(a, b tool) int { return strings.Compare(a.Name, b.Name) })
	list = slices.CompactFunc(list, func(a, b tool) bool { return a.Name == b.Name })
	l.server.update(func(o *offers) { o.tools = list })
	return nil
}

// await waits until the link is ready, has failed or is overdue.
func (l *link) await(ctx context.Context) error {
	select {
	case <-l.ready:
	case <-l.overdue:
	case <-l.ended:
	case <-ctx.Done():
		return ctx.Err()
	}
	return l.fault()
}

func (l *link) state() State {
	switch {
	case closed(l.ctx.Done()):
		return Failed
	case closed(l.ready):
		return Ready
	}
	return Starting
}

// fault says why the link takes no calls, or nil if it does.
func (l *link) fault() error {
	switch {
	case closed(l.ended):
		return l.cause
	case l.state() == Starting:
		return errors.New("it has not answered yet")
	}
	return context.Cause(l.ctx)
}

func (l *link) notify(what string) {
	l.server.Notice(l.withOutput(fmt.Sprintf("MCP server %s %s.", l.server.name, what)))
}

// withOutput adds the last of what the server printed to a message for the user.
func (l *link) withOutput(message string) string {
	message = l.server.Mask(message)
	if lines := l.output.Lines(l.server.Mask); len(lines) > 0 {
		message += "\n  " + safetext.Tail(strings.Join(lines[max(0, len(lines)-shownLines):], "\n  "), shownBytes)
	}
	return message
}

// withoutURL drops the URL from an error, because many servers take their key in it.
func withoutURL(err error) error {
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	if errors.Is(err, io.EOF) {
		return errHungUp
	}
	return err
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
