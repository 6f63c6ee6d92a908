package mcp

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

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
	offers    atomic.Pointer[offers]

	mu    sync.Mutex
	link  *link
	tools []tool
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

func (s *server) offered() []tool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.tools
}

// enabled returns the tools that the user has not turned off.
func (s *server) enabled() catalogue {
	return slices.DeleteFunc(slices.Clone(s.offered()), func(t tool) bool { return slices.Contains(s.Disabled, t.Name) })
}

func (s *server) offer(list []tool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tools = list
}
