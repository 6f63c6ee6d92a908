// Package tools holds the registry, the workspace and the built-in tools.
// A tool does nothing when it is called: it prepares an [Action] for the gate to judge.
//
// tool.go, action.go, registry.go and workspace.go are what every tool builds on, and check.go checks arguments.
// Each built-in tool has a file of its own. The file tools share files.go, then draft.go, content.go, approved.go and
// seen.go for writing, search.go for searching, and listing.go and lines.go for their results.
package tools

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"

	"rein/internal/llm"
	"rein/tools/patch"
)

// MaxResult is the most bytes that one result may hold.
const MaxResult = 30_000

// The names of the tools that are called or drawn in their own way outside their own file.
const (
	listDirTool    = "list_dir"
	readFileTool   = "read_file"
	writeFileTool  = "write_file"
	editFileTool   = "edit_file"
	applyPatchTool = "apply_patch"
	RunTool        = "run_cmd"
	PlanTool       = "plan"
	DelegateTool   = "delegate"
	SkillTool      = "skill"
)

// Tool is something that the model can call.
type Tool struct {
	llm.Tool
	// Concurrent calls run side by side with their concurrent neighbours in a reply.
	Concurrent bool
	Prepare    func(args string) (*Action, error)

	unlisted    bool                              // it works, but the model is not told of it
	fromCommand func(patch.Sent) (*Action, error) // of apply_patch alone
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
			err := json.Unmarshal([]byte(raw), &args)
			if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Type.Kind() == reflect.Int { // 2.0 and 1e30 pass the check
				return nil, invalidArguments(fmt.Sprintf("%q must be a small integer in plain digits", wrong.Field))
			} else if err != nil {
				return nil, invalidArguments(err.Error())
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
