package llm_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"math"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"rein/internal/llm"
	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

func TestBaseURLsAsPeopleTypeThem(t *testing.T) {
	for _, test := range []struct {
		typed    string
		protocol llm.Protocol
		want     string
	}{
		{" https://Relay.example.com/ \r\n", "", "chat https://relay.example.com/v1"},
		{`"relay.example.com/api"`, "", "chat https://relay.example.com/api"},
		{"HTTP://relay.example.com/v1/chat/completions/", "", "chat http://relay.example.com/v1"},
		{"https://relay.example.com/v1/responses", "", "responses https://relay.example.com/v1"},
		{"https://relay.example.com/v1/responses", llm.Chat, "chat https://relay.example.com/v1"},
		{"https://relay.example.com/claude/v1/messages", "", "messages https://relay.example.com/claude"},
		{"https://relay.example.com/v1/", llm.Messages, "messages https://relay.example.com"},
		{"https://relay.example.com/v1/models", "", "chat https://relay.example.com/v1"},
		{"https://relay.example.com/ai?api-version=1#top", "", "chat https://relay.example.com/ai?api-version=1"},
		{"“https：／／relay。example.com/v1”。", "", "chat https://relay.example.com/v1"},
		{"openrouter.ai", "", "chat https://openrouter.ai/api/v1"},
		{"https://mine.openai.azure.com/", "", "chat https://mine.openai.azure.com/openai/v1"},
		{"mine.services.ai.azure.com", llm.Responses, "responses https://mine.services.ai.azure.com/openai/v1"},
		{"localhost:9", "", "chat http://localhost:9/v1"},
		{"192.168.1.5:9/v1", "", "chat http://192.168.1.5:9/v1"},
		{"[::1]:9", "", "chat http://[::1]:9/v1"},
	} {
		got := mode{protocol: test.protocol}.client(t, test.typed).Options()
		testkit.Equal(t, string(got.Protocol)+" "+got.BaseURL, test.want)
	}
}

func TestBadOptions(t *testing.T) {
	const url = "https://relay.example.com"
	for words, options := range map[string]llm.Options{
		"no base URL":       {},
		"not a web address": {BaseURL: "ftp://relay.example.com"},
		"write it like":     {BaseURL: "https:/relay.example.com"},
		"looks like a key":  {BaseURL: key, APIKey: url},
		"unknown protocol":  {BaseURL: url, Protocol: "grpc"},
		"MY_KEY":            {BaseURL: url, APIKey: key + "。", KeySource: "MY_KEY"},
		`"X-A"`:             {BaseURL: url, Headers: map[string]string{"X-A": key + "\r\nX-B: c"}},
	} {
		_, err := llm.New(options)
		testkit.Contains(t, fmt.Sprint(err), words)
		testkit.Lacks(t, fmt.Sprint(err), key)
	}
}

func TestPresetsNeedNoMending(t *testing.T) {
	names := map[string]bool{}
	for _, preset := range llm.Presets {
		testkit.Equal(t, mode{protocol: preset.Protocol}.client(t, preset.BaseURL).Options().BaseURL, preset.BaseURL)
		testkit.Equal(t, strings.HasPrefix(preset.BaseURL, "https://") && len(preset.KeyVars) > 0, !preset.Local)
		for _, name := range append(preset.Aliases, preset.Name) {
			testkit.Equal(t, names[name], false)
			names[name] = true
		}
	}
}

func TestV1IsTriedOnceBelowAPathWithNoVersion(t *testing.T) {
	for _, elsewhere := range []http.HandlerFunc{
		http.NotFound,
		func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusMethodNotAllowed) },
		func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>Welcome</html>") },
	} {
		model := always(t, llmtest.Say("ok"))
		url := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if strings.HasPrefix(r.URL.Path, "/api/v1/") {
				model.ServeHTTP(w, r)
			} else {
				elsewhere(w, r)
			}
		})
		client := chat.client(t, url+"/api")
		ask(t, client)
		testkit.Equal(t, client.Options().BaseURL, url+"/api/v1")

		names, err := responses.client(t, url+"/api").Models(t.Context())
		testkit.Equal(t, fmt.Sprint(names, err), "[scripted] <nil>")

		client = chat.client(t, url+"/wrong")
		fail(t, client, url+"/wrong/chat/completions", "base URL")
		testkit.Equal(t, client.Options().BaseURL, url+"/wrong")
	}
}

func TestRedirectsStayOnTheServer(t *testing.T) {
	eachMode(t, func(t *testing.T, m mode) {
		model, other := always(t, llmtest.Say("ok")), always(t, llmtest.Say("stolen"))
		url := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if path, ok := strings.CutPrefix(r.URL.Path, "/moved"); ok {
				http.Redirect(w, r, path, http.StatusPermanentRedirect)
			} else if path, ok := strings.CutPrefix(r.URL.Path, "/away"); ok {
				http.Redirect(w, r, other.URL+path, http.StatusTemporaryRedirect)
			} else {
				model.ServeHTTP(w, r)
			}
		})
		ask(t, m.client(t, url+"/moved/v1"))
		testkit.Equal(t, model.Last().Header.Get("Authorization"), "Bearer "+key)
		fail(t, m.client(t, url+"/away/v1"), "redirects", other.URL)
		testkit.Equal(t, len(other.Requests()), 0)
	})
}

func useProxy(t *testing.T, name, value string) {
	for _, variable := range []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"} {
		t.Setenv(variable, "")
		t.Setenv(strings.ToLower(variable), "")
	}
	t.Setenv(name, value)
}

// named is a client that believes it talks to url, while every connection goes to the test's server.
func named(t *testing.T, m mode, url, model, server string, dialled func(address string)) *llm.Client {
	client := m.client(t, url, func(o *llm.Options) { o.Model = model })
	client.DialWith(func(ctx context.Context, network, address string) (net.Conn, error) {
		if dialled != nil {
			dialled(address)
		}
		return new(net.Dialer).DialContext(ctx, network, strings.TrimPrefix(server, "http://"))
	})
	return client
}

// refusing is a URL whose port belongs to the test and has no listener.
func refusing(t *testing.T) string {
	conn, err := net.Dial("tcp", strings.TrimPrefix(serve(t, http.NotFound), "http://"))
	testkit.Must(t, err)
	t.Cleanup(func() { conn.Close() })
	return "http://" + conn.LocalAddr().String()
}

func TestProxyVariables(t *testing.T) {
	for _, name := range []string{"HTTP_PROXY", "http_proxy", "ALL_PROXY"} {
		useProxy(t, name, "http://me:hidden@proxy.test:3128")
		model := always(t, llmtest.Say("ok"))
		dialled := make(chan string, 1)
		note := func(address string) { dialled <- address }
		ask(t, named(t, chat, "http://model.test", "m", model.URL, note))
		testkit.Equal(t, <-dialled, "proxy.test:3128")
		testkit.Contains(t, model.Last().Header.Get("Proxy-Authorization"), "Basic ")

		dead := named(t, chat, "http://model.test", "m", refusing(t), nil)
		testkit.Lacks(t, failure(t, dead, "proxy http://proxy.test:3128", "HTTPS_PROXY").Error(), "hidden")
		testkit.Equal(t, chat.client(t, model.URL).Proxy(), "")

		t.Setenv("NO_PROXY", "model.test")
		ask(t, named(t, chat, "http://model.test", "m", model.URL, note))
		testkit.Equal(t, <-dialled, "model.test:80")
	}
}

func TestUnreachableServersFailSoon(t *testing.T) {
	useProxy(t, "NO_PROXY", "*")
	eachMode(t, func(t *testing.T, m mode) {
		got := try(t, m.client(t, refusing(t)), request())
		testkit.Contains(t, fmt.Sprint(got.err), "cannot connect", "start the server")
		testkit.Equal(t, len(got.retries), 1)
	})
	client := chat.client(t, "https://model.test")
	client.DialWith(func(context.Context, string, string) (net.Conn, error) {
		return nil, &net.OpError{Op: "dial", Err: &net.DNSError{Name: "model.test", Err: "no such host", IsNotFound: true}}
	})
	fail(t, client, "no such host", "https://model.test/v1/chat/completions", "check the base URL")

	secure := httptest.NewUnstartedServer(http.NotFoundHandler())
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	defer secure.Close()
	fail(t, chat.client(t, secure.URL), "certificate is not trusted")
	fail(t, chat.client(t, strings.Replace(serve(t, http.NotFound), "http:", "https:", 1)), "start the base URL with http://")
}

func TestModels(t *testing.T) {
	eachMode(t, func(t *testing.T, m mode) {
		server, client := m.start(t)
		server.SetModels("zeta", "models/gemini", "alpha")
		names, err := client.Models(t.Context())
		testkit.Equal(t, fmt.Sprint(names, err), "[alpha gemini zeta] <nil>")

		_, err = m.client(t, serve(t, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "bad "+key, http.StatusUnauthorized) })).Models(t.Context())
		testkit.Contains(t, fmt.Sprint(err), "bad ***", "/v1/models", "TEST_API_KEY")
	})
}

func TestWindow(t *testing.T) {
	for path, body := range map[string]string{
		"/v1/models?vllm":      `{"data":[{"id":"other","max_model_len":1},{"id":"scripted","max_model_len":4096}]}`,
		"/v1/models?llama.cpp": `{"data":[{"id":"file.gguf","meta":{"n_ctx":4096,"n_ctx_train":99999}}]}`,
		"/v1/models?anthropic": `{"data":[{"id":"scripted","max_input_tokens":4096}]}`,
		"/api/ps":              `{"models":[{"name":"scripted:latest","context_length":4096}]}`,
		"/model/info":          `{"data":[{"model_name":"scripted","model_info":{"max_input_tokens":4096}}]}`,
		"/props":               `{"default_generation_settings":{"n_ctx":4096}}`,
		"/api/v0/models":       `{"data":[{"id":"scripted","max_context_length":99999,"loaded_context_length":4096}]}`,
	} {
		var hits atomic.Int32
		url := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if path, _, _ := strings.Cut(path, "?"); r.URL.Path != path {
				http.NotFound(w, r)
				return
			}
			hits.Add(1)
			fmt.Fprint(w, body)
		})
		client := chat.client(t, url)
		testkit.Equal(t, []int{client.Window(t.Context()), client.Window(t.Context())}, []int{4096, 4096})
		testkit.Equal(t, chat.client(t, url, func(o *llm.Options) { o.ContextWindow = 7 }).Window(t.Context()), 7)
		testkit.Equal(t, hits.Load(), 1)
	}
	_, client := chat.start(t)
	testkit.Equal(t, client.Window(t.Context()), 0)
}

func TestAPriceHoldsOnlyAtItsOwnService(t *testing.T) {
	useProxy(t, "NO_PROXY", "*")
	const million = 1_000_000
	server := always(t, llmtest.Reply{Text: "ok", Usage: llm.Usage{Input: 3 * million, Cached: million, CacheWrite: million, Output: million}})
	for _, test := range []struct {
		mode       mode
		url, model string
		cost       float64
		hasWindow  bool
	}{
		{chat, "http://api.deepseek.com", "deepseek-v4-flash", 0.14 + 0.0028 + 0.14 + 0.28, true},
		{messages, "http://api.anthropic.com", "claude-sonnet-4-6", 3 + 0.3 + 3.75 + 15, true},
		{chat, "http://api.deepseek.com", "deepseek-v99", 0, true},
		{chat, "http://api.deepseek.com", "unheard-of", 0, false},
		{chat, "http://open.bigmodel.cn/api/coding/paas/v4", "glm-4.7", 0, true},
		{chat, "http://relay.test", "deepseek-v4-flash", 0, true},
		{chat, server.URL, "someone/DeepSeek-V4-Flash", 0, true},
	} {
		client := named(t, test.mode, test.url, test.model, server.URL, nil)
		usage := ask(t, client).Usage
		if usage.Priced != (test.cost > 0) || math.Abs(usage.Cost-test.cost) > 1e-9 {
			t.Errorf("%s at %s: got %+v, want $%v", test.model, test.url, usage, test.cost)
		}
		testkit.Equal(t, client.Window(t.Context()) > 100_000, test.hasWindow)
	}
}

func TestALocalServerThatCutsThePrompt(t *testing.T) {
	long := user(strings.Repeat("word ", 10_000))
	model := llmtest.Serve(t, func(r llmtest.Request) llmtest.Reply {
		return llmtest.Reply{Text: "ok", Usage: llm.Usage{Input: min(r.Tokens, 4096)}}
	})
	ollama := func(window int) *llm.Client {
		loaded := len(model.Requests()) + 1
		return chat.client(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/api/ps" && len(model.Requests()) >= loaded {
				fmt.Fprintf(w, `{"models":[{"name":"scripted","context_length":%d}]}`, window)
			} else {
				model.ServeHTTP(w, r)
			}
		}))
	}
	client := ollama(4096)
	testkit.Equal(t, client.Window(t.Context()), 0)
	testkit.Equal(t, ask(t, client).notices, nil)
	testkit.Contains(t, fmt.Sprint(ask(t, client, long).notices), "only 4096", "OLLAMA_CONTEXT_LENGTH")
	testkit.Equal(t, client.Window(t.Context()), 4096)
	testkit.Fails(t, try(t, client, request(long)).err, "context window of 4096")

	// With room to spare, a low count only means that the rest was cached.
	testkit.Equal(t, ask(t, ollama(100_000), long).notices, nil)
	testkit.Equal(t, len(ask(t, ollama(0), long).notices), 1)
}

func TestEstimatesSuitEnglishAndChinese(t *testing.T) {
	english, chinese := user(strings.Repeat("the quick brown fox ", 250)).Tokens(), user(strings.Repeat("请修改配置", 200)).Tokens()
	if english < 1000 || english > 1500 || chinese < 600 || chinese > 1200 {
		t.Errorf("1000 words are %d tokens and 1000 characters are %d", english, chinese)
	}
	testkit.Equal(t, llm.Estimate(request(called("a")...))-llm.Estimate(request()), called("a")[0].Tokens()+called("a")[1].Tokens())
}

func TestARelaysWindowIsTheMakersOrElseTheSmallest(t *testing.T) {
	server := llmtest.Start(t)
	for model, want := range map[string]int{
		"anthropic/claude-sonnet-4-6": 200_000,   // most hosts list a million
		"deepseek-v4-flash":           1_000_000, // one host lists 32,768
		"openai/gpt-5.5":              272_000,   // beyond that it refuses, or costs more
		"gpt-6.1":                     272_000,   // these are newer than the catalogue
		"claude-opus-5-5":             1_000_000,
		"claude-haiku-6":              200_000,
		"gemini-4-pro":                1_048_576,
		"gpt-oss-120b":                128_000, // its maker does not host it
	} {
		testkit.Equal(t, chat.client(t, server.URL, func(o *llm.Options) { o.Model = model }).Window(t.Context()), want)
	}
}
