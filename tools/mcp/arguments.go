package mcp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"rein/tools/arguments"
)

// maxDepth bounds the nesting of arguments, since indenting them takes room by the square of the depth.
const maxDepth = 64

// checkedDrafts are the values of $schema that the validator knows.
var checkedDrafts = []string{"", "http://json-schema.org/draft-07/schema#", "https://json-schema.org/draft/2020-12/schema"}

// checker reads and checks a tool's arguments, which the SDK's client does not.
type checker struct {
	offered   *jsonschema.Schema   // what the model was shown, by which names and types are read
	validator *jsonschema.Resolved // the server's own schema; nil if that is beyond the validator, and left to the server
}

func newChecker(input schema, offered json.RawMessage) checker {
	c := checker{offered: &jsonschema.Schema{}}
	if json.Unmarshal(offered, c.offered) != nil {
		c.offered = &jsonschema.Schema{}
	}
	encoded := arguments.Encode(input)
	var parsed jsonschema.Schema
	if input != nil && !beyondValidator(encoded) && json.Unmarshal(encoded, &parsed) == nil && slices.Contains(checkedDrafts, parsed.Schema) {
		c.validator, _ = parsed.Resolve(nil)
	}
	return c
}

// beyondValidator reports whether a schema has a reference, which if circular the validator follows until
// the stack overflows, or OpenAPI's nullable, which it does not know.
func beyondValidator(schema []byte) bool {
	return slices.ContainsFunc([]string{`"$ref"`, `"$dynamicRef"`, `"nullable"`}, func(keyword string) bool {
		return bytes.Contains(schema, []byte(keyword))
	})
}

// read returns the arguments that a model's call stands for.
func (c checker) read(args string) (string, error) {
	if nestsDeeply(args) {
		return "", fmt.Errorf("the arguments nest more than %d levels deep", maxDepth)
	}
	args, err := arguments.Read(c.offered, args)
	if err != nil {
		return "", err
	}
	return args, c.validate(args)
}

// check is for arguments that the user has edited, which are sent as they are or not at all.
func (c checker) check(args string) error {
	if _, err := c.read(args); err != nil {
		return err
	}
	return c.validate(args)
}

func (c checker) validate(args string) error {
	if c.validator == nil {
		return nil
	}
	var values map[string]any // the validator takes only decoded JSON
	err := json.Unmarshal([]byte(args), &values)
	if err == nil {
		err = c.validator.Validate(values)
	}
	if err == nil {
		return nil
	}
	// The validator names each schema on the way down; the last is enough.
	text := err.Error()
	text = text[max(0, strings.LastIndex(text, "validating /")):]
	return arguments.Invalid(strings.NewReplacer("validating root: ", "", "validating /properties/", "", "/properties/", ".").Replace(text))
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
