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

	"rein/internal/crash"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// protocolVersion is the last one whose handshake does not open with server/discover, on which some servers hang or exit.
	protocolVersion = "2025-11-25"
	maxTools        = 1000
	// shutdownWait is how long a server gets to end in good order.
	shutdownWait = 150 * time.Millisecond
)

var errHungUp = errors.New("it closed the connection")

// release frees what a transport holds. It gets the reason why the link ended, and may know a better one.
type release func(cause error) error

// link is one connection to a server, from its start to its end.
type link struct {
	server *server
	ctx    context.Context
	end    context.CancelCauseFunc

	started time.Time
	ready   chan struct{} // closed once the tools are listed; session is set by then
	overdue chan struct{} // closed when the start is no longer waited for
	ended   chan struct{} // closed when nothing of it is left; cause is set by then
	session *sdk.ClientSession
	cause   error

	output        tail          // stderr, and what on stdout is no message
	traffic       meter         // all that the server sends
	strayLine     chan struct{} // signals a line on stdout that is no message
	toolsChanged  chan struct{} // signals a new list of tools
	offersChanged chan struct{} // signals a new list of prompts or resources
	promptsListed chan struct{} // closed once they are
	listeners     sync.Map      // progress token → func(string)
}

// connect starts a link in the background, once the one before it is gone.
func (s *server) connect(before *link) *link {
	l := &link{
		server: s, ready: make(chan struct{}), overdue: make(chan struct{}), ended: make(chan struct{}),
		strayLine: make(chan struct{}, 1), toolsChanged: make(chan struct{}, 1),
		offersChanged: make(chan struct{}, 1), promptsListed: make(chan struct{}), started: time.Now(),
	}
	l.ctx, l.end = context.WithCancelCause(s.ctx)
	l.traffic.limit, l.traffic.flooded = cmp.Or(s.rate, defaultRate), l.end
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
	var work sync.WaitGroup
	work.Go(func() {
		defer crash.Guard()
		l.end(l.serve(transport, &work))
	})
	select {
	case <-l.ready:
	case <-l.ctx.Done():
	case <-time.After(l.server.patience):
		l.notify(fmt.Sprintf("has not answered in %s. Its tools will join when it does", l.server.patience))
		close(l.overdue)
	}
	<-l.ctx.Done()
	cause := release(context.Cause(l.ctx))
	work.Wait()
	return cause
}

// serve shakes hands, lists the tools and keeps them current until the link ends.
func (l *link) serve(transport sdk.Transport, work *sync.WaitGroup) error {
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
	work.Go(func() {
		defer crash.Guard()
		l.end(cmp.Or(withoutURL(session.Wait()), errHungUp))
	})
	work.Go(func() {
		defer crash.Guard()
		<-l.ctx.Done()
		_ = session.Close()
	})
	if err := l.listTools(); err != nil {
		return err
	}
	close(l.ready)
	work.Go(func() {
		defer crash.Guard()
		l.followOffers()
	})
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
	l.server.offer(slices.CompactFunc(list, func(a, b tool) bool { return a.Name == b.Name }))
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
	switch l.state() {
	case Starting:
		return errors.New("it has not answered yet")
	case Failed:
		select {
		case <-l.ended:
			return l.cause
		default:
			return context.Cause(l.ctx)
		}
	}
	return nil
}

func (l *link) notify(what string) {
	l.server.Notice(l.withOutput(fmt.Sprintf("MCP server %s %s.", l.server.name, what)))
}

// withOutput adds the last of what the server printed to a message for the user.
func (l *link) withOutput(message string) string {
	return l.server.Mask(message) + l.output.lastLines(l.server.Mask)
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
