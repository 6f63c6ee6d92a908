package mcp

import "slices"

// masked returns a copy of a schema, or of a value in one, without secrets. It works on the decoded strings,
// because JSON's escapes would hide a secret from mask. An argument with a secret in its name is left out:
// services would refuse the masked name.
func masked(value any, mask func(string) string) any {
	isSecret := func(name any) bool {
		text, _ := name.(string)
		return mask(text) != text
	}
	switch value := value.(type) {
	case string:
		return mask(value)
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = masked(item, mask)
		}
		return list
	case schema:
		object := schema{}
		for key, item := range value {
			if names, isList := item.([]any); isList && key == "required" {
				item = slices.DeleteFunc(slices.Clone(names), isSecret)
			}
			if !isSecret(key) {
				object[key] = masked(item, mask)
			}
		}
		return object
	}
	return value
}
