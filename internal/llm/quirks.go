package llm

import "net/http"

// This file is the table of all that sets one service or model apart: what is known beforehand, what is
// learnt from a refusal, and the words for an answer's end. It holds data alone; dialect.go and adapt.go apply it.

// A profile is what is known of a service or a family of models before the first request.
type profile struct {
	// Each list that is set must match. They hold patterns for [path.Match], and a model's name is
	// matched in lower case, without its maker and with dashes for dots: openai/GPT-5.3 is gpt-5-3.
	hosts, models []string

	habits, lacks habit
	path          string // where the API is, when the user gave only the host
	window        int    // of a model that the catalogue does not list
	maxInput      int    // is less than the window that others state
}

var (
	azureHosts   = []string{"*.openai.azure.com", "*.services.ai.azure.com", "*.cognitiveservices.azure.com"}
	claudeModels = []string{"*claude*"}
	gpt5Onwards  = []string{"*gpt-[5-9]*"}
)

// profiles all apply, in order, so a later one corrects an earlier one.
var profiles = []profile{
	{hosts: []string{"api.openai.com"}, habits: completionTokens | cacheKey | summaries},
	{hosts: azureHosts, habits: completionTokens | cacheKey | summaries, path: "/openai/v1"},
	{models: []string{"*gpt-[5-9]*", "*codex*", "o[1-9]", "o[1-9]-*"}, habits: cacheKey | summaries},
	{models: []string{"gpt-[34]*", "chatgpt-*"}, habits: cacheKey, lacks: summaries},
	{models: []string{"gpt-5-[124]", "gpt-5-[124]-*"}, habits: thinking}, // these do not reason unless they are asked to
	{models: []string{"*gpt-[5-9]*", "*gpt-4-1", "*gpt-4-1-*", "*gpt-oss*", "*codex*"}, habits: patches},
	{models: gpt5Onwards, window: 272_000, maxInput: 272_000},

	{hosts: []string{"api.anthropic.com"}, habits: thinking | summaries},
	{models: claudeModels, habits: thinking | summaries | cacheControl | endsSilently, window: 200_000},
	{models: []string{"*claude-3-7*", "*claude-*-4", "*claude-*-4-[015]*", "*claude-*-4-202*"}, habits: thinkingBudget, lacks: summaries},
	{models: []string{"*claude-3-[5hos]*"}, lacks: thinking | summaries},
	{models: []string{"*claude-opus-[5-9]*", "*claude-sonnet-[5-9]*", "*claude-fable-*", "*claude-mythos-*"}, window: 1_000_000},
	{hosts: []string{"openrouter.ai"}, habits: reasoningSwitch},

	{hosts: []string{"open.bigmodel.cn", "api.z.ai"}, habits: glmOptions, path: "/api/paas/v4"},
	{models: []string{"glm-4-[6-9]*", "glm-[5-9]*"}, habits: glmOptions, window: 200_000},
	{hosts: []string{"ark.*.volces.com"}, habits: statedOutput, path: "/api/v3"}, // or it stops at 4,096 tokens
	{models: []string{"doubao-*"}, habits: statedOutput},
	{hosts: []string{"dashscope*.aliyuncs.com"}, path: "/compatible-mode/v1"},

	{models: []string{"gemini-[2-9]*"}, window: 1_048_576},
	{models: []string{"deepseek-v[4-9]*"}, window: 1_000_000},
	{models: []string{"kimi-k[2-9]*"}, window: 262_144},
	{models: []string{"qwen3-[5-9]*", "qwen[4-9]*", "doubao-seed-*"}, window: 256_000},
	{models: []string{"grok-[4-9]*", "minimax-m[2-9]*"}, window: 200_000},
}

// A quirk is a failure that another way of asking avoids. Here servers are told apart by what they refuse,
// not by their names, since a relay can stand in front of any of them.
type quirk struct {
	// The failure must meet each of these conditions that is set.
	protocol Protocol
	invalid  bool     // its status is 400 or 422
	words    []string // it says one of these, in lower case
	when     func(*Error) bool

	mend mend
	// notice tells the user of the change. WORDS stands for what the server said.
	notice string
}

// quirks are tried in order. No change is ever undone, so adapting ends.
var quirks = []quirk{
	{when: func(e *Error) bool { return e.miscall != nil }, mend: remind},
	{
		when: func(e *Error) bool { return e.miscall != nil && e.miscall.asText }, mend: useTextCalls,
		notice: "The model keeps writing its calls as plain text, so rein has turned to text mode. " +
			"On your own server, turning on its tool call parser avoids this.",
	},
	{ // OpenAI
		protocol: Chat, words: []string{"v1/responses"}, when: func(e *Error) bool { return !e.wrongPath }, mend: useResponses,
		notice: "This model needs the Responses protocol, so rein has switched to it.",
	},
	{ // Ollama, vLLM, llama.cpp, OpenRouter
		words: noToolsWords, mend: useTextCalls,
		notice: "The server has no tool calling for this model, so rein now asks for calls as text.",
	},
	{words: []string{"prompt_cache_key"}, mend: abandon(cacheKey)},
	{protocol: Chat, words: []string{"cache_control"}, mend: abandon(cacheControl)},
	{protocol: Chat, words: []string{"tool_stream", "clear_thinking"}, mend: abandon(glmOptions)},
	{ // OpenAI, for an organisation that is not verified
		protocol: Responses, words: []string{"reasoning.summary", "reasoning summaries"}, mend: abandon(summaries),
		notice: "The server gives no summaries of the model's reasoning, so steps have no Thought: WORDS",
	},
	{invalid: true, words: extrasWords, mend: adopt(noExtras)},                               // Mistral, relays
	{invalid: true, words: []string{"max_completion_tokens"}, mend: adopt(completionTokens)}, // OpenAI
	{words: []string{"reasoning_content"}, when: saysMissing, mend: adopt(padReasoning)},     // DeepSeek, Kimi
	{words: []string{"thought_signature"}, mend: adopt(signCalls)},                           // Gemini
	{invalid: true, words: []string{"tool call id"}, mend: adopt(shortIDs)},                  // Mistral
	{words: []string{"after role 'tool'", "must alternate"}, mend: adopt(alternate)},         // Mistral
	// Groq takes no reasoning at all. Where it is only stale, the next row keeps the reasoning that is yet to come.
	{protocol: Chat, invalid: true, words: reasoningFields, when: notStale, mend: adopt(noReasoning)},
	{words: staleWords, mend: dropNatives},                            // Anthropic, OpenAI
	{invalid: true, words: []string{"max_tokens"}, mend: halveOutput}, // Anthropic, Volcengine
	{ // OpenAI, Kimi
		invalid: true, words: []string{"temperature"}, mend: dropTemperature,
		notice: "The model refused the temperature setting, so rein leaves it out.",
	},
	// Older Claude models and relays know fewer ways to ask for thinking. Each row steps back by one.
	{protocol: Messages, words: []string{"display"}, mend: abandon(summaries)},
	{protocol: Messages, words: []string{"adaptive"}, mend: adopt(thinkingBudget)},
	{invalid: true, words: []string{"thinking", "reasoning"}, when: notStale, mend: abandon(thinking | summaries | glmOptions)},
	// A server need not say what it dislikes, so what rein added unasked may be the cause of any invalid request.
	{invalid: true, mend: dropOptional},
	// So may images, which servers without vision refuse in too many ways to list.
	{invalid: true, mend: dropImages, notice: imagesNotice},
	{when: func(e *Error) bool { return e.Status == http.StatusRequestEntityTooLarge }, mend: dropImages, notice: imagesNotice},
	{words: []string{"image", "multimodal"}, when: notBusy, mend: dropImages, notice: imagesNotice},
	{words: []string{"pdf", "file", "document", "content"}, when: notBusy, mend: dropPDFs, notice: imagesNotice},
	{when: func(e *Error) bool { return e.wrongPath }, mend: addVersion}, // relays that publish /api and serve /api/v1
}

const imagesNotice = "The server refused a request with images or PDFs, so rein sent it without them: WORDS"

// What services say, in lower case, where the status alone does not tell.
var (
	extrasWords     = []string{"stream_options", "include_usage", "cache_control", "encrypted content is not supported"}
	reasoningFields = []string{"reasoning_content", "'reasoning'", `"reasoning"`, "reasoning_details"}
	noToolsWords    = []string{
		"not support tool", "not support function", "n't support tool", "support tool use",
		"tools is not supported", "tools are not supported", "tool use is not supported",
		"tool calling is not supported", "tool calling` is not supported", "function calling is not", "function call is not supported",
		"enable-auto-tool-choice", "requires --jinja", "unsupported param: tools", "unsupported parameter: 'tools'",
		"不支持工具", "不支持函数", "不支持function", "不支持 function",
	}
	staleWords = []string{
		"signature", "bound to a different conversation", "cannot be modified", "text content blocks must", // Anthropic
		"encrypted_content", "encrypted content", "items are not persisted", "required following item", // OpenAI
	}
	overflowWords = []string{
		"context_length_exceeded", "maximum context length", "exceeds the context window", // OpenAI, OpenRouter, vLLM
		"request too large for", "tokens exceed the configured limit", // OpenAI; the first is a 429 that no wait cures
		"maximum model length",                                                        // vLLM
		"prompt is too long", "exceed context limit", "model_context_window_exceeded", // Anthropic
		"input is too long",                             // Bedrock
		"input token count",                             // Gemini
		"maximum prompt length",                         // xAI
		"available context size", "exceed_context_size", // llama.cpp
		"greater than the context length",     // LM Studio
		"range of input length",               // DashScope
		"model token limit",                   // Kimi
		"context window exceeds limit",        // MiniMax
		"exceed max message tokens",           // Volcengine
		"prompt exceeds max length", `"1261"`, // GLM
	}
	noCreditWords = []string{
		"insufficient_quota",             // OpenAI
		"credit balance is too low",      // Anthropic
		"insufficient balance", `"1113"`, // Kimi, GLM
		"limit: 0,", `limit: 0\n`, `limit: 0"`, // Gemini
		"insufficient_user_quota", "余额不足", // relays
	}
	perMinuteWords = []string{"#token-limit", "allocated quota"} // DashScope, which also says insufficient_quota
	badKeyWords    = []string{
		"authentication_error", "invalid_api_key", "api key not valid", "api_key_invalid", "valid api key",
	}
	limitWords      = []string{"rate_limit", "usage_limit"} // in a stream, which has no status
	badRequestWords = []string{"invalid_request_error", "invalid_prompt", "permission_error"}
	noModelWords    = []string{"model_not_found", "model not exist", "not a valid model", "invalid model", "模型不存在", "无可用渠道"}
	httpsOnlyWords  = []string{"http request to an https", "http request was sent to https"}

	// In an overflow, these stand just before the size of the window, and of the request.
	beforeWindow = []string{
		`"n_ctx":`, "context size (", "context length is ", "prompt length is ", "model length of ", "tokens > ",
		"tokens allowed (", "should be [1, ", "token limit: ", "configured limit of ", "): limit ",
	}
	beforeRequest = []string{`"n_prompt_tokens":`, "resulted in ", "too long: ", "input token count (", ", requested "}
)

// The tools that models call whether or not they are offered.
var (
	editingTools = []string{PatchTool, "write_file", "edit_file"}                               // a model is offered some, and all work
	shellTools   = []string{"shell", "shell_command", "exec_command", "container.exec", "Bash"} // Codex's and Claude's names for [RunTool]
)

// endings sort the reasons that servers give for the end of an answer, as patterns for [path.Match] in lower case.
var endings = []struct {
	kind    ending
	reasons []string
}{
	{finished, []string{"stop", "stop_sequence", "end", "end_turn", "pause_turn", "tool_call*", "tool_use", "function_call", "eos*", "complete*", "normal"}},
	{outputFull, []string{"length", "max_tokens", "max_output_tokens", "model_length"}},
	{callBroken, []string{"*malformed*", "function_call_filter*", "unexpected_tool_call", "too_many_tool_calls"}}, // Gemini
	{filtered, []string{"content_filter*", "sensitive", "refusal", "*safety", "*recitation", "*prohibited*", "blocklist", "spii", "guardrail*"}},
	{serverFailed, []string{"*error*", "*fail*", "abort*", "cancel*", "*timeout*", "insufficient*", "*exceeded", "other"}},
}
