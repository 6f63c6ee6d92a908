// Package llmtest is a scripted language model behind a real HTTP server, for tests.
// One script serves all three protocols and text mode, and a request that a real service would reject fails the test.
package llmtest

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"rein/internal/llm"
)

// Model is the name under which the server lists its model. It answers to any name.
const Model = "scripted"

// Server is a running scripted model.
type Server struct {
	// URL is the base URL, for any protocol.
	URL string

	t      testing.TB
	answer func(Request) Reply
	closed chan struct{}

	mu       sync.Mutex
	requests []Request
	accepted int
	arrival  chan struct{} // closed and replaced by each request
	window   int
	hidden   bool
	models   []string
}

// Start serves the replies in order. Past their end it answers with an error.
func Start(t testing.TB, script ...Reply) *Server {
	return Serve(t, func(request Request) Reply {
		if request.N >= len(script) {
			return Fail(http.StatusGone, fmt.Sprintf("the script has only %d replies", len(script)))
		}
		return script[request.N]
	})
}

// Serve answers each request with a function, which may be called from several goroutines at once.
func Serve(t testing.TB, answer func(Request) Reply) *Server {
	s := &Server{t: t, answer: answer, closed: make(chan struct{}), arrival: make(chan struct{}), models: []string{Model}}
	server := httptest.NewServer(s)
	s.URL = server.URL
	t.Cleanup(func() {
		close(s.closed)
		server.Close()
	})
	return s
}

// Options reach this server over Chat Completions.
func (s *Server) Options() llm.Options {
	return llm.Options{BaseURL: s.URL, APIKey: "sk-scripted-key", Model: Model}
}

// Client is a client with the server's Options.
func (s *Server) Client() *llm.Client {
	client, err := llm.New(s.Options())
	if err != nil {
		s.t.Fatal(err)
	}
	return client
}

// SetModels changes the list of models.
func (s *Server) SetModels(names ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.models = names
}

// SetWindow makes the server refuse longer prompts with an overflow error, which uses up no reply.
// The list of models gives the window away only if listed is set.
func (s *Server) SetWindow(tokens int, listed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.window, s.hidden = tokens, !listed
}

// Requests returns the requests for a reply so far, rejected ones included.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Last returns the latest request.
func (s *Server) Last() Request {
	s.t.Helper()
	requests := s.Requests()
	if len(requests) == 0 {
		s.t.Fatal("the model got no request")
	}
	return requests[len(requests)-1]
}

// Wait blocks until count requests have arrived, and returns the last of them.
func (s *Server) Wait(count int) Request {
	s.t.Helper()
	for deadline := time.After(time.Minute); ; {
		s.mu.Lock()
		arrival := s.arrival
		s.mu.Unlock()
		requests := s.Requests()
		if len(requests) >= count {
			return requests[count-1]
		}
		select {
		case <-arrival:
		case <-deadline:
			s.t.Fatalf("the model got %d requests, not %d", len(requests), count)
		}
	}
}

var endpoints = map[string]llm.Protocol{"/chat/completions": llm.Chat, "/responses": llm.Responses, "/messages": llm.Messages}

// ServeHTTP lets a test put the model behind a handler of its own.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for ending, protocol := range endpoints {
		if r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, ending) {
			s.reply(w, r, protocol)
			return
		}
	}
	if !strings.HasSuffix(r.URL.Path, "/v1/models") {
		http.NotFound(w, r)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	models := []object{}
	for _, name := range s.models {
		model := object{"id": name, "object": "model"}
		if s.window > 0 && !s.hidden {
			model["max_model_len"] = s.window
		}
		models = append(models, model)
	}
	fmt.Fprint(w, toJSON(object{"object": "list", "data": models}))
}

func (s *Server) reply(w http.ResponseWriter, r *http.Request, protocol llm.Protocol) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the client hung up
	}
	request := Request{Protocol: protocol, Path: r.URL.Path, Header: r.Header, Body: body, Arrived: time.Now()}
	if err := request.parse(); err != nil {
		request.Rejected = err.Error()
		s.t.Errorf("a real service would reject this request: %v\n%.2000s", err, body)
	}
	at := s.record(&request)
	reply := Fail(http.StatusBadRequest, request.Rejected)
	if request.Rejected == "" {
		reply = s.answer(request)
	}
	out := &stream{w: w, request: request, reply: reply, hungUp: r.Context().Done(), closed: s.closed}
	out.send()
	s.mu.Lock()
	s.requests[at].Answered = time.Now()
	s.mu.Unlock()
}

func (s *Server) record(request *Request) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.window > 0 && request.Tokens > s.window {
		overflow := fmt.Sprintf("This model's maximum context length is %d tokens. However, your messages resulted in %d tokens.",
			s.window, request.Tokens)
		if request.Protocol == llm.Messages {
			overflow = fmt.Sprintf("prompt is too long: %d tokens > %d maximum", request.Tokens, s.window)
		}
		request.Rejected = cmp.Or(request.Rejected, overflow)
	}
	if request.N = s.accepted; request.Rejected == "" {
		s.accepted++
	}
	s.requests = append(s.requests, *request)
	close(s.arrival)
	s.arrival = make(chan struct{})
	return len(s.requests) - 1
}
