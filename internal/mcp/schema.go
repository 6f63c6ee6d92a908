package mcp

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"rein/tools"
)

// schema is a JSON Schema as the SDK decodes it. Servers write all drafts and some of their own, so no type fits.
type schema = map[string]any

// portable returns the schema in a form that model services accept: they refuse the whole request for one that they dislike.
func portable(input schema) json.RawMessage {
	root, properties := schema{}, schema{}
	maps.Copy(root, input)
	for _, keyword := range []string{"anyOf", "oneOf", "allOf"} {
		choices, _ := root[keyword].([]any)
		for _, choice := range choices {
			choice, _ := choice.(schema)
			maps.Copy(properties, propertiesOf(choice))
		}
	}
	maps.Copy(properties, propertiesOf(input))
	root["type"], root["properties"] = "object", properties
	maps.DeleteFunc(root, func(keyword string, value any) bool {
		return value == nil || slices.Contains([]string{"anyOf", "oneOf", "allOf", "not", "enum", "$schema"}, keyword)
	})
	encoded, _ := json.Marshal(withItems(root)) // it was decoded from JSON
	return encoded
}

// withItems returns a copy in which every array says what it holds.
func withItems(value any) any {
	switch value := value.(type) {
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = withItems(item)
		}
		return list
	case schema:
		object := schema{}
		for key, item := range value {
			object[key] = withItems(item)
		}
		if allows(value, "array") && value["items"] == nil {
			object["items"] = schema{}
		}
		return object
	}
	return value
}

func propertiesOf(s schema) schema {
	properties, _ := s["properties"].(schema)
	return properties
}

// allows reports whether s names kind among its types.
func allows(s schema, kind string) bool {
	kinds, _ := s["type"].([]any)
	return s["type"] == kind || slices.Contains(kinds, any(kind))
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
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(values)
	return bytes.TrimSpace(encoded.Bytes())
}

// checkerFor checks arguments against the server's schema. Where that is beyond the validator,
// it only checks for an object and leaves the rest to the server.
func checkerFor(input schema) func(args string) error {
	var parsed jsonschema.Schema
	encoded, _ := json.Marshal(input)
	// The validator follows a circular $ref until the stack overflows.
	usable := !bytes.Contains(encoded, []byte(`"$ref"`)) && !bytes.Contains(encoded, []byte(`"$dynamicRef"`)) &&
		input != nil && json.Unmarshal(encoded, &parsed) == nil &&
		slices.Contains([]string{"", "http://json-schema.org/draft-07/schema#", "https://json-schema.org/draft/2020-12/schema"}, parsed.Schema)
	if _, err := parsed.Resolve(nil); err != nil || !usable {
		return tools.Checker(&jsonschema.Schema{Type: "object"})
	}
	// The checker takes a null for a missing argument.
	parsed.Required = slices.DeleteFunc(parsed.Required, func(name string) bool { return !refusesNull(input, name) })
	return tools.Checker(&parsed)
}
