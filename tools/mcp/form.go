package mcp

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"rein/tools"
	"rein/tools/arguments"
)

const (
	accept  = "Accept"
	decline = "Decline"
	skip    = "Leave it empty"
)

var errDeclined = errors.New("the user declined")

// asker gets the user's answer, which is never empty.
type asker func(tools.Question) (string, error)

// fillIn asks for each field of a form, the required ones first. Its values are JSON, which is how the SDK takes them.
func fillIn(params *sdk.ElicitParams, ask asker) (map[string]any, error) {
	var form jsonschema.Schema
	encoded := arguments.Encode(params.RequestedSchema)
	if err := json.Unmarshal(encoded, &form); err != nil {
		return nil, err
	}
	if beyondValidator(encoded) { // the SDK would run the validator on the answer
		return nil, errors.New("a form must have only plain fields")
	}
	content := map[string]any{}
	if len(form.Properties) == 0 {
		answer, err := ask(tools.Question{Text: params.Message, Options: []string{accept, decline}})
		if err == nil && !strings.EqualFold(answer, accept) && !isYes(answer) {
			err = errDeclined
		}
		return content, err
	}
	for _, name := range slices.Concat(form.Required, slices.Sorted(maps.Keys(form.Properties))) {
		if property := form.Properties[name]; property != nil {
			delete(form.Properties, name)
			value, err := field{property, name, slices.Contains(form.Required, name)}.ask(params.Message, ask)
			if err != nil {
				return nil, err
			}
			if value != nil {
				content[name] = value
			}
		}
	}
	return content, nil
}

type field struct {
	*jsonschema.Schema
	name     string
	required bool
}

// A choice is a value, and how the user sees it.
type choice struct {
	label string
	value any
}

// ask returns the field's value, or nil for none. It asks again after an answer that does not fit.
func (f field) ask(message string, ask asker) (any, error) {
	choices, fault := f.choices(), ""
	text := message + "\n\n" + strings.TrimSuffix(cmp.Or(f.Title, f.name)+": "+f.Description, ": ")
	if f.Items != nil {
		text += "\nFor several, type them with commas between."
	}
	var options []string
	for _, c := range choices {
		options = append(options, c.label)
	}
	for {
		answer, err := ask(tools.Question{Text: fault + text, Options: options})
		if err != nil {
			return nil, err
		}
		value := f.read(strings.TrimSpace(answer), choices)
		if err = f.check(value); err == nil {
			return value, nil
		}
		fault = "That does not fit (" + strings.TrimPrefix(err.Error(), "validating root: ") + ").\n\n"
	}
}

// choices lists what the user can pick, the default first.
func (f field) choices() []choice {
	all := listedIn(f.Schema)
	if f.Items != nil {
		for _, item := range listedIn(f.Items) {
			all = append(all, choice{item.label, []any{item.value}})
		}
	}
	var usual any
	if json.Unmarshal(f.Default, &usual) == nil && usual != nil {
		first := choice{cmp.Or(fmt.Sprint(usual), skip), usual}
		if at := slices.IndexFunc(all, func(c choice) bool { return jsonschema.Equal(c.value, usual) }); at >= 0 {
			first = all[at]
			all = slices.Delete(all, at, at+1)
		}
		return append([]choice{first}, all...)
	}
	if !f.required {
		all = append(all, choice{label: skip})
	}
	return all
}

// listedIn returns the values that a schema lists, in any of the ways that the protocol has had.
func listedIn(schema *jsonschema.Schema) (all []choice) {
	if schema.Type == "boolean" {
		return []choice{{"Yes", true}, {"No", false}}
	}
	labels, _ := schema.Extra["enumNames"].([]any)
	if len(labels) != len(schema.Enum) {
		labels = schema.Enum
	}
	for i, value := range schema.Enum {
		all = append(all, choice{fmt.Sprint(labels[i]), value})
	}
	for _, option := range slices.Concat(schema.OneOf, schema.AnyOf) {
		if option != nil && option.Const != nil {
			all = append(all, choice{cmp.Or(option.Title, fmt.Sprint(*option.Const)), *option.Const})
		}
	}
	return all
}

// read returns the value that an answer stands for. Text that stands for none is left for check to refuse.
func (f field) read(answer string, choices []choice) any {
	at := slices.IndexFunc(choices, func(c choice) bool { return c.label == answer })
	if at < 0 && (f.Type != "string" || len(listedIn(f.Schema)) > 0) { // free text keeps its case
		at = slices.IndexFunc(choices, func(c choice) bool { return strings.EqualFold(c.label, answer) })
	}
	var parsed any
	switch {
	case at >= 0:
		return choices[at].value
	case f.Items != nil:
		items := []any{}
		for item := range strings.FieldsFuncSeq(answer, func(r rune) bool { return strings.ContainsRune(",，、", r) }) {
			items = append(items, field{Schema: f.Items}.read(strings.TrimSpace(item), listedIn(f.Items)))
		}
		return items
	case f.Type == "boolean" && (isYes(answer) || isNo(answer)):
		return isYes(answer)
	case f.Type != "string" && json.Unmarshal([]byte(answer), &parsed) == nil && parsed != nil:
		return parsed
	}
	return answer
}

func (f field) check(value any) error {
	if value == nil {
		return nil
	}
	validator, err := f.Resolve(nil)
	if err != nil {
		return err
	}
	return validator.Validate(value)
}

func isYes(answer string) bool {
	return slices.Contains([]string{"y", "yes", "true", "ok", "是", "好"}, strings.ToLower(answer))
}

func isNo(answer string) bool {
	return slices.Contains([]string{"n", "no", "false", "否", "不"}, strings.ToLower(answer))
}
