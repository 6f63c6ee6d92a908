package llm_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"rein/internal/llm"
	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

func inConversation(name string, history ...llm.Message) llm.Request {
	r := request(history...)
	r.Conversation = name
	return r
}

// choosing is a client of a preset or a model, behind a relay.
func (m mode) choosing(t *testing.T, url, preset, model string, changes ...func(*llm.Options)) *llm.Client {
	return m.client(t, url, append(changes, func(o *llm.Options) { o.Preset, o.Model = preset, model })...)
}

const additions = `thinking|"reasoning"|prompt_cache_key|tool_stream`

var defaults = []struct {
	mode          mode
	preset, model string
	sends         []string
	omits         string // a pattern
}{
	{messages, "", "claude-opus-5-5", []string{`"thinking":{"type":"adaptive","display":"summarized"}`}, "effort"},
	{messages, "anthropic", "m", []string{`"display":"summarized"`}, "effort"},
	{messages, "", "claude-haiku-4-5-20251001", []string{`"thinking":{"budget_tokens":8000,"type":"enabled"}`}, "adaptive"},
	{responses, "", "gpt-6", []string{`"reasoning":{"summary":"auto"}`, `"prompt_cache_key":"rein-`}, "effort"},
	{responses, "", "gpt-5.4", []string{`"reasoning":{"effort":"medium","summary":"auto"}`}, "thinking"},
	{responses, "openai", "gpt-4.1", []string{`"prompt_cache_key"`}, `"reasoning"`},
	{chat, "", "gpt-5", []string{`"prompt_cache_key"`}, "reasoning|cache_control"},
	{chat, "openrouter", "anthropic/claude-sonnet-4.6", []string{`"cache_control":{"type":"ephemeral"}`, `"reasoning":{"enabled":true}`}, "prompt_cache_key"},
	{chat, "zhipu", "m", []string{`"thinking":{"type":"enabled","clear_thinking":false}`, `"tool_stream":true`}, "max_tokens"},
	{chat, "volcengine", "ep-1", []string{`"max_tokens":32000`}, additions},

	{messages, "anthropic", "claude-3-5-haiku-latest", nil, additions},
	{chat, "openrouter", "qwen/qwen3-coder", nil, additions + "|cache_control|max_"},
	{chat, "openai", "m", nil, additions + "|cache_control|max_"},
	{responses, "", "m", nil, additions},
	{messages, "", "m", nil, additions},
}

func TestEachServiceGetsItsDefaults(t *testing.T) {
	for _, test := range defaults {
		server := always(t, llmtest.Say("ok"))
		testkit.Must(t, try(t, test.mode.choosing(t, server.URL, test.preset, test.model), inConversation("a")).err)
		testkit.Contains(t, server.Last().Body, test.sends...)
		testkit.Equal(t, regexp.MustCompile(test.omits).FindString(string(server.Last().Body)), "")
	}
}

func TestAServerThatRefusesADefaultWithoutSayingWhich(t *testing.T) {
	for _, test := range defaults {
		server := llmtest.Serve(t, func(r llmtest.Request) llmtest.Reply {
			if regexp.MustCompile(additions).Match(r.Body) || r.Protocol == llm.Chat && regexp.MustCompile("cache_control|max_tokens").Match(r.Body) {
				return llmtest.Fail(400, "参数错误")
			}
			return llmtest.Say("ok")
		})
		client := test.mode.choosing(t, server.URL, test.preset, test.model)
		testkit.Must(t, errors.Join(try(t, client, inConversation("a")).err, try(t, client, inConversation("a")).err))
		testkit.Equal(t, len(server.Requests()), 2+min(len(test.sends), 1))
	}
}

func TestARefusedDefaultCostsNoOther(t *testing.T) {
	for _, test := range []struct {
		mode                        mode
		preset, model               string
		refused, words, stillWanted string
	}{
		{responses, "", "gpt-6", `"summary"`, "Your organization must be verified to generate reasoning summaries.", "prompt_cache_key"},
		{responses, "", "gpt-6", "prompt_cache_key", "Unknown parameter: 'prompt_cache_key'", `"summary"`},
		{messages, "", "claude-new", "adaptive", "adaptive thinking is not supported on this model", "budget_tokens"},
		{messages, "", "claude-new", "display", "thinking.adaptive.display: Extra inputs are not permitted", "adaptive"},
		{messages, "", "claude-new", "thinking", "This model does not support thinking", "cache_control"},
		{chat, "openrouter", "claude-new", "cache_control", "Unknown field cache_control", "include_usage"},
		{chat, "volcengine", "m", "32000", "The parameter `max_tokens` is not valid: expected a value <= 16384", `"max_tokens":16000`},
	} {
		server := llmtest.Serve(t, func(r llmtest.Request) llmtest.Reply {
			if strings.Contains(string(r.Body), test.refused) {
				return llmtest.Fail(400, test.words)
			}
			return llmtest.Say("ok")
		})
		testkit.Must(t, try(t, test.mode.choosing(t, server.URL, test.preset, test.model), inConversation("a")).err)
		testkit.Contains(t, server.Last().Body, test.stillWanted)
		testkit.Equal(t, len(server.Requests()), 2)
	}
}

func TestDefaultsThatHaveWorkedAreNotBlamedLater(t *testing.T) {
	server := llmtest.Start(t, llmtest.Say("ok"), llmtest.Fail(400, "no"))
	client := messages.choosing(t, server.URL, "", "claude-new")
	ask(t, client)
	fail(t, client, "HTTP 400")
}

func TestTheUsersSettingsComeBeforeThinking(t *testing.T) {
	for _, change := range []func(*llm.Options){
		func(o *llm.Options) { o.Reasoning = "none" }, func(o *llm.Options) { o.Temperature = new(0.2) }, func(o *llm.Options) { o.MaxTokens = 1000 },
	} {
		server := always(t, llmtest.Say("ok"))
		ask(t, messages.choosing(t, server.URL, "", "claude-haiku-4-5", change))
		testkit.Lacks(t, server.Last().Body, "thinking")
	}
}

func TestTheCacheKeyFollowsTheConversation(t *testing.T) {
	server := always(t, llmtest.Say("ok"))
	keyOf := func(r llm.Request) string {
		try(t, responses.choosing(t, server.URL, "openai", "m"), r)
		return regexp.MustCompile(`"prompt_cache_key":"[^"]+"`).FindString(string(server.Last().Body))
	}
	first := keyOf(inConversation("a"))
	testkit.Equal(t, []bool{keyOf(inConversation("a", called("x")...)) == first, keyOf(inConversation("b")) == first}, []bool{true, false})
}

func TestBlankTextBetweenThinkingGoesBack(t *testing.T) {
	thinking := func(index int) string {
		return blockEvents(index, `{"type":"thinking","thinking":"","signature":"messages:scripted:0"}`)
	}
	const echo = `{"type":"thinking","thinking":"","signature":"messages:scripted:0"}`
	for _, blank := range []string{`""`, `"\n\n"`} {
		text := `{"type":"text","text":` + blank + `}`
		server, client := messages.start(t, events(blockEvents(0, text), thinking(1), blockEvents(2, text), thinking(3), blockEvents(4, text),
			blockEvents(5, `{"type":"tool_use","id":"1","name":"f","input":{}}`), `{"type":"message_stop"}`),
			llmtest.Say("ok"), llmtest.Fail(400, "`thinking` blocks in the latest assistant message cannot be modified"), llmtest.Say("ok"))
		history := answered(ask(t, client).Message)
		ask(t, client, history...)
		testkit.Contains(t, server.Last().Body, `"content":[`+echo+","+text+","+echo+`,{"type":"tool_use"`)
		ask(t, client, history...)
		testkit.Lacks(t, server.Last().Body, "signature")
	}
}

func TestClaudeMayEndWithNoWordsAfterATool(t *testing.T) {
	server := always(t, llmtest.Reply{})
	for _, client := range []*llm.Client{messages.client(t, server.URL), chat.choosing(t, server.URL, "", "anthropic/claude-new")} {
		testkit.Equal(t, ask(t, client, called("a")...).retries, nil)
		fail(t, client, "empty answer")
	}
	testkit.Fails(t, try(t, chat.client(t, server.URL), request(called("a")...)).err, "empty answer")
}

func TestFinishReasons(t *testing.T) {
	for reason, want := range map[string]string{
		"STOP": "", "eos": "", "eos_token": "", "SAFETY": "content filter", "RECITATION": "content filter", "PROHIBITED_CONTENT": "content filter",
		"OTHER": "ended with OTHER", "server_error": "ended with", "mystery": "may be incomplete",
	} {
		got := try(t, chat.client(t, always(t, events(delta(`"content":"Hi."`), finish(reason))).URL), request())
		testkit.Contains(t, fmt.Sprint(got.err, got.notices), want)
		testkit.Equal(t, got.err == nil && got.notices == nil, want == "")
	}
}

func TestCommentaryIsNoPartOfTheAnswer(t *testing.T) {
	message := func(index int, phase, text string) string {
		return item(index, `"type":"message","phase":"`+phase+`","content":[{"type":"output_text","text":"`+text+`"}]`)
	}
	const completed = `{"type":"response.completed","response":{}}`
	server, client := responses.start(t, events(message(0, "commentary", "Checking."), message(1, "final_answer", "It is 42."), completed),
		events(message(0, "", "One."), message(1, "", "Two."), completed))
	got := ask(t, client).Message
	testkit.Equal(t, []string{got.Thought, got.Text}, []string{"Checking.", "It is 42."})
	testkit.Equal(t, ask(t, client, got, user("More.")).Message.Text, "One.\n\nTwo.")
	testkit.Contains(t, server.Last().Body, `"content":"Checking.","phase":"commentary"},{"type":"message","role":"assistant","content":"It is 42.","phase":"final_answer"}`)
}

func TestThinkingThatOnlyTheTotalCounts(t *testing.T) {
	_, client := chat.start(t, events(delta(`"content":"Hi."`), finish("stop"), `{"usage":{"prompt_tokens":100,"completion_tokens":5,"total_tokens":505}}`))
	testkit.Equal(t, ask(t, client).Usage, llm.Usage{Input: 100, Output: 405})
}

func TestAnOverflowStatesItsSizes(t *testing.T) {
	for _, reply := range []llmtest.Reply{
		raw(400, `{"error":{"message":"too much","type":"exceed_context_size_error","n_prompt_tokens":9000,"n_ctx":4096}}`),
		llmtest.Fail(400, "This model's maximum context length is 4,096 tokens. However, your messages resulted in 9000 tokens."),
		llmtest.Fail(400, "prompt is too long: 9000 tokens > 4096 maximum"),
		llmtest.Fail(400, "The input token count (9000) exceeds the maximum number of tokens allowed (4096)."),
		llmtest.Fail(429, "Request too large for gpt-6 in organization o on tokens per min (TPM): Limit 4096, Requested 9000."),
	} {
		_, client := chat.start(t, reply)
		fault := failure(t, client)
		testkit.Equal(t, []any{errors.Is(fault, llm.ErrOverflow), fault.Window, fault.Sent, client.Window(t.Context())}, []any{true, 4096, 9000, 4096})
	}
}

func TestAWindowThatHasGrownIsNoticed(t *testing.T) {
	server, client := chat.start(t, llmtest.Say("ok"))
	server.SetWindow(1000, true)
	client.Window(t.Context())
	long := user(strings.Repeat("word ", 2000))
	testkit.Fails(t, try(t, client, request(long)).err, "context window of 1000")
	testkit.Equal(t, len(server.Requests()), 0)
	server.SetWindow(8000, true)
	ask(t, client, long)
}

func TestNoCallOfAReplyComesTwice(t *testing.T) {
	const (
		call      = `"type":"function_call","call_id":"1","name":"f"`
		whole     = call + `,"arguments":"{\"a\":1}"`
		text      = `"type":"message","id":"m","content":[{"type":"output_text","text":"Hi."}]`
		completed = `{"type":"response.completed","response":{"output":[{` + text + `},{` + whole + `}]}}`
		block     = `{"type":"tool_use","id":"1","name":"f","input":{"a":1}}`
	)
	event := func(kind, fields string) string {
		return `{"type":"response.output_item.` + kind + `","item":{` + fields + `}}`
	}
	piece := callPiece(`"index":0,"id":"1",`, "f", `{"a":1}`)
	for name, test := range map[string]struct {
		mode   mode
		events []string
	}{
		"llama.cpp": {responses, []string{event("added", `"type":"message","id":"m"`), `{"type":"response.output_text.delta","item_id":"m","delta":"Hi."}`,
			event("added", call), `{"type":"response.function_call_arguments.delta","item_id":"1","delta":"{\"a\":1}"}`, event("done", text), event("done", whole), completed}},
		"added twice":       {responses, []string{event("added", call), event("added", call), event("done", whole), completed}},
		"done twice":        {responses, []string{item(0, whole), item(1, call+`,"arguments":"{ \"a\": 1 }"`), completed}},
		"renumbered":        {responses, []string{`{"type":"response.output_item.added","output_index":3,"item":{` + call + `}}`, item(0, whole), completed}},
		"sent again":        {chat, []string{piece, piece, finish("tool_calls")}},
		"at another index":  {chat, []string{piece, callPiece(`"index":1,"id":"1",`, "f", `{"a":1}`), finish("tool_calls")}},
		"again with no id":  {chat, []string{piece, callPiece(`"index":1,`, "f", `{"a":1}`), finish("tool_calls")}},
		"a block twice":     {messages, []string{blockEvents(0, block), blockEvents(1, block), `{"type":"message_stop"}`}},
		"and then as whole": {messages, []string{blockEvents(0, block), `{"type":"message","content":[` + block + `]}`}},
	} {
		t.Run(name, func(t *testing.T) {
			client := test.mode.client(t, always(t, events(test.events...)).URL)
			first := ask(t, client).Message
			testkit.Equal(t, calls(first), []string{`f {"a":1}`})
			testkit.Equal(t, strings.Count(first.Text, "Hi.") < 2, true)
			testkit.Equal(t, calls(ask(t, client, answered(first)...).Message), calls(first)) // the same id in a later reply is a new call
		})
	}
	_, client := chat.start(t, llmtest.Calling("", llmtest.Read("a"), llmtest.Read("a")))
	testkit.Equal(t, len(ask(t, client).Message.Calls), 2)
}

func TestATemplateWithoutToolsTurnsOnTextMode(t *testing.T) {
	for _, supported := range []bool{true, false} {
		model := always(t, llmtest.Say("ok"))
		client := chat.client(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
			if w.Header().Set("Server", "llama.cpp"); r.URL.Path == "/props" {
				fmt.Fprintf(w, `{"chat_template_caps":{"supports_tools":%t}}`, supported)
			} else {
				model.ServeHTTP(w, r)
			}
		}))
		got := ask(t, client)
		testkit.Equal(t, []any{got.text, model.Last().TextCalls, got.notices != nil}, []any{"ok", !supported, !supported})
	}
}

func TestAServerThatWasThereIsWaitedFor(t *testing.T) {
	server := httptest.NewServer(always(t, llmtest.Say("ok")))
	defer server.Close()
	server.Config.SetKeepAlivesEnabled(false) // so that each attempt dials
	client := chat.client(t, server.URL)
	var refusals atomic.Int32
	client.DialWith(func(ctx context.Context, network, address string) (net.Conn, error) {
		if refusals.Add(-1) >= 0 {
			return nil, &net.OpError{Op: "dial", Err: errors.New("connection refused")}
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	})
	ask(t, client)
	refusals.Store(5)
	testkit.Equal(t, len(ask(t, client).retries), 5)
}

func TestAKeptConnectionThatTheServerClosesIsNoError(t *testing.T) {
	model := always(t, llmtest.Reply{Text: "ok", Whole: true})
	var asked atomic.Int32
	client := chat.client(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		if asked.Add(1) != 2 {
			model.ServeHTTP(w, r)
			return
		}
		_, _ = io.Copy(io.Discard, r.Body)
		panic(http.ErrAbortHandler)
	}))
	ask(t, client)
	testkit.Equal(t, ask(t, client).retries, nil)
	testkit.Lacks(t, fmt.Sprint(model.Last().Header), "Idempotency")
}
