package arguments

import (
	"bytes"
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// jsonValue is valid JSON with no space around it. It stays text, so that 9007199254740993 and the order of members survive.
type jsonValue = json.RawMessage

// The types of JSON Schema.
const (
	stringType  = "string"
	integerType = "integer"
	numberType  = "number"
	booleanType = "boolean"
	arrayType   = "array"
	objectType  = "object"
	nullType    = "null"
)

func typeOf(value jsonValue) string {
	switch value[0] {
	case '"':
		return stringType
	case 't', 'f':
		return booleanType
	case '[':
		return arrayType
	case '{':
		return objectType
	case 'n':
		return nullType
	}
	return numberType
}

// typesOf returns the types that a schema allows, or nil if it allows all.
func typesOf(schema *jsonschema.Schema) (types []string) {
	switch {
	case schema == nil:
		return nil
	case schema.Type != "":
		types = []string{schema.Type}
	case len(schema.Types) > 0:
		types = slices.Clone(schema.Types)
	default:
		for _, choice := range slices.Concat(schema.AnyOf, schema.OneOf) {
			more := typesOf(choice)
			if more == nil {
				return nil
			}
			types = append(types, more...)
		}
	}
	if types != nil && schema.Extra["nullable"] == true {
		types = append(types, nullType)
	}
	return slices.Compact(types)
}

// choiceFor returns the one choice of an anyOf or oneOf that has value's type, or else the schema itself. It is never nil.
func choiceFor(schema *jsonschema.Schema, value jsonValue) *jsonschema.Schema {
	schema = cmp.Or(schema, &jsonschema.Schema{})
	choices := slices.DeleteFunc(slices.Concat(schema.AnyOf, schema.OneOf), func(choice *jsonschema.Schema) bool {
		_, fits := asOneOf(typesOf(choice), value)
		return !fits
	})
	if len(choices) == 1 {
		return choiceFor(choices[0], value)
	}
	return schema
}

func describe(types []string) string {
	return strings.NewReplacer(stringType, "a string", integerType, "an integer", numberType, "a number", booleanType, "true or false",
		arrayType, "an array", objectType, "an object").Replace(strings.Join(types, " or "))
}

// standsForAbsent reports whether a value is how models leave an argument out: null, or "" or "None" for what is no text.
func standsForAbsent(types []string, value jsonValue) bool {
	if typeOf(value) == nullType {
		return types != nil && !slices.Contains(types, nullType)
	}
	return types != nil && !slices.Contains(types, stringType) && slices.Contains([]string{`""`, `"null"`, `"None"`}, string(value))
}

// asOneOf returns value as it is if it has one of the types, or else as the first that it can be read as.
func asOneOf(types []string, value jsonValue) (jsonValue, bool) {
	if types == nil || slices.Contains(types, typeOf(value)) {
		return value, true
	}
	if typeOf(value) == numberType && slices.Contains(types, integerType) { // 2 is no string where it may be an integer
		types = append([]string{integerType}, types...)
	}
	for _, wanted := range types {
		if converted, ok := as(wanted, value); ok {
			return converted, true
		}
	}
	return nil, false
}

// as reads a value as the wanted type, where that takes no guess: "2" and 2.0 are the integer 2, but 2.5 is none.
func as(wanted string, value jsonValue) (jsonValue, bool) {
	has := typeOf(value)
	if has == wanted {
		return value, true
	}
	if wanted == stringType {
		return Encode(string(value)), has == numberType || has == booleanType
	}
	text, quoted := decode[string](value)
	if !quoted {
		text = string(value)
	}
	value = jsonValue(strings.TrimSpace(text))
	switch {
	case wanted == booleanType:
		flag, err := strconv.ParseBool(strings.ToLower(string(value)))
		return Encode(flag), err == nil
	case !json.Valid(value):
		return nil, false
	case wanted == integerType && typeOf(value) == numberType:
		return asInteger(value)
	}
	return value, typeOf(value) == wanted
}

func asInteger(number jsonValue) (jsonValue, bool) {
	if !bytes.ContainsAny(number, ".eE") {
		return number, true
	}
	float, err := strconv.ParseFloat(string(number), 64)
	return Encode(float), err == nil && float == math.Trunc(float)
}

// decodeAs reads a value as the wanted type, and then into a T.
func decodeAs[T any](wanted string, value jsonValue) (result T, ok bool) {
	if value == nil {
		return result, false
	}
	if value, ok = as(wanted, value); !ok {
		return result, false
	}
	return decode[T](value)
}

func decode[T any](value jsonValue) (result T, ok bool) {
	err := json.Unmarshal(value, &result)
	return result, err == nil
}

// Encode returns the JSON of a value that is known to have one. It leaves <, > and & as they are.
func Encode[T any](value T) json.RawMessage {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(text.Bytes())
}

func sameValue(a, b jsonValue) bool {
	exact := func(value jsonValue) (decoded any) {
		decoder := json.NewDecoder(bytes.NewReader(value))
		decoder.UseNumber()
		_ = decoder.Decode(&decoded)
		return decoded
	}
	return typeOf(a) == typeOf(b) && jsonschema.Equal(exact(a), exact(b))
}

// member is a name and its value in a JSON object.
type member struct {
	name  string
	value jsonValue
}

// membersOf returns an object's members in their order, those with one name too.
func membersOf(object jsonValue) (members []member) {
	decoder := json.NewDecoder(bytes.NewReader(object))
	for _, _ = decoder.Token(); decoder.More(); { // the JSON is valid, so nothing here fails
		var m member
		name, _ := decoder.Token()
		m.name, _ = name.(string)
		_ = decoder.Decode(&m.value)
		members = append(members, m)
	}
	return members
}

func objectOf(members []member) jsonValue {
	parts := make([][]byte, len(members))
	for i, m := range members {
		parts[i] = slices.Concat(Encode(m.name), []byte(":"), m.value)
	}
	return slices.Concat([]byte("{"), bytes.Join(parts, []byte(",")), []byte("}"))
}
