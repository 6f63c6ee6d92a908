package llm_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"strings"
	"testing"
	"time"

	"rein/internal/llm"
	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

func always(t *testing.T, reply llmtest.Reply) *llmtest.Server {
	return llmtest.Serve(t, func(llmtest.Request) llmtest.Reply { return reply })
}

func raw(status int, body string) llmtest.Reply { return llmtest.Reply{Status: status, Raw: body} }

func TestFaults(t *testing.T) {
	const once, often = 1, 7
	for name, test := range map[string]struct {
		reply    llmtest.Reply
		requests int
		words    []string
	}{
		"bad key":             {llmtest.Fail(401, "Incorrect API key provided: "+key), once, []string{"HTTP 401", "Incorrect API key provided: ***", "TEST_API_KEY"}},
		"Gemini's bad key":    {raw(400, `[{"error":{"code":400,"message":"API key not valid."}}]`), once, []string{": API key not valid.\n", "TEST_API_KEY"}},
		"forbidden":           {llmtest.Fail(403, "Country not supported"), once, []string{"Country not supported"}},
		"402":                 {llmtest.Fail(402, "Pay up"), once, []string{"Pay up", "top up"}},
		"OpenAI credit":       {raw(429, `{"error":{"message":"You exceeded your current quota","code":"insufficient_quota"}}`), once, []string{"top up"}},
		"Kimi credit":         {llmtest.Fail(429, "suspended due to insufficient balance"), once, []string{"top up"}},
		"GLM credit":          {raw(429, `{"error":{"code":"1113","message":"\u8bf7\u5145\u503c"}}`), once, []string{"请充值", "top up"}},
		"Anthropic credit":    {llmtest.Fail(400, "Your credit balance is too low"), once, []string{"top up"}},
		"Gemini, none":        {llmtest.Fail(429, "You exceeded your current quota. limit: 0, model: x"), once, []string{"allowance"}},
		"Gemini, a minute":    {llmtest.Fail(429, "You exceeded your current quota. limit: 10, model: x"), often, []string{"limiting"}},
		"DashScope, minute":   {llmtest.Fail(429, "insufficient_quota: Allocated quota exceeded, see #token-limit"), often, []string{"limiting"}},
		"proxy password":      {raw(407, "who are you"), once, []string{"HTTPS_PROXY"}},
		"array after a 200":   {events(`[{"error":{"code":403,"message":"Not for you"}}]`), once, []string{"Not for you"}},
		"unknown model":       {llmtest.Fail(404, "model 'scripted' not found"), once, []string{`"scripted"`, "rein models"}},
		"relay's model":       {raw(503, `{"error":{"code":"model_not_found","message":"no channel"}}`), once, []string{"no channel", "rein models"}},
		"router":              {raw(400, `{"error":{"message":"Provider returned error","metadata":{"raw":"the real cause"}}}`), once, []string{"Provider returned error the real cause"}},
		"Mistral":             {raw(422, `{"object":"error","message":{"detail":"bad field"}}`), once, []string{"bad field"}},
		"a top-level message": {raw(400, `{"object":"error","message":"bad role"}`), once, []string{": bad role\n"}},
		"a string":            {raw(400, `{"error":"just words"}`), once, []string{": just words\n"}},
		"plain text":          {raw(400, "no\n\nway \xff"+strings.Repeat("长", 5000)), once, []string{"no way 长", "长…"}},
		"gateway page":        {raw(502, "<html><title>502 Bad Gateway</title><body>x</body></html>"), often, []string{": 502 Bad Gateway\n"}},
		"front page":          {raw(200, "<!doctype html>\n<title>Relay</title>\n<p>Invalid API key? 余额不足?"), once, []string{"web page", "Relay", "base URL"}},
		"LM Studio's path":    {raw(200, `{"error":"Unexpected endpoint or method. Returning 200 anyway"}`), once, []string{"base URL"}},
		"200 with an error":   {raw(200, `{"error":{"code":401,"message":"No auth"}}`), once, []string{"No auth", "TEST_API_KEY"}},
		"200 with words":      {raw(200, `{"code":500,"msg":"try later"}`), often, []string{"try later"}},
		"error after pings":   {raw(200, ": ping\n\n"+events(`{"error":{"type":"invalid_request_error","message":"bad tool"}}`).Raw), once, []string{"bad tool"}},
		"error after events":  {events(`{"type":"ping"}`, `{"error":{"code":402,"message":"Pay up"}}`), once, []string{"Pay up"}},
		"empty answer":        {llmtest.Say(" \n"), 3, []string{"empty answer"}},
		"not JSON":            {events("{oops}"), 3, []string{"not JSON", "oops"}},
		"cut":                 {llmtest.Reply{Text: "Hal", Broken: true}, often, []string{"before the answer was complete"}},
		"a long wait":         {llmtest.Reply{Status: 429, Header: map[string]string{"Retry-After": "3600"}}, once, []string{"wait 1h"}},
	} {
		t.Run(name, func(t *testing.T) {
			for _, m := range nativeModes {
				server := always(t, test.reply)
				fault := failure(t, m.client(t, server.URL), append(test.words, "URL: "+server.URL+"/v1/", "Fix: ")...)
				testkit.Equal(t, len(server.Requests()), test.requests)
				testkit.Equal(t, errors.Is(fault, llm.ErrOverflow) || len(fault.Error()) > 1000, false)
			}
		})
	}
}

func TestEndings(t *testing.T) {
	stop := func(reason string) llmtest.Reply {
		return events(blockEvents(0, `{"type":"text","text":"Hal"}`), `{"type":"message_delta","delta":{"stop_reason":"`+reason+`"}}`, `{"type":"message_stop"}`)
	}
	for _, test := range []struct {
		mode     mode
		reply    llmtest.Reply
		requests int
		words    string
	}{
		{chat, events(delta(`"content":"Hal"`), finish("error")), 7, "ended with error"},
		{chat, events(delta(`"content":"Hal"`), finish("network_error")), 7, "network_error"},
		{chat, events(delta(`"content":"Hal"`), finish("insufficient_system_resource")), 7, "insufficient_system_resource"},
		{chat, events(delta(`"content":"Hal"`), finish("content_filter")), 1, "content filter"},
		{chat, events(delta(`"content":"Hal"`), finish("sensitive")), 1, "content filter"},
		{chat, events(delta(`"content":"Hal"`), finish("model_context_window_exceeded")), 1, "context window"},
		{chat, events(`{"choices":[{"error":{"code":402,"message":"No credit"},"finish_reason":"stop"}]}`), 1, "No credit"},
		{messages, stop("refusal"), 1, "content filter"},
		{messages, stop("model_context_window_exceeded"), 1, "context window"},
		{responses, events(`{"type":"response.failed","response":{"error":{"code":"server_error","message":"Oops"}}}`), 7, "Oops"},
		{responses, events(`{"type":"error","code":"context_length_exceeded","message":"Too long"}`), 1, "Too long"},
		{responses, events(`{"type":"response.incomplete","response":{"incomplete_details":{"reason":"content_filter"}}}`), 1, "content filter"},
	} {
		server := always(t, test.reply)
		fail(t, test.mode.client(t, server.URL), test.words)
		testkit.Equal(t, len(server.Requests()), test.requests)
	}
}

func TestEveryServicesOverflow(t *testing.T) {
	for _, words := range []string{
		"context_length_exceeded", "This model's Maximum Context Length is 8192", "Your input exceeds the context window", "prompt is too long: 9 > 8",
		"The input token count (9) exceeds the maximum", "the request exceeds the available context size", "tokens to keep is greater than the context length",
		"Range of input length should be [1, 8]", "Your request exceeded model token limit", "Prompt exceeds max length", "input length and `max_tokens` exceed context limit",
	} {
		_, client := chat.start(t, llmtest.Fail(500, words))
		testkit.Equal(t, errors.Is(failure(t, client, words), llm.ErrOverflow), true)
	}
}

func TestTheWaitIsWhatTheServerAsksFor(t *testing.T) {
	header := func(pairs ...string) llmtest.Reply {
		reply := llmtest.Reply{Status: 429, Header: map[string]string{}}
		for i := 0; i < len(pairs); i += 2 {
			reply.Header[pairs[i]] = pairs[i+1]
		}
		return reply
	}
	for want, reply := range map[time.Duration]llmtest.Reply{
		time.Minute:     header("Retry-After", "60"),
		2 * time.Minute: header("Retry-After", "60", "Retry-After-Ms", "120000"),
		3 * time.Minute: header("Retry-After", time.Now().Add(200*time.Second).UTC().Format(http.TimeFormat)),
		4 * time.Minute: raw(429, `[{"error":{"message":"Slow down","details":[{},{"retryDelay":"240s"}]}}]`),
	} {
		_, client := chat.start(t, reply)
		ctx, cancel := context.WithCancel(t.Context())
		var wait time.Duration
		_, err := client.Stream(ctx, request(), func(d llm.Delta) { wait = d.Wait; cancel() })
		testkit.Equal(t, err, context.Canceled)
		testkit.Equal(t, wait.Round(time.Minute), want)
	}
}

func TestWaitsGrow(t *testing.T) {
	retries := try(t, chat.client(t, always(t, raw(503, "busy")).URL), request()).retries
	testkit.Equal(t, len(retries), 6)
	for i := 1; i < len(retries); i++ {
		testkit.Equal(t, retries[i].Wait > retries[i-1].Wait, true)
		testkit.Contains(t, retries[i].Text, "HTTP 503", "busy")
	}
}

func TestNoSecretIsInAnError(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprint(w, r.URL, r.Header.Get("Authorization"), r.Header.Get("X-Token"))
	})
	eachMode(t, func(t *testing.T, m mode) {
		client := m.client(t, strings.Replace(url, "://", "://me:hidden-password@", 1)+"/v1?token=hidden-query", func(o *llm.Options) {
			o.Headers = map[string]string{"X-Token": "hidden-header"}
		})
		testkit.Lacks(t, failure(t, client, "?***").Error(), "hidden")
	})
}

// endless answers with a head, and then with the same text until the client hangs up.
func endless(t *testing.T, head, again string) string {
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		for _, err := io.WriteString(w, head); err == nil; {
			_, err = io.WriteString(w, again)
			_ = http.NewResponseController(w).Flush()
		}
	})
}

func TestLimits(t *testing.T) {
	filler := strings.Repeat("x", 1<<18)
	fail(t, messages.client(t, endless(t, `data: {"a":"`, filler)), "event", "16 MiB")
	fail(t, chat.client(t, endless(t, "", filler+"\n")), "16 MiB")
	fail(t, chat.client(t, endless(t, "", events(delta(`"content":"`+filler+`"`)).Raw)), "reply", "8 MiB")
	fail(t, chat.client(t, endless(t, "", events(callPiece("", "f", `{"a":1}`)).Raw)), "1000 calls")
}

func TestAMissingKeyIsNamed(t *testing.T) {
	client := chat.client(t, always(t, llmtest.Fail(401, "No key")).URL, func(o *llm.Options) { o.APIKey = "" })
	fail(t, client, "wants a key", "set TEST_API_KEY")
}

func TestASettingThatJSONCannotHoldIsNotRetried(t *testing.T) {
	for _, m := range nativeModes {
		client := m.client(t, llmtest.Start(t).URL, func(o *llm.Options) { o.Temperature = new(math.NaN()) })
		got := try(t, client, request())
		testkit.Fails(t, got.err, "cannot be encoded", "NaN")
		testkit.Equal(t, got.retries, nil)
	}
}
