// Package arguments reads a tool call as the model meant it.
//
// read.go goes through the call beside its schema, and types.go converts values. names.go lists the names
// that other assistants' tools use, and forms.go has the ways in which those are translated.
package arguments

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"rein/internal/safetext"
	"rein/internal/secret"
	"rein/internal/words"
)

// maxFaults is how many wrong arguments an error names.
const maxFaults = 5

// Read returns a call's arguments under the names and types that schema gives them:
// {"filePath": "a", "limit": "2", "offset": null} becomes {"path":"a","limit":2}.
// Nothing that could change what the call does is dropped: it is honoured, or the call is refused.
func Read(schema *jsonschema.Schema, args string) (string, error) {
	return (&reader{}).read(schema, args)
}

// ReadBuiltIn is [Read] for one of rein's own tools, which know more other names and take no extra arguments.
func ReadBuiltIn(tool string, schema *jsonschema.Schema, args string) (string, error) {
	return (&reader{builtIn: tool}).read(schema, args)
}

// Unlisted describes an argument that is honoured but not offered: models send it unasked, and to list it costs tokens.
const Unlisted = "unlisted"

// Listed returns the properties that the model is told about.
func Listed(schema *jsonschema.Schema) map[string]*jsonschema.Schema {
	properties := maps.Clone(schema.Properties)
	maps.DeleteFunc(properties, func(_ string, property *jsonschema.Schema) bool {
		return property != nil && property.Description == Unlisted
	})
	return properties
}

// Invalid returns the error for a call whose arguments have these faults.
func Invalid(faults ...string) error {
	return errors.New("invalid arguments: " + safetext.Head(strings.Join(faults[:min(len(faults), maxFaults)], "; "), 1000))
}

// reader reads the arguments of one call.
type reader struct {
	builtIn string // the tool's name; empty for an MCP server's tool
	faults  []string
}

func (r *reader) read(schema *jsonschema.Schema, args string) (string, error) {
	var value jsonValue
	if err := json.Unmarshal([]byte(args), &value); err != nil {
		return "", Invalid(err.Error())
	}
	switch typeOf(value) {
	case nullType:
		value = jsonValue("{}")
	case objectType:
	default:
		return "", Invalid("they must be one JSON object")
	}
	if value = r.object(schema, "", value); len(r.faults) > 0 {
		return "", Invalid(r.faults...)
	}
	return string(value), nil
}

func (r *reader) fault(format string, values ...any) {
	r.faults = append(r.faults, fmt.Sprintf(format, values...))
}

// value reads a value by its schema, which may be nil. Faults call it name.
func (r *reader) value(schema *jsonschema.Schema, name string, given jsonValue) jsonValue {
	types := typesOf(schema)
	value, ok := asOneOf(types, given)
	if !ok {
		r.fault("%q must be %s", name, describe(types))
		return given
	}
	schema = choiceFor(schema, value)
	if len(schema.Enum) > 0 && !slices.ContainsFunc(schema.Enum, func(choice any) bool { return sameValue(Encode(choice), value) }) {
		r.fault("%q must be one of %s", name, Encode(schema.Enum))
	}
	switch typeOf(value) {
	case objectType:
		return r.object(schema, name+".", value)
	case arrayType:
		return r.array(schema, name, value)
	}
	return value
}

func (r *reader) array(schema *jsonschema.Schema, name string, given jsonValue) jsonValue {
	items, _ := decode[[]jsonValue](given)
	itemSchema, changed := schema.Items, false
	if len(schema.PrefixItems) > 0 { // Items is only for those after them
		itemSchema = nil
	}
	for i, item := range items {
		items[i] = r.value(itemSchema, fmt.Sprintf("%s[%d]", name, i), item)
		changed = changed || !bytes.Equal(items[i], item)
	}
	if !changed {
		return given
	}
	return Encode(items)
}

// object reads the arguments of a call, or an object within them, whose name and a dot are prefix.
func (r *reader) object(schema *jsonschema.Schema, prefix string, value jsonValue) jsonValue {
	o := &object{reader: r, schema: schema, prefix: prefix, index: map[string]int{}}
	given, firstFault := membersOf(value), len(r.faults)
	var unknown []member
	for _, m := range given {
		if name, ok := o.nameFor(m.name, given); ok {
			o.set(name, m)
		} else if typeOf(m.value) != nullType {
			unknown = append(unknown, m)
		}
	}
	if len(unknown) > 0 {
		unknown = o.translate(unknown)
	}
	r.faults = slices.Insert(r.faults, firstFault, slices.Concat(o.refuse(unknown), o.fillRequired())...)
	if slices.EqualFunc(given, o.members, func(a, b member) bool { return a.name == b.name && bytes.Equal(a.value, b.value) }) {
		return value
	}
	return objectOf(o.members)
}

// object collects the members of one JSON object under the names of its schema.
type object struct {
	*reader
	schema  *jsonschema.Schema
	prefix  string
	members []member
	givenAs []string       // the name under which each member came
	index   map[string]int // of members
}

// nameFor returns the name under which a member is kept, and false if the object has no place for it.
func (o *object) nameFor(name string, given []member) (string, bool) {
	if _, own := o.schema.Properties[name]; own {
		return name, true
	}
	own, found := ownName(o.schema, name)
	if !o.takesExtras() {
		return own, found
	}
	// An extra member may mean something to the server, so it is renamed only if the call would otherwise go wrong:
	// it stands for a required one, or it is dryRun for dry_run and the schema merely does not mention extras.
	needed := slices.Contains(o.schema.Required, own) || o.schema.AdditionalProperties == nil && plainName(own) == plainName(name)
	if found && needed && !slices.ContainsFunc(given, func(m member) bool { return m.name == own && typeOf(m.value) != nullType }) {
		return own, true
	}
	return name, true
}

func (o *object) takesExtras() bool {
	extras := o.schema.AdditionalProperties // false is decoded as {"not": {}}
	return o.builtIn == "" && (extras == nil || extras.Not == nil || len(o.schema.PatternProperties) > 0)
}

// set keeps m's value under name.
func (o *object) set(name string, m member) {
	schema, own := o.schema.Properties[name]
	if !own && len(o.schema.PatternProperties) == 0 {
		schema = o.schema.AdditionalProperties
	}
	if standsForAbsent(typesOf(schema), m.value) {
		return
	}
	value, err := reshape(o.builtIn, name, m.value)
	if err != nil {
		o.fault("%q %v", o.prefix+m.name, err)
	} else {
		value = o.value(schema, o.prefix+m.name, value)
	}
	switch i, repeated := o.index[name]; {
	case !repeated:
		o.index[name] = len(o.members)
		o.members, o.givenAs = append(o.members, member{name, value}), append(o.givenAs, m.name)
	case sameValue(o.members[i].value, value):
	case o.givenAs[i] == m.name:
		o.fault("%q is given twice, with different values", o.prefix+m.name)
	default:
		o.fault("%q and %q disagree; give only %q", o.prefix+o.givenAs[i], o.prefix+m.name, name)
	}
}

// get returns the value that is kept under name, or nil.
func (o *object) get(name string) jsonValue {
	if i, ok := o.index[name]; ok {
		return o.members[i].value
	}
	return nil
}

// translate honours those members whose meaning is well known, and returns the rest.
func (o *object) translate(unknown []member) []member {
	for _, t := range translationsFor(o.builtIn) {
		names := plainNames(t.names)
		unknown = slices.DeleteFunc(unknown, func(m member) bool { return slices.Contains(names, plainName(m.name)) && t.honour(o, m) })
	}
	return unknown
}

// refuse returns the fault of members that the object has no place for, if there are any.
func (o *object) refuse(unknown []member) []string {
	if len(unknown) == 0 {
		return nil
	}
	const shortValue = 30
	var refused []string
	for _, m := range unknown {
		text := fmt.Sprintf("%.60q", o.prefix+m.name)
		if len(m.value) <= shortValue { // the value may be what is wrong, as in "output_mode": "count"
			text += ": " + string(m.value)
		}
		refused = append(refused, text)
	}
	offered, names := Listed(o.schema), o.schema.PropertyOrder
	if names == nil {
		names = slices.Sorted(maps.Keys(offered))
	}
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return offered[name] == nil })
	return []string{fmt.Sprintf("this tool does not take %s. Its arguments are [%s]", words.Some(refused, maxFaults), strings.Join(names, ", "))}
}

// fillRequired gives required members their defaults, and returns a fault for each that is still missing.
func (o *object) fillRequired() (faults []string) {
	for _, name := range o.schema.Required {
		if o.get(name) != nil {
			continue
		}
		if schema := o.schema.Properties[name]; schema != nil && schema.Default != nil && !bytes.Contains(schema.Default, []byte(secret.Masked)) {
			o.set(name, member{name, schema.Default})
		}
		if o.get(name) == nil {
			faults = append(faults, fmt.Sprintf("%q is missing", o.prefix+name))
		}
	}
	return faults
}
