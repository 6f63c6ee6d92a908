// Package tools holds the registry, the workspace and the built-in tools.
// A tool does nothing when it is called: it prepares an [Action] for the gate to judge.
//
// tool.go, action.go, registry.go and workspace.go are what every tool builds on; package arguments reads a call.
// Each built-in tool has a file of its own. The file tools share files.go, then draft.go, content.go, approved.go and
// seen.go for writing, search.go for searching, and listing.go and lines.go for their results.
package tools

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/google/jsonschema-go/jsonschema"

	"rein/internal/llm"
	"rein/tools/arguments"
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
	applyPatchTool = llm.PatchTool
	RunTool        = llm.RunTool
	PlanTool       = "plan"
	AskTool        = "ask"
	DelegateTool   = "delegate"
	SkillTool      = "skill"
)

// Tool is something that the model can call.
type Tool struct {
	llm.Tool
	// Concurrent calls run side by side with their concurrent neighbours in a reply.
	Concurrent bool
	Prepare    func(args string) (*Action, error)

	Hidden bool // it works, but the model is not told of it
	// Forward takes the place of Prepare in a tool that only names another. It returns the call that is meant.
	Forward func(args string) (name, meant string, err error)

	fromCommand func(patch.Sent) (*Action, error) // of apply_patch alone
	seen        *seenFiles                        // of the file tools
}

// Define makes a tool whose arguments are the fields of Args. A field is optional when
// its json tag has omitempty, and its jsonschema tag describes it or is [arguments.Unlisted].
// Calls are read as by [arguments.Read].
func Define[Args any](name, description string, prepare func(Args) (*Action, error)) Tool {
	schema, err := jsonschema.For[Args](nil)
	if err != nil {
		panic(fmt.Sprintf("tool %s: %v", name, err))
	}
	simplify(schema)
	offered := *schema
	offered.Properties = arguments.Listed(schema)
	return Tool{
		Tool: llm.Tool{Name: name, Description: description, Schema: arguments.Encode(&offered)},
		Prepare: func(given string) (*Action, error) {
			understood, err := arguments.ReadBuiltIn(name, schema, given)
			if err != nil {
				return nil, err
			}
			var args Args
			err = json.Unmarshal([]byte(understood), &args)
			if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok { // 1e30 is an integer too
				return nil, arguments.Invalid(fmt.Sprintf("%q is too large", wrong.Field))
			} else if err != nil {
				return nil, arguments.Invalid(err.Error())
			}
			action, err := prepare(args)
			if err != nil {
				return nil, err
			}
			action.Understood = understood
			return action, nil
		},
	}
}

// SideBySide returns the tool marked as concurrent.
func (t Tool) SideBySide() Tool {
	t.Concurrent = true
	return t
}

// simplify keeps to the part of JSON Schema that every service accepts.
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
