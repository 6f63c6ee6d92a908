// Package tools holds the registry, the workspace and the built-in tools.
// A tool does nothing when it is called: it prepares an [Action] for the gate to judge.
package tools

import (
	"encoding/json"
	"fmt"
	"maps"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"rein/internal/llm"
)

// MaxResult is the most bytes that one result may hold.
const MaxResult = 30_000

// Tool is something that the model can call.
type Tool struct {
	llm.Tool
	// Concurrent calls run side by side with their concurrent neighbours in a reply.
	Concurrent bool
	Prepare    func(args string) (*Action, error)
}

// Define makes a tool whose arguments are the fields of Args. A field is optional when
// its json tag has omitempty, and its jsonschema tag describes it.
func Define[Args any](name, description string, prepare func(Args) (*Action, error)) Tool {
	schema, err := jsonschema.For[Args](nil)
	if err != nil {
		panic(fmt.Sprintf("tool %s: %v", name, err))
	}
	simplify(schema)
	encoded, err := json.Marshal(schema)
	if err != nil {
		panic(fmt.Sprintf("tool %s: %v", name, err))
	}
	check := Checker(schema)
	return Tool{
		Tool: llm.Tool{Name: name, Description: description, Schema: encoded},
		Prepare: func(raw string) (*Action, error) {
			var args Args
			if err := check(raw); err != nil {
				return nil, err
			}
			if err := json.Unmarshal([]byte(raw), &args); err != nil {
				return nil, fmt.Errorf("invalid arguments: %w", err)
			}
			return prepare(args)
		},
	}
}

// SideBySide returns the tool marked as concurrent.
func (t Tool) SideBySide() Tool {
	t.Concurrent = true
	return t
}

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
		if err = json.Unmarshal([]byte(args), &values); err == nil {
			maps.DeleteFunc(values, func(_ string, value any) bool { return value == nil })
			err = resolved.Validate(values)
		}
		if err != nil {
			return fmt.Errorf("invalid arguments: %w", err)
		}
		return nil
	}
}

// simplify keeps to the part of JSON Schema that every service accepts, and lets a stray argument pass.
func simplify(schema *jsonschema.Schema) {
	if schema == nil {
		return
	}
	schema.AdditionalProperties = nil
	if len(schema.Types) > 0 { // ["null", T]
		schema.Type, schema.Types = schema.Types[len(schema.Types)-1], nil
	}
	simplify(schema.Items)
	for _, property := range schema.Properties {
		simplify(property)
	}
}
