package mcp

import (
	"encoding/json"
	"maps"
	"slices"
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
