package llm_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"rein/internal/llm"
	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

// mode is a way to talk to a model.
type mode struct {
	name     string
	protocol llm.Protocol
	text     bool
}

var (
	chat      = mode{"chat", llm.Chat, false}
	responses = mode{"responses", llm.Responses, false}
	messages  = mode{"messages", llm.Messages, false}
	textMode  = mode{"text", llm.Chat, true}
	modes     = []mode{chat, responses, messages, textMode, {"text-responses", llm.Responses, true}, {"text-messages", llm.Messages, true}}

	nativeModes = modes[:3]
)

func eachMode(t *testing.T, test func(*testing.T, mode)) {
	for _, m := range modes {
		t.Run(m.name, func(t *testing.T) { test(t, m) })
	}
}

const key = "sk-secret-0123456789"

func (m mode) client(t testing.TB, url string, changes ...func(*llm.Options)) *llm.Client {
	t.Helper()
	options := llm.Options{BaseURL: url, APIKey: key, KeySource: "TEST_API_KEY", Model: llmtest.Model, Protocol: m.protocol, TextCalls: m.text}
	for _, change := range changes {
		change(&options)
	}
	client, err := llm.New(options)
	testkit.Must(t, err)
	client.Hurry()
	return client
}

func (m mode) start(t testing.TB, script ...llmtest.Reply) (*llmtest.Server, *llm.Client) {
	server := llmtest.Start(t, script...)
	return server, m.client(t, server.URL)
}

func serve(t testing.TB, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func user(text string) llm.Message { return llm.Message{Role: llm.User, Text: text} }

func request(history ...llm.Message) llm.Request {
	schema := json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"}}}`)
	return llm.Request{
		System:   "Be brief.",
		Tools:    []llm.Tool{{Name: "read_file", Description: "Reads a file.", Schema: schema}, {Name: "list_dir", Description: "Lists a folder."}},
		Messages: append([]llm.Message{user("Go.")}, history...),
	}
}

// answered is a message followed by a result for each of its calls.
func answered(m llm.Message) []llm.Message {
	history := []llm.Message{m}
	for _, call := range m.Calls {
		history = append(history, llm.Message{Role: llm.ToolResult, CallID: call.ID, Text: "result of " + call.Args})
	}
	return history
}

func called(ids ...string) []llm.Message {
	m := llm.Message{Role: llm.Assistant}
	for _, id := range ids {
		m.Calls = append(m.Calls, llm.Call{ID: id, Name: "read_file", Args: `{"path":"` + id + `"}`})
	}
	return answered(m)
}

// outcome is a reply together with what a screen would have shown of it.
type outcome struct {
	llm.Reply
	err                 error
	text, thought       string
	notices             []string
	retries, callDeltas []llm.Delta
}

func try(t testing.TB, client *llm.Client, r llm.Request) (o outcome) {
	o.Reply, o.err = client.Stream(t.Context(), r, func(d llm.Delta) {
		switch d.Kind {
		case llm.TextDelta:
			o.text += d.Text
		case llm.ThoughtDelta:
			o.thought += d.Text
		case llm.CallDelta:
			o.callDeltas = append(o.callDeltas, d)
		case llm.RetryDelta:
			o.text, o.thought, o.retries = "", "", append(o.retries, d)
		case llm.NoticeDelta:
			o.notices = append(o.notices, d.Text)
		}
	})
	return o
}

func ask(t testing.TB, client *llm.Client, history ...llm.Message) outcome {
	t.Helper()
	o := try(t, client, request(history...))
	testkit.Must(t, o.err)
	return o
}

// fail expects an error that has the words and not the key.
func fail(t testing.TB, client *llm.Client, words ...string) {
	t.Helper()
	_ = failure(t, client, words...)
}

func failure(t testing.TB, client *llm.Client, words ...string) *llm.Error {
	t.Helper()
	o := try(t, client, request())
	fault, ok := errors.AsType[*llm.Error](o.err)
	if !ok {
		t.Fatalf("got %+v and %v, want an *llm.Error", o.Reply, o.err)
	}
	testkit.Contains(t, fault.Error(), words...)
	testkit.Lacks(t, fault.Error(), key)
	return fault
}

// calls lists a message's calls as "name args", with "!" after a faulty one.
func calls(m llm.Message) []string {
	var list []string
	for _, call := range m.Calls {
		entry := call.Name + " " + call.Args
		if call.Fault != "" {
			entry += "!"
		}
		list = append(list, entry)
	}
	return list
}

func events(data ...string) llmtest.Reply {
	return llmtest.Reply{Raw: "data: " + strings.Join(data, "\n\ndata: ") + "\n\n"}
}
