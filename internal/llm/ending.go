package llm

import "strings"

// ending is why the server stopped an answer.
type ending int

const (
	unknownEnding ending = iota // a reason that [endings] does not list
	finished
	outputFull
	callBroken
	filtered
	serverFailed
)

func endingOf(reason string) ending {
	reason = strings.ToLower(reason)
	for _, row := range endings {
		if matchesAny(row.reasons, reason) {
			return row.kind
		}
	}
	return unknownEnding
}

// end takes the server's reason for stopping, in the words of any protocol.
func (d *draft) end(reason string) error {
	if reason == "" {
		return nil
	}
	switch endingOf(reason) {
	case outputFull:
		d.cut = true
	case callBroken:
		return miscalled("the server could not read the model's call", reason, miscall{said: d.text.String()})
	case filtered:
		const cause = "the service's content filter stopped the answer"
		return &Error{Cause: cause, Words: reason, Fix: "reword the request, or choose another model", is: ErrRefused}
	case serverFailed:
		return &refusal{body: []byte("the answer ended with " + reason)} // judged by its words, as it may name a full window
	case finished, unknownEnding:
	}
	d.reason = reason
	return nil
}

// miscall is a call that the model meant to make, and that did not arrive as one.
type miscall struct {
	said   string // the text of the reply
	asText bool   // the call is in that text
}

func miscalled(cause, words string, call miscall) *Error {
	return &Error{Cause: cause, Words: words, Fix: tryAgain, miscall: &call, adaptable: true, retries: 2, is: ErrRefused}
}

// checkAnswer returns why a complete reply without calls is no answer, or nil if it is one.
func (d *draft) checkAnswer(answer Message) error {
	said, history := answer.Text, d.request.Messages
	empty := isBlank(said)
	if empty {
		said = answer.Thought // a server that misses the end of the reasoning leaves the call in it
	}
	if d.step == nil && len(d.request.Tools) > 0 {
		if calls := findCalls(said, d.request.Tools); calls != nil {
			return miscalled("the model wrote a call as plain text, so it did not run", calls[0].name, miscall{said: said, asText: true})
		}
	}
	// Claude ends a turn with no words when a tool's result says it all. From other models that is a fault which passes.
	afterResult := len(history) > 0 && history[len(history)-1].Role == ToolResult
	if !empty || afterResult && (d.reason == "end_turn" || d.endsSilently) {
		return nil
	}
	return &Error{Cause: "the model gave an empty answer", Fix: tryAgain, retries: 2, is: ErrRefused}
}
