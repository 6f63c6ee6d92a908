package llm

import (
	"bytes"
	"encoding/json"
	"errors"
	"unicode/utf8"

	fast "github.com/segmentio/encoding/json"
)

// smallEvent is the size up to which the fast decoder is tried first. It stops at a mistyped field, and sets no limit on nesting.
const smallEvent = 16 << 10

// decodeEvent decodes what a server sent. Only broken JSON is a fault:
// a field of an unexpected type is skipped, and the rest is still read.
func decodeEvent[T any](event []byte, into *T) error {
	if len(event) < smallEvent && fast.Unmarshal(event, into) == nil {
		return nil
	}
	*into = *new(T)
	err := json.Unmarshal(event, into)
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); err == nil || mistyped {
		return nil
	}
	return &Error{
		Kind: BadURL, Cause: "the server sent an event that is not JSON", Words: string(event),
		Fix: "check the base URL and the protocol", retries: 2,
	}
}

// encodeBody returns the body of a request as valid UTF-8. The whole history is encoded at each step, so this uses
// a fast encoder, which fills one buffer and does not check raw JSON again: that was checked as it arrived.
func encodeBody[T any](body T, request Request) ([]byte, error) {
	data, err := fast.Append(make([]byte, 0, 5*Estimate(request)+1024), body, fast.TrustRawMessage)
	if !utf8.Valid(data) {
		data = bytes.ToValidUTF8(data, []byte("\uFFFD"))
	}
	return data, err
}

// encoded is the JSON of a value that is known to have one.
func encoded[T any](value T) []byte {
	data, _ := json.Marshal(value)
	return data
}

// encodedPlainly leaves <, > and & as they are, for arguments that the user will read.
func encodedPlainly[T any](value T) []byte {
	data, _ := fast.Append(nil, value, fast.SortMapKeys)
	return data
}

// decoded reads JSON that rein encoded itself. It runs over the whole history at each step, so it copies nothing.
// The result is empty if the JSON is unreadable.
func decoded[T any](data []byte) (value T) {
	_, _ = fast.Parse(data, &value, fast.ZeroCopy)
	return value
}

// nativeOf reads what a decoder kept with a message. It is empty if there is nothing.
func nativeOf[T any](m Message) (kept T) {
	if m.Native == nil {
		return kept
	}
	return decoded[T](m.Native.Data)
}

func isSet(raw json.RawMessage) bool { return len(raw) > 0 && string(raw) != "null" }

// looseString is a string, or the JSON of whatever came in place of one.
type looseString string

func (s *looseString) UnmarshalJSON(data []byte) error {
	if data[0] == '"' || data[0] == 'n' {
		return json.Unmarshal(data, (*string)(s))
	}
	*s = looseString(data)
	return nil
}
