package tools

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
)

// maxFaults is how many wrong arguments an error names.
const maxFaults = 5

// Checker returns a function that checks a call's arguments against schema.
// A null counts as left out, because models send it for optional arguments.
func Checker(schema *jsonschema.Schema) func(args string) error {
	resolve := sync.OnceValues(func() (*jsonschema.Resolved, error) { return schema.Resolve(nil) })
	return func(args string) error {
		resolved, err := resolve()
		if err != nil {
			return fmt.Errorf("the tool's schema is invalid: %w", err)
		}
		var values map[string]any // the validator takes only decoded JSON
		err = json.Unmarshal([]byte(args), &values)
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Type.Kind() == reflect.Map {
			return invalidArguments("they must be one JSON object")
		} else if err != nil {
			return invalidArguments(err.Error())
		}
		maps.DeleteFunc(values, func(_ string, value any) bool { return value == nil })
		if err = resolved.Validate(values); err == nil {
			return nil
		}
		if found := faults(schema, "", values); len(found) > 0 {
			return invalidArguments(found[:min(len(found), maxFaults)]...)
		}
		// The validator names each schema on the way down; the last is enough.
		text := err.Error()
		text = text[max(0, strings.LastIndex(text, "validating /")):]
		return invalidArguments(strings.NewReplacer("validating root: ", "", "validating /properties/", "", "/properties/", ".").Replace(text))
	}
}

func invalidArguments(faults ...string) error {
	return errors.New("invalid arguments: " + Clip(strings.Join(faults, "; "), 1000))
}

// faults words the common mistakes in a value that the validator has refused.
func faults(schema *jsonschema.Schema, name string, value any) (found []string) {
	if schema == nil {
		return nil
	}
	if wanted := wantedType(schema, value); wanted != "" {
		return []string{fmt.Sprintf("%q must be %s", name, wanted)}
	}
	if len(schema.Enum) > 0 && !slices.ContainsFunc(schema.Enum, func(choice any) bool { return jsonschema.Equal(choice, value) }) {
		choices, _ := json.Marshal(schema.Enum)
		return []string{fmt.Sprintf("%q must be one of %s", name, choices)}
	}
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			found = append(found, faults(schema.Items, fmt.Sprintf("%s[%d]", name, i), item)...)
		}
	case map[string]any:
		if name != "" {
			name += "."
		}
		for _, key := range schema.Required {
			if _, given := value[key]; !given {
				found = append(found, fmt.Sprintf("%q is missing", name+key))
			}
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			found = append(found, faults(schema.Properties[key], name+key, value[key])...)
		}
	}
	return found
}

// wantedType says what value should have been, or "" if its type is right.
func wantedType(schema *jsonschema.Schema, value any) string {
	types := schema.Types
	if schema.Type != "" {
		types = []string{schema.Type}
	}
	fits := func(value any) bool {
		return slices.ContainsFunc(types, func(name string) bool { return hasType(value, name) })
	}
	if len(types) == 0 || fits(value) {
		return ""
	}
	wanted := strings.NewReplacer("string", "a string", "integer", "an integer", "number", "a number", "boolean", "true or false",
		"array", "an array", "object", "an object").Replace(strings.Join(types, " or "))
	if text, ok := value.(string); ok && json.Unmarshal([]byte(text), &value) == nil && fits(value) {
		wanted += ", without quotes"
	}
	return wanted
}

func hasType(value any, name string) bool {
	switch value := value.(type) {
	case string:
		return name == "string"
	case float64:
		return name == "number" || name == "integer" && value == math.Trunc(value)
	case bool:
		return name == "boolean"
	case []any:
		return name == "array"
	case map[string]any:
		return name == "object"
	}
	return name == "null"
}
