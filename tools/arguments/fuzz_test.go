package arguments_test

import (
	"encoding/json"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"rein/internal/testkit"
	"rein/tools/arguments"
)

// everyKind has an argument of each type, under names that the built-in tools translate into.
const everyKind = `{"type": "object", "additionalProperties": false, "properties": {
	"path": {"type": "string"}, "command": {"type": "string"}, "input": {"type": "string"},
	"offset": {"type": "integer"}, "limit": {"type": "integer"}, "timeout": {"type": "number"}, "ignore_case": {"type": "boolean"},
	"mode": {"type": "string", "enum": ["a", "1"]}, "either": {"anyOf": [{"type": "integer"}, {"type": "array"}]},
	"steps": {"type": "array", "items": {"type": "object", "required": ["text"], "additionalProperties": false,
		"properties": {"text": {"type": "string"}, "done": {"type": "boolean"}}}}}}`

// FuzzRead checks that a call is refused, or else read as arguments that fit the schema and that a second reading leaves alone.
func FuzzRead(f *testing.F) {
	var schema jsonschema.Schema
	testkit.Must(f, json.Unmarshal([]byte(everyKind), &schema))
	resolved, err := schema.Resolve(nil)
	testkit.Must(f, err)
	tools := []string{"", "read_file", "grep", "run_cmd", "apply_patch", "plan"}
	f.Add(`{"filePath": "a", "limit": "2.0", "offset": null, "mode": 1, "either": "[1]"}`, uint8(0))
	f.Add(`{"view_range": [2, 5], "should_read_entire_file": "False"}`, uint8(1))
	f.Add(`{"-i": "true", "case_sensitive": false}`, uint8(2))
	f.Add(`{"cmd": ["ls", "a b"], "timeout": "2m", "timeout_ms": 120000}`, uint8(3))
	f.Add(`{"cmd": ["apply_patch", "*** Begin Patch"]}`, uint8(4))
	f.Add(`{"todos": [{"step": 1, "content": "a", "status": "done"}]}`, uint8(5))
	f.Fuzz(func(t *testing.T, args string, pick uint8) {
		tool := tools[int(pick)%len(tools)]
		read, err := arguments.ReadBuiltIn(tool, &schema, args)
		if err != nil {
			testkit.Fails(t, err, "invalid arguments: ")
			return
		}
		again, err := arguments.ReadBuiltIn(tool, &schema, read)
		testkit.Must(t, err)
		testkit.Equal(t, again, read)
		var object map[string]any
		if json.Unmarshal([]byte(read), &object) == nil { // a number may be too large for Go, and still be right for a server
			testkit.Must(t, resolved.Validate(object))
		}
	})
}
