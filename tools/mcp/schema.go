package mcp

import (
	"encoding/json"
	"maps"
	"slices"

	"rein/tools/arguments"
)

// schema is a JSON Schema as the SDK decodes it. Servers write all drafts and some of their own, so no type fits.
type schema = map[string]any

// portableSchema returns the schema in a form that model services accept: they refuse the whole request for one that they dislike.
// That form may allow more than the server's, and never less.
func portableSchema(input schema) json.RawMessage {
	root := simplified(withoutReferences(input))
	hoistChoices(root)
	root["type"] = "object"
	if propertiesOf(root) == nil {
		root["properties"] = schema{}
	}
	maps.DeleteFunc(root, func(keyword string, value any) bool { return value == nil || keyword == "not" || keyword == "enum" })
	return arguments.Encode(root)
}

// simplified returns a copy without allOf, with no type beside anyOf or oneOf, and in which every array says what it holds.
func simplified(input schema) schema {
	s := mapSubschemas(input, simplified)
	mergeAllOf(s)
	if s["type"] != nil && propertiesOf(s) != nil {
		hoistChoices(s)
	}
	for _, choice := range choicesOf(s, "anyOf", "oneOf") { // Kimi wants the type in each choice
		inherit(choice, s["type"], s["items"])
	}
	if s["anyOf"] != nil || s["oneOf"] != nil {
		delete(s, "type")
	}
	inherit(s, nil, nil)
	return s
}

// inherit gives s, or its choices, a type and items where they have none.
func inherit(s schema, kind, items any) {
	if kind != nil && s["type"] == nil {
		choices := choicesOf(s, "anyOf", "oneOf")
		for _, choice := range choices {
			inherit(choice, kind, items)
		}
		if len(choices) == 0 {
			s["type"] = kind
		}
	}
	if allows(s, "array") && s["items"] == nil {
		if s["items"] = items; items == nil {
			s["items"] = schema{}
		}
	}
}

// mergeAllOf moves what the parts of an allOf say into s.
func mergeAllOf(s schema) {
	parts := choicesOf(s, "allOf")
	delete(s, "allOf")
	addProperties(s, parts)
	for _, part := range parts {
		required, _ := s["required"].([]any)
		more, _ := part["required"].([]any)
		for _, name := range more {
			if name, ok := name.(string); ok && !slices.Contains(required, any(name)) {
				required = append(slices.Clip(required), name)
				s["required"] = required
			}
		}
		for keyword, value := range part {
			if _, has := s[keyword]; !has {
				s[keyword] = value
			}
		}
	}
}

// hoistChoices replaces the choices between kinds of object by one object with the properties of all.
func hoistChoices(s schema) {
	addProperties(s, choicesOf(s, "anyOf", "oneOf"))
	delete(s, "anyOf")
	delete(s, "oneOf")
}

// addProperties gives s the properties of others that it lacks. One that they describe differently may be any of those.
func addProperties(s schema, others []schema) {
	forms, seen := map[string][]any{}, map[[2]string]bool{}
	for _, other := range others {
		for name, property := range propertiesOf(other) {
			if key := [2]string{name, string(arguments.Encode(property))}; !seen[key] {
				forms[name], seen[key] = append(forms[name], property), true
			}
		}
	}
	if len(forms) == 0 {
		return
	}
	properties := schema{}
	for name, list := range forms {
		if properties[name] = list[0]; len(list) > 1 {
			properties[name] = schema{"anyOf": list}
		}
	}
	maps.Copy(properties, propertiesOf(s))
	s["properties"] = properties
}

// mapSubschemas returns a copy of s in which change has replaced each schema directly within it.
// Data that only looks like a schema, such as a default, is left alone.
func mapSubschemas(s schema, change func(schema) schema) schema {
	var each func(value any) any
	each = func(value any) any {
		switch value := value.(type) {
		case schema:
			return change(value)
		case []any:
			list := make([]any, len(value))
			for i, item := range value {
				list[i] = each(item)
			}
			return list
		}
		return value
	}
	changed := schema{}
	for keyword, value := range s {
		switch keyword {
		case "items", "prefixItems", "additionalItems", "unevaluatedItems", "contains", "additionalProperties", "unevaluatedProperties",
			"propertyNames", "contentSchema", "anyOf", "oneOf", "allOf", "not", "if", "then", "else":
			value = each(value)
		case "properties", "patternProperties", "dependentSchemas", "dependencies":
			if byName, ok := value.(schema); ok {
				byName = maps.Clone(byName)
				for name, item := range byName {
					byName[name] = each(item)
				}
				value = byName
			}
		}
		changed[keyword] = value
	}
	return changed
}

// choicesOf returns the schemas that s lists under these keywords.
func choicesOf(s schema, keywords ...string) (choices []schema) {
	for _, keyword := range keywords {
		list, _ := s[keyword].([]any)
		for _, item := range list {
			if choice, ok := item.(schema); ok {
				choices = append(choices, choice)
			}
		}
	}
	return choices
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
