package llmtest

import (
	"encoding/json"
	"time"

	"rein/internal/llm"
)

// Reply is one answer of the scripted model. It is sent in whichever protocol the request used.
type Reply struct {
	Thought, Text string
	Calls         []Call
	// Usage is reported as it is. When it is zero the server counts for itself, unless NoUsage is set.
	Usage   llm.Usage
	NoUsage bool
	// Cut ends the answer at the output limit. Broken ends the stream with no end marker. Whole does not stream at all.
	Cut, Broken, Whole bool

	// Raw, when it or Status is set, is the entire body.
	Raw    string
	Status int
	Header map[string]string

	// Piece is the size in bytes of the pieces of thought, text and arguments, and Pace is the time from one to the next.
	Piece int
	Pace  time.Duration
	// Hold keeps back all but the first HoldAfter pieces until it is closed or sent to, or the client hangs up.
	// Without Piece, the thought, the text and each call are one piece each.
	Hold      <-chan struct{}
	HoldAfter int
}

// Call is a scripted tool call. The server makes up an ID if there is none.
type Call struct{ ID, Name, Args string }

// Args are a call's arguments.
type Args = map[string]any

// Say is a reply of plain text.
func Say(text string) Reply { return Reply{Text: text} }

// Use is a reply with one call.
func Use(name string, args any) Reply { return Reply{Calls: []Call{Tool(name, args)}} }

// Tool is a call. A string is sent as it is, even if it is broken; any other value is sent as JSON.
func Tool(name string, args any) Call {
	switch args := args.(type) {
	case nil:
		return Call{Name: name, Args: "{}"}
	case string:
		return Call{Name: name, Args: args}
	}
	return Call{Name: name, Args: toJSON(args)}
}

// Fail is an error in the usual shape. It asks for a retry after a millisecond, so that tests need not wait.
func Fail(status int, message string) Reply {
	body := object{"type": "error", "error": object{"message": message}}
	return Reply{Status: status, Raw: toJSON(body), Header: map[string]string{"Retry-After-Ms": "1"}}
}

// Hang is a reply that never comes.
func Hang() Reply { return Reply{Hold: make(chan struct{})} }

type object = map[string]any

func toJSON(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}

// asStep writes the reply as a model without tool calling would.
func (r Reply) asStep() Reply {
	text := r.Text
	if r.Thought != "" && len(r.Calls) == 0 {
		text = "Thought: " + r.Thought + "\nFinal Answer: " + text
	} else if r.Thought != "" {
		text += "\nThought: " + r.Thought
	}
	for _, call := range r.Calls {
		text += "\nAction: " + call.Name + "\nAction Input: " + call.Args
	}
	r.Text, r.Thought, r.Calls = text, "", nil
	return r
}
