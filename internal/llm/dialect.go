package llm

import (
	"maps"
	"net/http"
	"net/url"
)

// The default output limit starts large and is halved for a model that refuses it.
const largestOutput, smallestOutput = 32000, 4000

// dialect is the way in which a server wants to be asked. Servers are told apart by what they refuse,
// not by their names, since a relay can stand in front of any of them.
type dialect struct {
	base        url.URL
	protocol    Protocol
	textCalls   bool
	temperature *float64
	// defaultOutput is the output limit that Messages requires, when the options give none.
	defaultOutput int

	noExtras         bool // no stream_options, include or cache_control
	completionTokens bool // max_completion_tokens in place of max_tokens
	padReasoning     bool // every assistant message has reasoning_content
	noReasoning      bool // none has
	signCalls        bool // every call has a thought signature
	shortIDs         bool // call ids are nine letters and digits
	alternate        bool // an assistant message stands between tool results and the user

	// What the server refused is left out from then on. The maps are replaced, never changed.
	staleNatives  map[*Native]bool
	refusedImages map[*Image]bool
}

func newDialect(base url.URL, protocol Protocol, options Options) dialect {
	d := dialect{base: base, protocol: protocol, textCalls: options.TextCalls, temperature: options.Temperature, completionTokens: base.Host == "api.openai.com"}
	if options.MaxTokens == 0 {
		d.defaultOutput = largestOutput
	}
	return d
}

// origin names who may be given this model's reasoning.
func (d *dialect) origin(model string) string {
	kind := string(d.protocol)
	if d.textCalls {
		kind = "text"
	}
	return kind + " " + d.base.Host + " " + model
}

// adapt changes the dialect to avoid a fault, if it can. No change is ever undone, so adapting ends.
func (d *dialect) adapt(fault *Error, request Request) (notice string, ok bool) {
	if fault.body == "" || fault.final {
		return "", false
	}
	invalid := fault.Status == http.StatusBadRequest || fault.Status == http.StatusUnprocessableEntity
	// Servers without vision refuse images in too many ways to list, so any invalid request may be their fault.
	blamesImages := invalid || fault.Status == http.StatusRequestEntityTooLarge || fault.Status != http.StatusTooManyRequests && fault.says("image", "multimodal")
	switch {
	case d.protocol == Chat && !fault.wrongPath && fault.says("v1/responses"):
		d.protocol = Responses
		return "This model needs the Responses protocol, so rein has switched to it.", true
	case len(request.Tools) > 0 && !d.textCalls && fault.says(noToolsWords...):
		d.textCalls = true
		return "The server has no tool calling for this model, so rein now asks for calls as text.", true
	case d.mendQuietly(fault, request, invalid):
		return "", true
	case invalid && fault.says("max_tokens") && d.protocol == Messages && d.defaultOutput > smallestOutput:
		d.defaultOutput /= 2
		return "", true
	case invalid && fault.says("temperature") && d.temperature != nil:
		d.temperature = nil
		return "The model refused the temperature setting, so rein leaves it out.", true
	case blamesImages && d.dropImages(request):
		return "The server refused a request with images, so rein sent it without them: " + fault.Words, true
	case fault.wrongPath && d.protocol != Messages && !hasVersion(d.base.Path):
		d.base.Path += "/v1"
		return "", true
	}
	return "", false
}

// mendQuietly makes the first of the changes that the user need not hear of, if the fault calls for one.
func (d *dialect) mendQuietly(fault *Error, request Request, invalid bool) bool {
	for _, quirk := range []struct {
		flag   *bool
		needed bool
	}{
		{&d.noExtras, invalid && fault.says("stream_options", "include_usage", "cache_control", "encrypted content is not supported")},
		{&d.completionTokens, invalid && fault.says("max_completion_tokens")},
		{&d.padReasoning, fault.says("reasoning_content") && fault.says("missing", "passed back", "required")},
		{&d.signCalls, fault.says("thought_signature")},
		{&d.shortIDs, invalid && fault.says("tool call id")},
		{&d.alternate, fault.says("after role 'tool'", "must alternate")},
		// Stale reasoning is dropped below, which keeps the reasoning that is yet to come.
		{&d.noReasoning, invalid && d.protocol == Chat && !fault.says(staleReasoningWords...) && fault.says(reasoningFields...)},
	} {
		if quirk.needed && !*quirk.flag {
			*quirk.flag = true
			return true
		}
	}
	return fault.says(staleReasoningWords...) && d.dropNatives(request)
}

var (
	reasoningFields = []string{"reasoning_content", "'reasoning'", `"reasoning"`, "reasoning_details"}
	noToolsWords    = []string{
		"not support tool", "not support function", "n't support tool", "support tool use", "tools is not supported", "tools are not supported",
		"tool use is not supported", "tool calling is not supported", "tool calling` is not supported", "function calling is not", "function call is not supported",
		"enable-auto-tool-choice", "requires --jinja", "unsupported param: tools", "unsupported parameter: 'tools'", "不支持工具", "不支持函数", "不支持function", "不支持 function",
	}
	staleReasoningWords = []string{
		"signature", "bound to a different conversation", "encrypted_content", "encrypted content", "items are not persisted", "required following item",
	}
)

func (d *dialect) dropNatives(request Request) bool {
	var natives []*Native
	for _, message := range request.Messages {
		if message.Native != nil {
			natives = append(natives, message.Native)
		}
	}
	return extend(&d.staleNatives, natives)
}

func (d *dialect) dropImages(request Request) bool {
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
