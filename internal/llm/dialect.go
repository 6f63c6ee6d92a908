package llm

import "net/url"

// The default output limit starts large and is halved for a model that refuses it.
const largestOutput, smallestOutput = 32000, 4000

// dialect is the way in which a server wants to be asked. It starts from the options, and [quirks] change it.
type dialect struct {
	base        url.URL
	protocol    Protocol
	textCalls   bool
	temperature *float64
	// defaultOutput is the output limit that Messages requires, when the options give none.
	defaultOutput int
	habits        habit

	// What the server refused is left out from then on. Copies of a dialect share the maps, so they are replaced, never changed.
	staleNatives  map[*Native]bool
	refusedImages map[*Image]bool
}

// A habit is a departure from the usual request that some servers need. Habits are bits of a set.
type habit int

const (
	noExtras         habit = 1 << iota // no stream_options, include or cache_control
	completionTokens                   // max_completion_tokens in place of max_tokens
	padReasoning                       // every assistant message has reasoning_content
	noReasoning                        // none has
	signCalls                          // every step has a thought signature
	shortIDs                           // call ids are nine letters and digits
	alternate                          // an assistant message stands between tool results and the user
)

// knownHabits spare the hosts that are known to need them a refused request.
var knownHabits = map[string]habit{"api.openai.com": completionTokens}

func newDialect(base url.URL, protocol Protocol, options Options) dialect {
	d := dialect{base: base, protocol: protocol, textCalls: options.TextCalls, temperature: options.Temperature}
	d.habits = knownHabits[base.Host]
	if options.MaxTokens == 0 {
		d.defaultOutput = largestOutput
	}
	return d
}

func (d *dialect) has(h habit) bool { return d.habits&h != 0 }

// origin names who may be given this model's reasoning. It is stored in saved conversations.
func (d *dialect) origin(model string) string {
	kind := string(d.protocol)
	if d.textCalls {
		kind = "text"
	}
	return kind + " " + d.base.Host + " " + model
}
