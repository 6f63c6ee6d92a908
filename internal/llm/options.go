package llm

import "time"

// Protocol is the wire format that a server speaks.
type Protocol string

// The protocols.
const (
	Chat      Protocol = "chat"      // OpenAI Chat Completions
	Responses Protocol = "responses" // OpenAI Responses
	Messages  Protocol = "messages"  // Anthropic Messages
)

// Protocols lists them all.
var Protocols = []Protocol{Chat, Responses, Messages}

// Efforts are the words for [Options.Reasoning], from the least to the most. Few models take them all.
var Efforts = []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}

// defaultTimeout is how long a server may stay silent unless the options say otherwise.
const defaultTimeout = 300 * time.Second

// Options say how to reach a model. Zero values leave the choice to the server.
type Options struct {
	BaseURL, APIKey, Model string
	// Protocol, when empty, is the one that BaseURL ends in, or else Chat.
	Protocol Protocol
	// TextCalls makes the model write its calls as text.
	TextCalls bool
	// Timeout is the longest silence, not the longest answer.
	Timeout                  time.Duration
	ContextWindow, MaxTokens int
	Temperature              *float64
	// Reasoning is an effort such as "low", or for Messages a budget in tokens.
	Reasoning string
	Headers   map[string]string
	// Preset names the service that the user chose. Its quirks hold at another URL too, such as a relay's.
	Preset string
	// KeySource names where the key came from, for error messages.
	KeySource string
}
