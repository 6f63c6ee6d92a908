package llm

import (
	"bytes"
	standard "encoding/json"
	"errors"
	"unicode/utf8"

	"github.com/segmentio/encoding/json"
)

// marshal encodes a request body, which is always valid UTF-8. It runs over the whole history at each step,
// hence the faster encoder, the buffer of the expected size and the trust in raw JSON, which was checked as it arrived.
func marshal[T any](body *T, request Request) ([]byte, error) {
	data, err := json.Append(make([]byte, 0, 5*Estimate(request)+1024), body, json.TrustRawMessage)
	if !utf8.Valid(data) {
		data = bytes.ToValidUTF8(data, []byte("\uFFFD"))
	}
	return data, err
}

// unmarshal decodes what a server sent. A field of an unexpected type is skipped, and the rest is still read.
func unmarshal[T any](data []byte, into *T) error { return standard.Unmarshal(data, into) }

// decodeEvent is unmarshal for an event, where only broken JSON is a fault.
func decodeEvent[T any](event []byte, into *T) error {
	err := unmarshal(event, into)
	if _, mistyped := errors.AsType[*standard.UnmarshalTypeError](err); err == nil || mistyped {
		return nil
	}
	return &Error{Kind: BadURL, Cause: "the server sent an event that is not JSON", Words: string(event), Fix: "check the base URL and the protocol", retries: 2}
}

// encoded is the JSON of a value that is known to have one.
func encoded[T any](value T) []byte {
	data, _ := standard.Marshal(value)
	return data
}

func isSet(raw json.RawMessage) bool { return len(raw) > 0 && string(raw) != "null" }

// looseString is a string, or the JSON of whatever came in place of one.
type looseString string

func (s *looseString) UnmarshalJSON(data []byte) error {
	if data[0] == '"' || data[0] == 'n' {
		return unmarshal(data, (*string)(s))
	}
	*s = looseString(data)
	return nil
}

// nativeOf reads what a codec kept with a message. It is empty if there is nothing, or nothing readable.
func nativeOf[T any](m Message) (kept T) {
	if m.Native != nil {
		_, _ = json.Parse(m.Native.Data, &kept, json.ZeroCopy)
	}
	return kept
}

func (t Tool) schema() json.RawMessage {
	if !isSet(t.Schema) {
		return json.RawMessage(`{"type":"object","properties":{}}`)
	}
	return t.Schema
}

// takeCost accepts the price that a server put on the request, if it is a plain number.
func (u *Usage) takeCost(cost json.RawMessage) {
	u.Priced = isSet(cost) && unmarshal(cost, &u.Cost) == nil
}
