package mcp

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"rein/tools"
)

// maxDepth bounds the nesting of arguments, since indenting them takes room by the square of the depth.
const maxDepth = 64

// checkedDrafts are the values of $schema that the validator knows.
var checkedDrafts = []string{"", "http://json-schema.org/draft-07/schema#", "https://json-schema.org/draft/2020-12/schema"}

// checkerFor checks arguments against the server's schema, which the SDK's client does not.
// Where that is beyond the validator, it only checks for an object and leaves the rest to the server.
func checkerFor(input schema) func(args string) error {
	parsed, ok := parseSchema(input)
	if !ok {
		return tools.Checker(&jsonschema.Schema{Type: "object"})
	}
	// The checker takes a null for a missing argument.
	parsed.Required = slices.DeleteFunc(parsed.Required, func(name string) bool { return !refusesNull(input, name) })
	return tools.Checker(parsed)
}

// parseSchema reports false for a schema that the validator cannot use.
func parseSchema(input schema) (*jsonschema.Schema, bool) {
	encoded, _ := json.Marshal(input) // it was decoded from JSON
	// The validator follows a circular reference until the stack overflows.
	refers := bytes.Contains(encoded, []byte(`"$ref"`)) || bytes.Contains(encoded, []byte(`"$dynamicRef"`))
	var parsed jsonschema.Schema
	if input == nil || refers || json.Unmarshal(encoded, &parsed) != nil || !slices.Contains(checkedDrafts, parsed.Schema) {
		return nil, false
	}
	_, err := parsed.Resolve(nil)
	return &parsed, err == nil
}

// refusesNull reports whether the named argument certainly cannot be null.
func refusesNull(input schema, name string) bool {
	property, _ := propertiesOf(input)[name].(schema)
	return property["type"] != nil && property["nullable"] != true && !allows(property, "null")
}

// withoutStrayNulls drops the nulls that models send for arguments that they mean to leave out.
func withoutStrayNulls(input schema, args string) []byte {
	var values map[string]json.RawMessage
	_ = json.Unmarshal([]byte(args), &values) // the checker has read them
	count := len(values)
	maps.DeleteFunc(values, func(name string, value json.RawMessage) bool {
		return string(value) == "null" && refusesNull(input, name)
	})
	if len(values) == count {
		return bytes.TrimSpace([]byte(args))
	}
	return unescapedJSON(values)
}

// unescapedJSON encodes a value that came from JSON, and leaves <, > and & as they are.
func unescapedJSON[T any](value T) []byte {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(encoded.Bytes())
}

func nestsDeeply(args string) bool {
	decoder := json.NewDecoder(strings.NewReader(args))
	decoder.UseNumber()
	for depth := 0; depth <= maxDepth; {
		switch token, err := decoder.Token(); {
		case err != nil:
			return false
		case token == json.Delim('{'), token == json.Delim('['):
			depth++
		case token == json.Delim('}'), token == json.Delim(']'):
			depth--
		}
	}
	return true
}
