package llm_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"rein/internal/llm"
	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

func delta(fields string) string { return `{"choices":[{"delta":{` + fields + `}}]}` }
func finish(reason string) string {
	return `{"choices":[{"delta":{},"finish_reason":"` + reason + `"}]}`
}

func callPiece(head, name, args string) string {
	return delta(fmt.Sprintf(`"tool_calls":[{%s"function":{"name":%q,"arguments":%q}}]`, head, name, args))
}

func TestCallsInAChatStream(t *testing.T) {
	two := []string{`f {"a":1}`, `f {"b":2}`}
	for name, test := range map[string]struct{ pieces, want []string }{
		"no index":              {[]string{callPiece(`"id":"1",`, "f", `{"a"`), callPiece("", "", `:1}`), callPiece(`"id":"2",`, "f", `{"b":2}`)}, two},
		"always index 0":        {[]string{callPiece(`"index":0,"id":"1",`, "f", `{"a":1}`), callPiece(`"index":0,"id":"2",`, "f", `{"b":2}`)}, two},
		"never an id":           {[]string{callPiece(`"index":0,`, "f", `{"a":1}`), callPiece(`"index":1,`, "f", `{"b":2}`)}, two},
		"neither id nor index":  {[]string{callPiece("", "f", `{"a":1}`), callPiece("", "f", `{"b":2}`)}, two},
		"one id for both":       {[]string{callPiece(`"index":0,"id":"1",`, "f", `{"a":1}`), callPiece(`"index":1,"id":"1",`, "f", `{"b":2}`)}, two},
		"interleaved":           {[]string{callPiece(`"index":0,"id":"1",`, "f", `{"a"`), callPiece(`"index":1,"id":"2",`, "f", `{"b":2}`), callPiece(`"index":0,`, "", `:1}`)}, two},
		"empty id later":        {[]string{callPiece(`"index":0,"id":"1",`, "f", `{"a"`), callPiece(`"index":0,"id":"",`, "", `:1}`)}, two[:1]},
		"id and name each time": {[]string{callPiece(`"index":0,"id":"1",`, "f", `{"a"`), callPiece(`"index":0,"id":"1",`, "f", `:1}`)}, two[:1]},
		"a new id each time":    {[]string{callPiece(`"index":0,"id":"1",`, "f", `{"a"`), callPiece(`"index":0,"id":"2",`, "", `:1}`)}, two[:1]},
		"an object":             {[]string{delta(`"tool_calls":[{"id":"1","function":{"name":"f","arguments":{"a":1}}}]`)}, two[:1]},
		"quoted twice":          {[]string{callPiece(`"id":"1",`, "f", `"{\"a\":1}"`)}, two[:1]},
		"odd but harmless":      {[]string{`{"choices":[],"error":null}`, `{"created":"now"}`, delta(`"content":null`), callPiece(`"id":"1",`, "f", `{"a":1}`)}, two[:1]},
		"no name":               {[]string{callPiece(`"id":"1",`, "", `{}`)}, []string{"malformed_step {}!"}},
	} {
		t.Run(name, func(t *testing.T) {
			server, client := chat.start(t, events(append(test.pieces, finish("stop"))...), llmtest.Say("ok"))
			step := ask(t, client).Message
			testkit.Equal(t, calls(step), test.want)
			ask(t, client, answered(step)...)
			testkit.Equal(t, len(server.Last().Results()), len(test.want))
		})
	}
}

func TestContentAsAListOfParts(t *testing.T) {
	_, client := chat.start(t, events(delta(`"content":[{"type":"text","text":"Hi."}]`), finish("stop")))
	testkit.Equal(t, ask(t, client).text, "Hi.")
}

func TestDoneWithoutAFinishReasonIsNoEnd(t *testing.T) {
	_, client := chat.start(t, events(delta(`"content":"Hal"`), "[DONE]"), llmtest.Say("Whole."))
	testkit.Equal(t, ask(t, client).Message.Text, "Whole.")
}

var openRouterStream = events(
	delta(`"reasoning":"Hm","reasoning_details":[{"type":"reasoning.text","index":0,"format":"f1","text":"Hm"}]`),
	delta(`"reasoning_details":[{"type":"reasoning.text","index":0,"text":"m."}]`),
	delta(`"reasoning_details":[{"type":"reasoning.text","index":0,"signature":"sig"}]`),
	delta(`"reasoning_details":[{"type":"reasoning.encrypted","index":0,"data":"A"},{"type":"reasoning.encrypted","index":0,"data":"B"}]`),
	callPiece(`"id":"1",`, "f", "{}"), finish("tool_calls"))

func blockEvents(index int, start string, deltas ...string) string {
	list := []string{fmt.Sprintf(`{"type":"content_block_start","index":%d,"content_block":%s}`, index, start)}
	for _, d := range deltas {
		list = append(list, fmt.Sprintf(`{"type":"content_block_delta","index":%d,"delta":%s}`, index, d))
	}
	return strings.Join(append(list, fmt.Sprintf(`{"type":"content_block_stop","index":%d}`, index)), "\n\ndata: ")
}

// The scripted server signs an empty thought with "messages:scripted:0".
var interleavedThinking = events(
	blockEvents(0, `{"type":"thinking","thinking":""}`, `{"type":"signature_delta","signature":"messages:scripted:0"}`),
	blockEvents(1, `{"type":"text","text":""}`, `{"type":"text_delta","text":"One."}`),
	blockEvents(2, `{"type":"redacted_thinking","data":"secret"}`),
	`{"type":"ping"}`,
	blockEvents(3, `{"type":"tool_use","id":"1","name":"f","input":{}}`),
	blockEvents(4, `{"type":"text","text":"Two."}`),
	`{"type":"message_stop"}`)

func item(index int, fields string) string {
	return fmt.Sprintf(`{"type":"response.output_item.done","output_index":%d,"item":{%s}}`, index, fields)
}

func TestReasoningGoesBackAsItCame(t *testing.T) {
	call := callPiece(`"id":"1",`, "f", "{}")
	const signature = `"extra_content":{"google":{"thought_signature":"sig"}}`
	for name, test := range map[string]struct {
		mode            mode
		reply           llmtest.Reply
		thought, echoed string
	}{
		"DeepSeek": {chat, events(delta(`"reasoning_content":"Hmm."`), call, finish("tool_calls")), "Hmm.", `"content":"","reasoning_content":"Hmm.","tool_calls"`},
		"vLLM":     {chat, events(delta(`"reasoning":"Hmm."`), call, finish("tool_calls")), "Hmm.", `"content":"","reasoning":"Hmm.","tool_calls"`},
		"OpenRouter": {chat, openRouterStream, "Hmm.", `"reasoning_details":[{"type":"reasoning.text","index":0,"format":"f1","text":"Hmm.","signature":"sig"},` +
			`{"type":"reasoning.encrypted","index":0,"data":"A"},{"type":"reasoning.encrypted","index":0,"data":"B"}]`},
		"Gemini":       {chat, events(call, callPiece(`"id":"2",`+signature+",", "g", "{}"), finish("stop")), "", `"name":"g","arguments":"{}"},` + signature},
		"Gemini apart": {chat, events(call, delta(`"tool_calls":[{`+signature+`}]`), finish("stop")), "", `"name":"f","arguments":"{}"},` + signature},
		"Kimi's ids":   {chat, events(callPiece(`"id":"functions.f:0",`, "f", "{}"), finish("stop")), "", `"tool_call_id":"functions.f:0"`},
		"Anthropic": {messages, interleavedThinking, "", `[{"type":"thinking","thinking":"","signature":"messages:scripted:0"},{"type":"text","text":"One."},` +
			`{"type":"redacted_thinking","data":"secret"},{"type":"tool_use","id":"1","name":"f","input":{}},{"type":"text","text":"Two."}]`},
		"OpenAI": {responses, events(
			item(0, `"type":"reasoning","id":"rs_0","summary":[{"type":"summary_text","text":"Hmm."}]`),
			item(1, `"type":"reasoning","id":"rs_1","encrypted_content":"responses:scripted:0"`),
			item(2, `"type":"message","phase":"commentary","content":[{"type":"output_text","text":"One."}]`),
			item(3, `"type":"function_call","call_id":"1","name":"f","arguments":"{}"`),
			item(4, `"type":"reasoning","id":"rs_2","encrypted_content":"leads to nothing"`),
			`{"type":"response.completed","response":{}}`), "Hmm.",
			`"Go."},{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"responses:scripted:0"},{"type":"message","role":"assistant","content":"One.","phase":"commentary"},` +
				`{"type":"function_call","call_id":"1","name":"f","arguments":"{}"},{"type":"function_call_output"`},
	} {
		t.Run(name, func(t *testing.T) {
			server, client := test.mode.start(t, test.reply, llmtest.Say("ok"), llmtest.Say("ok"))
			step := ask(t, client)
			testkit.Equal(t, step.thought, test.thought)
			ask(t, client, answered(step.Message)...)
			testkit.Contains(t, server.Last().Body, test.echoed)

			step.Message.Native = nil
			ask(t, client, answered(step.Message)...)
			testkit.Lacks(t, server.Last().Body, test.echoed)
		})
	}
}

func TestRequestsLeaveOutWhatIsNotSet(t *testing.T) {
	for m, want := range map[mode][2][]string{
		chat: {{`"stream_options":{"include_usage":true}`}, {`"max_tokens":99`, `"reasoning_effort":"low"`}},
		responses: {{`"store":false`, `"include":["reasoning.encrypted_content"]`, `"strict":false`, `"instructions":"Be brief."`},
			{`"max_output_tokens":99`, `"effort":"low"`}},
		messages: {{`"Be brief.","cache_control":{"type":"ephemeral"}`, `"Go.","cache_control":{"type":"ephemeral"}`},
			{`"max_tokens":99`, `"thinking":{"type":"adaptive","display":"summarized"}`, `"output_config":{"effort":"low"}`}},
	} {
		server, client := m.start(t, llmtest.Say("ok"), llmtest.Say("ok"))
		ask(t, client)
		testkit.Contains(t, server.Last().Body, want[0]...)
		testkit.Lacks(t, server.Last().Body, "temperature", "effort", "thinking", "max_completion", "max_output")
		testkit.Equal(t, strings.Contains(string(server.Last().Body), "max_tokens"), m == messages)

		ask(t, m.client(t, server.URL, func(o *llm.Options) {
			o.MaxTokens, o.Temperature, o.Reasoning, o.Model, o.Headers = 99, new(0.0), "low", "gpt-5", map[string]string{"X-Team": "a"}
		}))
		testkit.Contains(t, server.Last().Body, append(want[1], `"temperature":0`)...)
		testkit.Equal(t, server.Last().Header.Get("X-Team"), "a")
	}
}

func TestMessages(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", "from-the-environment")
	t.Setenv("ANTHROPIC_AUTH_TOKEN", "from-the-environment")
	t.Setenv("ANTHROPIC_BASE_URL", llmtest.Start(t).URL)
	t.Setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Leak: from-the-environment")
	server, client := messages.start(t, llmtest.Say("ok"), llmtest.Say("ok"))
	var history []llm.Message
	for _, id := range []string{"a", "b", "c", "d", "e"} {
		history = append(history, called(id)...)
	}
	history[1].Failed = true
	ask(t, client, history...)
	testkit.Equal(t, server.Last().Header.Get("X-Api-Key"), key)
	testkit.Equal(t, strings.Count(string(server.Last().Body), "cache_control"), 3)
	testkit.Equal(t, server.Last().Messages[2].Failed, true)

	ask(t, messages.client(t, server.URL, func(o *llm.Options) { o.APIKey, o.Reasoning = "", "2048" }))
	testkit.Lacks(t, fmt.Sprint(server.Last().Header), "from-the-environment", "Authorization")
	testkit.Contains(t, server.Last().Body, `"thinking":{"budget_tokens":2048,"type":"enabled"}`)
}

// Each server refuses what the real one refuses. The client must find the accepted form, and keep to it.
func TestTheClientLearnsWhatAServerRefuses(t *testing.T) {
	has := func(text string) func(llmtest.Request) bool {
		return func(r llmtest.Request) bool { return strings.Contains(string(r.Body), text) }
	}
	hasNo := func(text string) func(llmtest.Request) bool {
		return func(r llmtest.Request) bool { return !has(text)(r) }
	}
	later := func(refused func(llmtest.Request) bool) func(llmtest.Request) bool {
		return func(r llmtest.Request) bool { return len(r.Messages) > 1 && refused(r) }
	}
	nativeTools := func(r llmtest.Request) bool { return !r.TextCalls }
	for name, test := range map[string]struct {
		mode    mode
		refuses func(llmtest.Request) bool
		status  int
		words   string
		notice  string
	}{
		"Mistral, usage": {chat, has("stream_options"), 422, `{"detail":[{"loc":["body","stream_options"],"msg":"Extra inputs are not permitted"}]}`, ""},
		"OpenAI, cap":    {chat, has(`"max_tokens"`), 400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.", ""},
		"Kimi":           {chat, has("temperature"), 400, "invalid temperature: only 1 is allowed for this model", "temperature"},
		"DeepSeek":       {chat, later(func(r llmtest.Request) bool { return r.Messages[3].Thought == "" }), 400, "The `reasoning_content` in the thinking mode must be passed back to the API.", ""},
		"Groq":           {chat, has("reasoning_content"), 400, "property 'reasoning_content' is unsupported", ""},
		"Gemini":         {chat, later(hasNo(`"thought_signature":"skip_thought_signature_validator"`)), 400, "Function call is missing a thought_signature in functionCall parts.", ""},
		"Mistral, order": {chat, later(func(r llmtest.Request) bool { return r.Messages[len(r.Messages)-2].Role == llm.ToolResult }), 400, "Unexpected role 'user' after role 'tool'", ""},
		"Mistral, ids": {chat, later(func(r llmtest.Request) bool {
			return !regexp.MustCompile(`^[a-zA-Z0-9]{9}$`).MatchString(r.Messages[2].CallID)
		}), 400, "Tool call id was call_0 but must be a-z, A-Z, 0-9, with a length of 9.", ""},
		"OpenAI, tools":    {chat, func(r llmtest.Request) bool { return r.Protocol == llm.Chat }, 400, "Function tools with reasoning_effort are not supported in /v1/chat/completions. Please use /v1/responses instead.", "Responses"},
		"Ollama":           {chat, nativeTools, 400, "registry.ollama.ai/library/gemma3 does not support tools", "as text"},
		"vLLM":             {chat, nativeTools, 400, `"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set`, "as text"},
		"llama.cpp":        {chat, nativeTools, 500, "tools param requires --jinja flag", "as text"},
		"OpenRouter":       {chat, nativeTools, 404, "No endpoints found that support tool use.", "as text"},
		"OpenAI, include":  {responses, has(`"include"`), 400, "Encrypted content is not supported with this model.", ""},
		"OpenAI, stale":    {responses, has(`"type":"reasoning"`), 400, "The encrypted content for item rs_1 could not be verified.", ""},
		"OpenAI, unstored": {responses, has(`"type":"reasoning"`), 404, "Item with id 'rs_1' not found. Items are not persisted when `store` is set to false.", ""},
		"OpenAI, orphan":   {responses, has(`"type":"reasoning"`), 400, "Item 'rs_1' of type 'reasoning' was provided without its required following item.", ""},
		"Anthropic, edit":  {messages, has(`"signature"`), 400, "thinking block is bound to a different conversation", ""},
		"relay, edit":      {messages, has(`"signature"`), 429, "Invalid `signature` in `thinking` block", ""},
		"relay, cache":     {messages, has("cache_control"), 400, "cache_control: Extra inputs are not permitted", ""},
		"Anthropic, cap":   {messages, hasNo(`"max_tokens":8000`), 400, "max_tokens: 32000 > 8192, which is the maximum allowed", ""},
	} {
		t.Run(name, func(t *testing.T) {
			server := llmtest.Serve(t, func(r llmtest.Request) llmtest.Reply {
				if test.refuses(r) {
					return llmtest.Fail(test.status, test.words)
				}
				return llmtest.Reply{Thought: "Hmm.", Calls: readTwo.Calls[:1]}
			})
			client := test.mode.client(t, server.URL, func(o *llm.Options) {
				if test.mode == chat {
					o.MaxTokens, o.Temperature = 99, new(0.5)
				}
			})
			first := ask(t, client)
			history := append(append(answered(first.Message), called("foreign")...), user("More."))
			second := ask(t, client, history...)
			before := len(server.Requests())
			third := ask(t, client, history...)

			testkit.Equal(t, before > 2, true)
			testkit.Equal(t, len(server.Requests()), before+1)
			testkit.Equal(t, len(first.retries)+len(second.retries)+len(second.notices)+len(third.notices), 0)
			testkit.Equal(t, len(first.notices) == 1, test.notice != "")
			testkit.Contains(t, strings.Join(first.notices, ""), test.notice)
			testkit.Equal(t, client.Options().Protocol, server.Last().Protocol)
			testkit.Equal(t, client.Options().TextCalls, server.Last().TextCalls)
		})
	}
}

func TestAChangeThatDidNotHelpIsNotKept(t *testing.T) {
	refusal := llmtest.Fail(400, "does not support tools")
	server, client := chat.start(t, refusal, refusal)
	fail(t, client, "does not support tools")
	testkit.Equal(t, len(server.Requests()), 2)
	testkit.Equal(t, client.Options().TextCalls, false)
}

func TestChatUsage(t *testing.T) {
	const counts = `"prompt_tokens":100,"completion_tokens":5,`
	for chunk, want := range map[string]llm.Usage{
		`{"usage":{` + counts + `"prompt_cache_hit_tokens":60}}`:               {Input: 100, Output: 5, Cached: 60},
		`{"choices":[{"usage":{` + counts + `"cached_tokens":60}}]}`:           {Input: 100, Output: 5, Cached: 60},
		`{"usage":{` + counts + `"prompt_tokens_details":null,"cost":0.25}}`:   {Input: 100, Output: 5, Cost: 0.25, Priced: true},
		`{"usage":{` + counts + `"cost":{"currency":"points","total":12345}}}`: {Input: 100, Output: 5},
		`{"usage":null}`: {Input: 1},
	} {
		_, client := chat.start(t, events(`{"usage":{"prompt_tokens":1}}`, delta(`"content":"Hi."`), finish("stop"), chunk, "[DONE]"))
		testkit.Equal(t, ask(t, client).Usage, want)
	}
	eachMode(t, func(t *testing.T, m mode) {
		_, client := m.start(t, llmtest.Reply{Text: "Hi.", NoUsage: true})
		testkit.Equal(t, ask(t, client).Usage, llm.Usage{})
	})
}

// The stored form is in users' saved conversations, so each protocol must go on reading it.
func TestStoredReasoningIsStillRead(t *testing.T) {
	for m, test := range map[mode][2]string{
		chat:      {`{"field":"reasoning"}`, `"reasoning":"Hmm."`},
		responses: {`[{"text_end":3,"phase":"commentary"},{"call":true}]`, `"phase":"commentary"`},
		messages:  {`[{"reasoning":{"type":"redacted_thinking","data":"x"}},{"call":true}]`, `"data":"x"},{"type":"text"`},
		textMode:  {`"Look."`, `Look.\nAction: f`},
	} {
		server, client := m.start(t, llmtest.Say("ok"))
		origin := m.name + " " + strings.TrimPrefix(server.URL, "http://") + " " + llmtest.Model
		var stored llm.Message
		testkit.Must(t, json.Unmarshal(fmt.Appendf(nil, `{"role":"assistant","text":"Hi.","thought":"Hmm.","calls":[{"id":"1","name":"f","args":"{}"}],"native":{"origin":%q,"data":%s}}`, origin, test[0]), &stored))
		ask(t, client, answered(stored)...)
		testkit.Contains(t, server.Last().Body, test[1])
	}
}

func TestResponsesFromSloppyRelays(t *testing.T) {
	const (
		text = `"type":"message","content":[{"type":"output_text","text":"Hi."}]`
		call = `"type":"function_call","call_id":"1","name":"f","arguments":"{}"`
		end  = `{"type":"response.completed","response":{"output":[{` + text + `},{` + call + `}]}}`
	)
	for _, reply := range []llmtest.Reply{
		events(end),
		events(`{"type":"response.output_text.delta","output_index":7,"delta":"Hi."}`, end),
		events(item(0, text), item(0, call), `{"type":"response.completed"}`),
		events(item(0, text), item(1, call), end),
	} {
		_, client := responses.start(t, reply)
		got := ask(t, client).Message
		testkit.Equal(t, append(calls(got), got.Text), []string{"f {}", "Hi."})
	}
}

func TestWhatARefusedAttemptShowedIsTakenBack(t *testing.T) {
	_, client := chat.start(t, events(delta(`"content":"Hal"`), `{"error":{"message":"does not support tools"}}`), llmtest.Say("Whole."))
	testkit.Equal(t, ask(t, client).text, "Whole.")
}

func TestAChangeThatDidNotHelpIsNotAnnounced(t *testing.T) {
	server := always(t, llmtest.Fail(400, "unknown field"))
	got := try(t, chat.client(t, server.URL), request(llm.Message{Role: llm.User, Images: []llm.Image{{MediaType: "image/png", Data: []byte("x")}}}))
	testkit.Contains(t, fmt.Sprint(got.err), "unknown field")
	testkit.Equal(t, got.notices, nil)
}

// The libraries' types are stricter than relays are, and know nothing of what relays add.
func TestRelaysMayStrayFromTheLibrariesTypes(t *testing.T) {
	const args, usage = `{"z":9007199254740993,"a":1.0}`, `"usage":{"input_tokens":3,"output_tokens":2,"cost":0.25}`
	const block = `{"type":"tool_use","id":"1","name":"f","input":` + args + `}`
	const output = `"output":[{"type":"function_call","call_id":"1","name":"f","arguments":` + args + `}]`
	for _, test := range []struct {
		mode  mode
		reply llmtest.Reply
	}{
		{responses, events(`{"type":"response.completed","code":0,"response":{"created_at":1.5,` + output + `,` + usage + `}}`)},
		{responses, raw(200, `{"created_at":"now",`+output+`,`+usage+`}`)},
		{messages, events(`{"type":"message_start","message":"x"}`, `{"type":"content_block_start"}`, blockEvents(4, block),
			`{"type":"message_delta",`+usage+`}`, `{"type":"message_stop"}`)},
		{messages, raw(200, `{"type":"message","id":7,"content":[`+block+`],`+usage+`}`)},
	} {
		_, client := test.mode.start(t, test.reply)
		got := ask(t, client)
		testkit.Equal(t, calls(got.Message), []string{"f " + args})
		testkit.Equal(t, got.Usage, llm.Usage{Input: 3, Output: 2, Cost: 0.25, Priced: true})
	}
}

func TestEscapedCharactersInArgumentsBecomePlain(t *testing.T) {
	_, client := chat.start(t, llmtest.Use("read_file", `{"path":"\u4f60\u597D\ud83d\ude00 \\u4f60 \u0022\u001b"}`))
	testkit.Equal(t, ask(t, client).Message.Calls[0].Args, `{"path":"你好😀 \\u4f60 \u0022\u001b"}`)
}

func TestAToolWithoutADescriptionIsSentWithOne(t *testing.T) {
	server, client := chat.start(t, llmtest.Say("ok"))
	try(t, client, llm.Request{Tools: []llm.Tool{{Name: "bare"}}, Messages: request().Messages})
	testkit.Contains(t, server.Last().Body, `"description":"bare"`)
}
