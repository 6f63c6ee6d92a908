package llm

import (
	"maps"
	"net/http"
	"slices"
	"strings"
)

// patchModels are parts of the names of models that were trained on apply_patch.
var patchModels = []string{"gpt-4.1", "gpt-5", "gpt-6", "gpt-7", "gpt-oss", "codex"}

// PrefersPatch reports whether a model was trained to edit files with apply_patch, as GPT and Codex models are.
func PrefersPatch(model string) bool {
	model = strings.ToLower(model)
	return slices.ContainsFunc(patchModels, func(part string) bool { return strings.Contains(model, part) })
}

// A quirk is a refusal that another way of asking avoids. Servers are told apart by what they refuse,
// not by their names, since a relay can stand in front of any of them.
type quirk struct {
	// The refusal must meet each of these conditions that is set.
	protocol Protocol
	invalid  bool     // its status is 400 or 422
	words    []string // it says one of these, in lower case
	when     func(*Error) bool

	// mend changes the dialect, and reports false if there was nothing to change.
	mend func(*dialect, Request) bool
	// notice tells the user of the change. WORDS stands for the server's own.
	notice string
}

// quirks are tried in order. No change is ever undone, so adapting ends.
var quirks = []quirk{
	{ // OpenAI
		protocol: Chat, words: []string{"v1/responses"}, when: func(e *Error) bool { return !e.wrongPath }, mend: useResponses,
		notice: "This model needs the Responses protocol, so rein has switched to it.",
	},
	{ // Ollama, vLLM, llama.cpp, OpenRouter
		words: noToolsWords, mend: useTextCalls,
		notice: "The server has no tool calling for this model, so rein now asks for calls as text.",
	},
	{invalid: true, words: extrasWords, mend: adopt(noExtras)},                               // Mistral, relays
	{invalid: true, words: []string{"max_completion_tokens"}, mend: adopt(completionTokens)}, // OpenAI
	{words: []string{"reasoning_content"}, when: saysMissing, mend: adopt(padReasoning)},     // DeepSeek, Kimi
	{words: []string{"thought_signature"}, mend: adopt(signCalls)},                           // Gemini
	{invalid: true, words: []string{"tool call id"}, mend: adopt(shortIDs)},                  // Mistral
	{words: []string{"after role 'tool'", "must alternate"}, mend: adopt(alternate)},         // Mistral
	// Groq takes no reasoning at all. Where it is only stale, the next row keeps the reasoning that is yet to come.
	{protocol: Chat, invalid: true, words: reasoningFields, when: notStale, mend: adopt(noReasoning)},
	{words: staleWords, mend: dropNatives},                                                // Anthropic, OpenAI
	{protocol: Messages, invalid: true, words: []string{"max_tokens"}, mend: halveOutput}, // Anthropic
	{ // OpenAI, Kimi
		invalid: true, words: []string{"temperature"}, mend: dropTemperature,
		notice: "The model refused the temperature setting, so rein leaves it out.",
	},
	// Servers without vision refuse images in too many ways to list, so any invalid request may be their fault.
	{invalid: true, mend: dropImages, notice: imagesNotice},
	{when: isTooLarge, mend: dropImages, notice: imagesNotice},
	{words: []string{"image", "multimodal"}, when: notBusy, mend: dropImages, notice: imagesNotice},
	{when: func(e *Error) bool { return e.wrongPath }, mend: addVersion}, // relays that publish /api and serve /api/v1
}

const imagesNotice = "The server refused a request with images, so rein sent it without them: WORDS"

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
		"signature", "bound to a different conversation", "encrypted_content", "encrypted content",
		"items are not persisted", "required following item",
	}
)

func saysMissing(e *Error) bool { return e.says("missing", "passed back", "required") }
func notStale(e *Error) bool    { return !e.says(staleWords...) }
func isTooLarge(e *Error) bool  { return e.Status == http.StatusRequestEntityTooLarge }
func notBusy(e *Error) bool     { return e.Status != http.StatusTooManyRequests }

// adapt changes the dialect to avoid a fault, if it can.
func (d *dialect) adapt(fault *Error, request Request) (notice string, ok bool) {
	if !fault.adaptable {
		return "", false
	}
	for _, q := range quirks {
		if q.matches(fault, d.protocol) && q.mend(d, request) {
			return strings.Replace(q.notice, "WORDS", fault.Words, 1), true
		}
	}
	return "", false
}

func (q quirk) matches(fault *Error, protocol Protocol) bool {
	switch {
	case q.protocol != "" && q.protocol != protocol,
		q.invalid && !slices.Contains([]int{http.StatusBadRequest, http.StatusUnprocessableEntity}, fault.Status),
		q.words != nil && !fault.says(q.words...),
		q.when != nil && !q.when(fault):
		return false
	}
	return true
}

func adopt(h habit) func(*dialect, Request) bool {
	return func(d *dialect, _ Request) bool {
		changed := !d.has(h)
		d.habits |= h
		return changed
	}
}

func useResponses(d *dialect, _ Request) bool {
	d.protocol = Responses
	return true
}

func useTextCalls(d *dialect, request Request) bool {
	if d.textCalls || len(request.Tools) == 0 {
		return false
	}
	d.textCalls = true
	return true
}

func halveOutput(d *dialect, _ Request) bool {
	if d.defaultOutput <= smallestOutput {
		return false
	}
	d.defaultOutput /= 2
	return true
}

func dropTemperature(d *dialect, _ Request) bool {
	changed := d.temperature != nil
	d.temperature = nil
	return changed
}

func addVersion(d *dialect, _ Request) bool {
	if d.protocol == Messages || hasVersion(d.base.Path) {
		return false
	}
	d.base.Path += "/v1"
	return true
}

func dropNatives(d *dialect, request Request) bool {
	var natives []*Native
	for _, message := range request.Messages {
		if message.Native != nil {
			natives = append(natives, message.Native)
		}
	}
	return extend(&d.staleNatives, natives)
}

func dropImages(d *dialect, request Request) bool {
	var images []*Image
	for _, message := range request.Messages {
		for i := range message.Images {
			images = append(images, &message.Images[i])
		}
	}
	return extend(&d.refusedImages, images)
}

// extend replaces a set by a copy that has the members too, and reports whether it grew.
func extend[T comparable](set *map[T]bool, members []T) bool {
	before, grown := len(*set), map[T]bool{}
	maps.Copy(grown, *set)
	for _, member := range members {
		grown[member] = true
	}
	*set = grown
	return len(grown) > before
}
