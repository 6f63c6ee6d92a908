package llmtest

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"rein/internal/llm"
)

// Request is what the model was asked, in the same form for every protocol.
// In text mode the tools, calls and results are read back out of the text.
type Request struct {
	llm.Request
	// N counts the requests that were accepted before this one.
	N         int
	Model     string
	Protocol  llm.Protocol
	TextCalls bool
	// Tokens is the size of the prompt as the server counts it.
	Tokens int
	// Rejected says why the request got an error and no scripted reply.
	Rejected string

	Path              string
	Header            http.Header
	Body              []byte
	Arrived, Answered time.Time
}

// Results returns the text of every tool result, oldest first.
func (r Request) Results() []string { return r.texts(llm.ToolResult) }

// LastResult returns the text of the latest tool result, or "".
func (r Request) LastResult() string { return last(r.Results()) }

// LastUser returns the text of the latest user message. Consecutive ones arrive joined.
func (r Request) LastUser() string { return last(r.texts(llm.User)) }

// ToolNames returns the names of the tools on offer.
func (r Request) ToolNames() []string {
	var names []string
	for _, tool := range r.Tools {
		names = append(names, tool.Name)
	}
	return names
}

// Contains reports whether the system prompt or any message or call holds the text.
func (r Request) Contains(text string) bool {
	return strings.Contains(r.System, text) || slices.ContainsFunc(r.Messages, func(m llm.Message) bool {
		return strings.Contains(m.Text, text) || slices.ContainsFunc(m.Calls, func(c llm.Call) bool { return strings.Contains(c.Args, text) })
	})
}

func (r Request) texts(role llm.Role) []string {
	var texts []string
	for _, m := range r.Messages {
		if m.Role == role {
			texts = append(texts, m.Text)
		}
	}
	return texts
}

func last(texts []string) string {
	if len(texts) == 0 {
		return ""
	}
	return texts[len(texts)-1]
}
