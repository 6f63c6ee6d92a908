package mcp

import (
	"context"
	"errors"
	"slices"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"rein/internal/config"
)

// errReplaced ends a link that a newer one takes over from.
var errReplaced = errors.New("it was reconnected")

// server is one entry of the settings. Each connection to it is a link, and /mcp replaces one that has failed.
type server struct {
	Options
	ctx    context.Context
	name   string
	config config.MCPServer

	questions questions

	mu     sync.Mutex
	link   *link
	offers offers
}

// offers is what a server last listed. It outlasts a link.
type offers struct {
	tools     []tool
	prompts   []*sdk.Prompt
	resources []*sdk.Resource
}

func (s *server) current() *link {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.link
}

// replace ends old and returns its successor, which several callers may ask for at once.
func (s *server) replace(old *link) *link {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.link == old && s.ctx.Err() == nil {
		old.end(errReplaced)
		s.link = s.connect(old)
	}
	return s.link
}

func (s *server) listed() offers {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.offers
}

// enabled returns the tools that the user has not turned off.
func (s *server) enabled() catalogue {
	return slices.DeleteFunc(slices.Clone(s.listed().tools), func(t tool) bool { return slices.Contains(s.Disabled, t.Name) })
}

func (s *server) update(change func(*offers)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.offers)
}
