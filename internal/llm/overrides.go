package llm

import (
	"bytes"
	"io"
	"unicode/utf8"

	"github.com/segmentio/encoding/json"
)

// overrides are the fields of a request's body that rein encodes itself. They replace what the library wrote.
//
// The history and the tools are always among them. They are encoded anew at each step, and the libraries' encoders,
// which check and copy the JSON again at each level of nesting, take three to five times as long over them.
type overrides struct {
	fields map[string]any
	size   int // roughly that of the whole body, so that one buffer does
}

func newOverrides(request Request) overrides {
	return overrides{fields: map[string]any{}, size: 5*Estimate(request) + 1024}
}

// setTools lists the tools, if there are any, in a protocol's form.
func setTools[T any](o overrides, tools []Tool, form func(Tool) T) {
	if len(tools) == 0 {
		return
	}
	list := make([]T, len(tools))
	for i, tool := range tools {
		list[i] = form(tool)
	}
	o.fields["tools"] = list
}

// apply returns the library's body with the fields in it. The result is always valid UTF-8.
func (o overrides) apply(body io.Reader) ([]byte, error) {
	data, err := io.ReadAll(body)
	if err != nil {
		return nil, err
	}
	var written map[string]json.RawMessage
	if _, err := json.Parse(data, &written, json.ZeroCopy); err != nil {
		return nil, err
	}
	for name, value := range written {
		if o.fields[name] == nil {
			o.fields[name] = value
		}
	}
	// Raw JSON was checked as it arrived.
	data, err = json.Append(make([]byte, 0, o.size), o.fields, json.SortMapKeys|json.TrustRawMessage)
	if !utf8.Valid(data) {
		data = bytes.ToValidUTF8(data, []byte("\uFFFD"))
	}
	return data, err
}
