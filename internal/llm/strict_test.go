package llm_test

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"rein/internal/llm"
	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

// Each preset's server has one path, and reads the key where the real one does.
func TestEveryPresetIsAskedAsItExpects(t *testing.T) {
	useProxy(t, "NO_PROXY", "*")
	endpoints := map[string]string{
		"openai":     "api.openai.com/v1/responses",
		"anthropic":  "api.anthropic.com/v1/messages",
		"deepseek":   "api.deepseek.com/v1/chat/completions",
		"openrouter": "openrouter.ai/api/v1/chat/completions",
		"gemini":     "generativelanguage.googleapis.com/v1beta/openai/chat/completions",
		"dashscope":  "dashscope.aliyuncs.com/compatible-mode/v1/chat/completions",
		"moonshot":   "api.moonshot.ai/v1/chat/completions",
		"zhipu":      "open.bigmodel.cn/api/paas/v4/chat/completions",
		"volcengine": "ark.cn-beijing.volces.com/api/v3/chat/completions",
		"ollama":     "localhost:11434/v1/chat/completions",
		"llama.cpp":  "localhost:8080/v1/chat/completions",
		"lmstudio":   "localhost:1234/v1/chat/completions",
		"vllm":       "localhost:8000/v1/chat/completions",
	}
	for _, preset := range llm.Presets {
		model := llmtest.Start(t, llmtest.Say("ok"))
		server := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.Host+r.URL.Path != endpoints[preset.Name] || r.Header.Get("Authorization") != "Bearer "+key || r.Header.Get("X-Api-Key") != "" {
				t.Errorf("%s was asked at %s%s with %v", preset.Name, r.Host, r.URL.Path, r.Header)
			}
			r.URL.Path = "/v1/" + map[llm.Protocol]string{llm.Chat: "chat/completions", llm.Responses: "responses", llm.Messages: "messages"}[preset.Protocol]
			model.ServeHTTP(w, r)
		})
		ask(t, named(t, mode{protocol: preset.Protocol}, strings.Replace(preset.BaseURL, "https", "http", 1), "m", server, nil))
	}
}

// These refusals are not learnt from, so the first request must already avoid them.
func TestTheFirstRequestIsAccepted(t *testing.T) {
	useProxy(t, "NO_PROXY", "*")
	history := called("functions.read_file:0", strings.Repeat("x", 41))
	for name, test := range map[string]struct {
		mode           mode
		host, model    string
		limit          int
		needs, refuses string // patterns
	}{
		"OpenAI's cap":          {chat, "api.openai.com", "o3", 99, `"max_completion_tokens":99`, `"max_tokens"`},
		"Volcengine, one cap":   {chat, "ark.cn-beijing.volces.com", "m", 99, `"max_tokens":99`, "max_completion_tokens"},
		"vLLM, no cap":          {chat, "relay.test", "m", 0, "", "max_"},
		"OpenAI, long ids":      {chat, "api.openai.com", "m", 0, "", `id":"[^"]{41}`},
		"a gpt-6 with tools":    {chat, "relay.test", "gpt-6", 99, `"tools":`, "max_completion_tokens"},
		"Anthropic, ids":        {messages, "api.anthropic.com", "m", 0, "", `id":"[\w-]*[^\w"-]`},
		"Anthropic, schemas":    {messages, "api.anthropic.com", "m", 0, `"additionalProperties":false`, `"budget_tokens"`},
		"Responses, flat tools": {responses, "api.openai.com", "m", 0, `"type":"function","name":"read_file"`, `"function":|previous_response_id`},
	} {
		t.Run(name, func(t *testing.T) {
			server := llmtest.Serve(t, func(r llmtest.Request) llmtest.Reply {
				if !regexp.MustCompile(test.needs).Match(r.Body) || regexp.MustCompile(test.refuses).Match(r.Body) {
					return llmtest.Fail(400, "refused")
				}
				return llmtest.Say("ok")
			})
			client := test.mode.client(t, "http://"+test.host, func(o *llm.Options) { o.Model, o.MaxTokens = test.model, test.limit })
			client.DialWith(func(ctx context.Context, network, _ string) (net.Conn, error) {
				return new(net.Dialer).DialContext(ctx, network, strings.TrimPrefix(server.URL, "http://"))
			})
			r := request(history...)
			r.Tools[1].Schema = []byte(`{"type":"object","properties":{},"additionalProperties":false}`)
			testkit.Must(t, try(t, client, r).err)
			testkit.Equal(t, len(server.Requests()), 1)
		})
	}
}

func TestMessagesCountsAreTotalsAndEveryOrdinaryStopEnds(t *testing.T) {
	for _, reason := range []string{"end_turn", "stop_sequence", "pause_turn"} {
		_, client := messages.start(t, events(
			`{"type":"message_start","message":{"usage":{"input_tokens":10,"cache_read_input_tokens":60,"cache_creation_input_tokens":30,"output_tokens":1}}}`,
			blockEvents(0, `{"type":"text","text":"Hi."}`),
			`{"type":"message_delta","delta":{},"usage":{"output_tokens":4}}`,
			`{"type":"message_delta","delta":{"stop_reason":"`+reason+`"},"usage":{"input_tokens":10,"output_tokens":7}}`,
			`{"type":"message_stop"}`))
		got := ask(t, client)
		testkit.Equal(t, got.Usage, llm.Usage{Input: 100, Cached: 60, CacheWrite: 30, Output: 7})
		testkit.Equal(t, got.Cut, false)
	}
}

func TestOverflowByItsCodeAlone(t *testing.T) {
	_, client := chat.start(t, raw(400, `{"error":{"code":"1261","message":"Prompt 超长"}}`))
	testkit.Equal(t, errors.Is(failure(t, client, "超长"), llm.ErrOverflow), true)
}

// A key works only in its own region, so the host that was typed is the one asked, at the service's usual path.
func TestRegionalHosts(t *testing.T) {
	useProxy(t, "NO_PROXY", "*")
	for typed, want := range map[string]string{
		"dashscope-intl.aliyuncs.com":         "dashscope-intl.aliyuncs.com/compatible-mode/v1",
		"dashscope-us.aliyuncs.com/":          "dashscope-us.aliyuncs.com/compatible-mode/v1",
		"api.moonshot.cn":                     "api.moonshot.cn/v1",
		"api.z.ai":                            "api.z.ai/api/paas/v4",
		"api.z.ai/api/coding/paas/v4":         "api.z.ai/api/coding/paas/v4",
		"open.bigmodel.cn/api/coding/paas/v4": "open.bigmodel.cn/api/coding/paas/v4",
	} {
		model := always(t, llmtest.Say("ok"))
		server := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.Host+r.URL.Path != want+"/chat/completions" {
				http.Error(w, "Incorrect API key provided", http.StatusUnauthorized)
				return
			}
			model.ServeHTTP(w, r)
		})
		ask(t, named(t, chat, "http://"+typed, "m", server, nil))
		fail(t, named(t, chat, "http://dashscope.aliyuncs.com", "m", server, nil), "belongs to this service and region")
	}
}

// Services find a cached prompt by its start.
func TestEachRequestStartsWithTheOneBefore(t *testing.T) {
	eachMode(t, func(t *testing.T, m mode) {
		server := always(t, readTwo)
		client := m.client(t, server.URL)
		var history []llm.Message
		var before map[string]json.RawMessage
		for range 4 {
			history = append(history, answered(ask(t, client, history...).Message)...)
			unmarked := strings.ReplaceAll(string(server.Last().Body), `,"cache_control":{"type":"ephemeral"}`, "")
			var fields map[string]json.RawMessage
			testkit.Must(t, json.Unmarshal([]byte(unmarked), &fields))
			for name, value := range before {
				start := strings.TrimSuffix(string(value), "]")
				testkit.Equal(t, string(fields[name][:len(start)]), start)
			}
			before = fields
		}
	})
}
