package llm

import (
	"encoding/json"
	"time"
)

// Role says who wrote a message.
type Role string

// The roles of a conversation. The system prompt is part of the [Request].
const (
	User       Role = "user"
	Assistant  Role = "assistant"
	ToolResult Role = "tool"
)

// Message is one entry of a conversation. Its JSON form is stored in saved conversations.
type Message struct {
	Role    Role    `json:"role"`
	Text    string  `json:"text,omitempty"`
	Images  []Image `json:"images,omitempty"`
	Thought string  `json:"thought,omitempty"`
	Calls   []Call  `json:"calls,omitempty"`
	Native  *Native `json:"native,omitempty"`

	// CallID and Failed belong to a tool's result.
	CallID string `json:"call_id,omitempty"`
	Failed bool   `json:"failed,omitempty"`
}

// Image is a picture or a PDF for the model to look at.
type Image struct {
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
	Pages     int    `json:"pages,omitempty"` // of a PDF, roughly
}

// Call is the model's request to use a tool.
type Call struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Args is always a valid JSON object, since broken JSON in the history fails every later request.
	Args string `json:"args"`
	// Fault, when set, tells the model why the call cannot run, such as cut-off or broken arguments.
	Fault string `json:"fault,omitempty"`
}

// Native is signed or encrypted reasoning, which goes back only to the model that made it.
// A message stays valid without it.
type Native struct {
	Origin string          `json:"origin"`
	Data   json.RawMessage `json:"data"`
}

// Tool is what the model is told about a tool.
type Tool struct {
	Name        string
	Description string
	Schema      json.RawMessage
}

// Request is everything that the model sees. Each call in Messages is followed by its result.
type Request struct {
	System   string
	Tools    []Tool
	Messages []Message
	// Conversation is the same for all requests that share their start, which helps a service find its cache. It may be empty.
	Conversation string
	// Watched means that someone sees a wait and can end it, so a limit is waited out even if it takes hours.
	Watched bool
}

// Reply is the model's complete answer to a request.
type Reply struct {
	Message Message
	Usage   Usage
	// Cut reports that the output limit ended the answer.
	Cut bool
}

// Usage counts the tokens of a request. It is zero when the server reported none.
type Usage struct {
	Input      int // cached tokens included
	Cached     int
	CacheWrite int
	Output     int
	Cost       float64 // in US dollars, when Priced
	Priced     bool
}

// DeltaKind says what a [Delta] carries.
type DeltaKind int

// What can happen while a request is answered.
const (
	TextDelta    DeltaKind = iota // Text continues the answer
	ThoughtDelta                  // Text continues the reasoning
	CallDelta                     // Size bytes of a call to the tool named in Text have arrived
	RetryDelta                    // the attempt failed for the reason in Text: drop what it streamed; the next starts after Wait
	NoticeDelta                   // Text is for the user
)

// Delta is a piece of a reply in progress.
type Delta struct {
	Kind DeltaKind
	Text string
	Size int
	Wait time.Duration
	// Spent is what the attempt before a retry used, if the server counted it.
	Spent Usage
}

func (t Tool) schema() json.RawMessage {
	if !isSet(t.Schema) {
		return json.RawMessage(`{"type":"object","properties":{}}`)
	}
	return t.Schema
}

// takeCost accepts the price that a server put on the request, if it is a plain number.
func (u *Usage) takeCost(cost json.RawMessage) {
	u.Priced = isSet(cost) && json.Unmarshal(cost, &u.Cost) == nil
}
