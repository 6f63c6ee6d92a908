// Package mcp offers the tools of MCP servers, over stdio and streamable HTTP, as tools like any other.
//
// A server (server.go) has one link at a time (link.go), over stdio.go or http.go. A sign-in is made in login.go,
// kept in tokens.go and used in bearer.go. Many tools are found through lookup.go. For the user there are
// prompts.go and resources.go, and a server's questions (questions.go, form.go).
package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"rein/internal/config"
	"rein/tools"
	"rein/tools/serverio"
)

const defaultPatience = 10 * time.Second

// Options is what all servers share.
type Options struct {
	Dir      string              // where servers start
	Env      []string            // their environment, before their own settings; nil means rein's
	Version  string              // rein's
	Timeout  time.Duration       // for one call
	Notice   func(string)        // tells the user of a fault, from any goroutine; it must not block
	Mask     func(string) string // hides secrets in all that a server says
	Hide     func(...string)     // makes Mask hide these too
	Tokens   TokenFile           // without one, nobody is signed in
	Disabled []string            // tools to leave out
	// Ask, if set, puts a server's question to the user. An empty answer declines.
	Ask func(ctx context.Context, asker string, question tools.Question) (string, error)

	patience time.Duration // how long a start is waited for
	rate     serverio.Rate
}

// State is how a server stands.
type State string

// The states of a server.
const (
	Starting State = "starting"
	Ready    State = "ready"
	Failed   State = "failed"
)

// Status describes one server.
type Status struct {
	Name    string
	State   State
	Tools   []string // by the server's own names, as rules spell them
	Problem string   // unless Ready: what is wrong, then the last of what the server printed

	CanSignIn, SignedIn, NeedsSignIn bool
}

// String describes the server for the user.
func (s Status) String() string {
	if s.State == Ready {
		return fmt.Sprintf("%s: ready; tools: %s", s.Name, cmp.Or(strings.Join(s.Tools, ", "), "none"))
	}
	return fmt.Sprintf("%s: %s: %s", s.Name, s.State, s.Problem)
}

// Servers is the configured servers. It is safe for concurrent use.
type Servers struct {
	servers   []*server // by name
	firstTurn sync.Once
	searching atomic.Bool // once the model searches for tools it stays so, and the list of tools with it
	stop      context.CancelFunc
}

// Start starts the servers side by side and returns at once. They end with ctx, or with [Servers.Close].
func Start(ctx context.Context, servers map[string]config.MCPServer, options Options) *Servers {
	options.patience = cmp.Or(options.patience, defaultPatience)
	ctx, stop := context.WithCancel(ctx)
	all := &Servers{stop: stop}
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		s := &server{Options: options, ctx: ctx, name: name, config: servers[name]}
		s.link = s.connect(nil)
		all.servers = append(all.servers, s)
	}
	return all
}

// Tools returns the tools for the next turn, in a stable order. Only the first call waits for servers that are
// starting. A server that has failed keeps its tools, so that the prompt stays the same; calling one says what is wrong.
func (all *Servers) Tools(ctx context.Context) []tools.Tool {
	all.firstTurn.Do(func() {
		for _, s := range all.servers {
			_ = s.current().await(ctx) // a fault has had its notice
		}
	})
	var known catalogue
	for _, s := range all.servers {
		known = append(known, s.enabled()...)
	}
	var list []tools.Tool
	searching := all.searching.Load() || known.size() > maxDefinitions
	if searching {
		all.searching.Store(true)
		list = known.lookupTools(all.names())
	}
	for _, tool := range known {
		tool.Hidden = searching
		list = append(list, tool.Tool)
	}
	return list
}

// Status describes each server, in the order of their names.
func (all *Servers) Status() []Status {
	var list []Status
	for _, s := range all.servers {
		l := s.current()
		status := Status{Name: s.name, State: l.state(), CanSignIn: s.signsIn()}
		status.SignedIn = status.CanSignIn && s.Tokens.Has(s.config.URL)
		if err := l.fault(); err != nil {
			status.Problem = l.withOutput(err.Error())
			_, status.NeedsSignIn = errors.AsType[*challenge](err)
		}
		for _, tool := range s.listed().tools {
			status.Tools = append(status.Tools, tool.ownName)
		}
		list = append(list, status)
	}
	return list
}

// Reconnect starts the named server anew and waits, 10 s at most, until it is ready.
func (all *Servers) Reconnect(ctx context.Context, name string) error {
	s, err := all.find(name)
	if err != nil {
		return err
	}
	if err := s.replace(s.current()).await(ctx); err != nil {
		return cmp.Or(ctx.Err(), s.fault(err))
	}
	return nil
}

func (all *Servers) names() (names []string) {
	for _, s := range all.servers {
		names = append(names, s.name)
	}
	return names
}

func (all *Servers) find(name string) (*server, error) {
	at := slices.Index(all.names(), name)
	if at < 0 {
		return nil, config.NoSuchServer(name, all.names())
	}
	return all.servers[at], nil
}

// Close ends every server and waits for that.
func (all *Servers) Close() {
	all.stop()
	for _, s := range all.servers {
		<-s.current().ended
	}
}
