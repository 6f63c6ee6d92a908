package llm

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"
)

// The default output limit starts large and is halved for a model that refuses it.
const largestOutput, smallestOutput = 32000, 4000

// dialect is the way in which a server wants to be asked. It starts from the options and [profiles], and [quirks] change it.
type dialect struct {
	base        url.URL
	protocol    Protocol
	textCalls   bool
	temperature *float64
	// defaultOutput is the output limit for a server that needs one, when the options give none.
	defaultOutput int
	habits        habit
	proven        bool // the model has answered, so the optional habits do no harm

	// reminder follows the history for the rest of one request, after a call that the model made wrongly.
	reminder []Message

	// What the server refused is left out from then on. Copies of a dialect share the maps, so they are replaced, never changed.
	staleNatives  map[*Native]bool
	refusedImages map[*Image]bool
}

// A habit is a departure from the plainest request that some servers or models need. Habits are bits of a set.
type habit int

const (
	noExtras         habit = 1 << iota // no stream_options, include or cache_control
	completionTokens                   // max_completion_tokens in place of max_tokens
	padReasoning                       // every assistant message has reasoning_content
	noReasoning                        // none has
	signCalls                          // every step has a thought signature
	shortIDs                           // call ids are nine letters and digits
	alternate                          // an assistant message stands between tool results and the user
	thinkingBudget                     // thinking in Messages has a budget, and is not adaptive
	reasoningSwitch                    // thinking in Chat Completions is turned on by the field reasoning
	patches                            // the model was trained on apply_patch
	endsSilently                       // the model may say nothing after a tool's result, when it has finished

	thinking     // ask the model to think, though the options do not
	summaries    // ask to see its thinking
	cacheKey     // prompt_cache_key
	cacheControl // cache_control in Chat Completions
	glmOptions   // keep earlier reasoning, and stream arguments
	statedOutput // max_tokens in Chat Completions, though the options give none
)

// optional are the habits that add fields which the user did not ask for, and which a request can do without.
const optional = thinking | summaries | cacheKey | cacheControl | glmOptions | statedOutput

func newDialect(base url.URL, protocol Protocol, options Options) dialect {
	d := dialect{base: base, protocol: protocol, textCalls: options.TextCalls, temperature: options.Temperature}
	d.habits = profileOf(options.Model, base.Hostname(), presetHost(options.Preset, protocol)).habits
	if options.Reasoning != "" && protocol != Chat {
		d.habits |= summaries
	}
	if options.MaxTokens == 0 {
		d.defaultOutput = largestOutput
	}
	return d
}

func (d *dialect) has(h habit) bool { return d.habits&h != 0 }

// thinksUnasked leaves thinking off beside a temperature, which a thinking model would refuse.
func (d *dialect) thinksUnasked() bool { return d.has(thinking) && d.temperature == nil }

// cacheKey is the request's prompt_cache_key, or "". It gives nothing of the conversation's name away.
func (d *dialect) cacheKey(request Request) string {
	if !d.has(cacheKey) || request.Conversation == "" {
		return ""
	}
	return "rein-" + shortID(request.Conversation)
}

// origin names who may be given this model's reasoning. It is stored in saved conversations.
func (d *dialect) origin(model string) string {
	kind := string(d.protocol)
	if d.textCalls {
		kind = "text"
	}
	return kind + " " + d.base.Host + " " + model
}

// profileOf adds up the profiles that match a model at any of the hosts.
func profileOf(model string, hosts ...string) (sum profile) {
	model = strings.ReplaceAll(strings.ToLower(path.Base(model)), ".", "-")
	for _, p := range profiles {
		atHost := p.hosts == nil || slices.ContainsFunc(hosts, func(host string) bool { return matchesAny(p.hosts, host) })
		if atHost && (p.models == nil || matchesAny(p.models, model)) {
			sum.habits = (sum.habits | p.habits) &^ p.lacks
			sum.path = cmp.Or(p.path, sum.path)
			sum.window = cmp.Or(p.window, sum.window)
			sum.maxInput = cmp.Or(p.maxInput, sum.maxInput)
		}
	}
	return sum
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	})
}
