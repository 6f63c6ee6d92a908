package llm

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// ErrOverflow matches the error of a request that does not fit the model's context window.
var ErrOverflow = errors.New("the context window is full")

// ErrRefused matches the error of a request that the model or its server will not answer, however often it is sent.
var ErrRefused = errors.New("the request was refused")

// Culprit is the part of the way to a model at which a request failed.
type Culprit int

// The culprits.
const (
	BadModel Culprit = iota // the server was reached and took the key, but gave no usable answer
	BadProxy
	BadURL
	BadKey // or the account behind it
)

// tryAgain is the fix for an answer that went wrong on the model's side.
const tryAgain = "try again, or choose another model"

// Error is a failed request. It never holds the key.
type Error struct {
	Kind   Culprit
	Status int    // the HTTP status, or 0
	Cause  string // what went wrong
	Words  string // what the server or the network said
	URL    string
	Fix    string // the likely remedy
	// In an overflow, Window and Sent are the tokens that the server takes and that it counted, or zero if it did not say.
	Window, Sent int

	body      string        // all that the server said, in lower case
	adaptable bool          // another way of asking may help
	retries   int           // how many are worth making
	wait      time.Duration // as long as the server asked for
	is        error         // ErrOverflow, ErrRefused or nil
	wrongPath bool          // the server has no API at this path
	miscall   *miscall      // set if the model failed to make a call
	midStream bool          // part of an answer was shown
	spent     Usage         // on an answer that was of no use
}

func (e *Error) Error() string {
	text := e.summary() + "\nURL: " + e.URL
	if e.Fix != "" {
		text += "\nFix: " + e.Fix
	}
	return text
}

// Unwrap makes the error match [ErrOverflow] or [ErrRefused].
func (e *Error) Unwrap() error { return e.is }

func (e *Error) summary() string {
	text := e.Cause
	if e.Status != 0 {
		text += fmt.Sprintf(" (HTTP %d)", e.Status)
	}
	if e.Words != "" {
		text += ": " + e.Words
	}
	return text
}

func (e *Error) blame(kind Culprit, cause, fix string) { e.Kind, e.Cause, e.Fix = kind, cause, fix }

// says reports whether the server said any of the fragments.
func (e *Error) says(fragments ...string) bool {
	return slices.ContainsFunc(fragments, func(fragment string) bool { return strings.Contains(e.body, fragment) })
}

// numberAfter returns the number that follows the first of the fragments that the server said, or 0.
func (e *Error) numberAfter(fragments []string) (number int) {
	for _, fragment := range fragments {
		if _, rest, found := strings.Cut(e.body, fragment); found {
			if _, err := fmt.Sscanf(withoutThousands(rest), "%d", &number); err == nil {
				return number
			}
		}
	}
	return 0
}

// withoutThousands makes 128000 of a text that starts with 128,000.
func withoutThousands(text string) string {
	return strings.Replace(text[:min(len(text), 16)], ",", "", 2)
}

func tooLarge(what string, limit int) *Error {
	cause := fmt.Sprintf("%s is larger than rein's limit of %d MiB", what, limit>>20)
	return &Error{Cause: cause, Fix: "ask for less at a time, or set max_tokens"}
}
