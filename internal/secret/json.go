package secret

import "slices"

// MaskJSON returns a copy of decoded JSON with mask applied to each string. Masking the encoded text would not do,
// since an escape could hide a secret, and a mask could break the syntax.
// A member with a secret in its name is left out, also from a schema's "required": services would refuse the masked name.
func MaskJSON(value any, mask func(string) string) any {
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
			list[i] = MaskJSON(item, mask)
		}
		return list
	case map[string]any:
		object := map[string]any{}
		for name, item := range value {
			if names, isList := item.([]any); isList && name == "required" {
				item = slices.DeleteFunc(slices.Clone(names), isSecret)
			}
			if !isSecret(name) {
				object[name] = MaskJSON(item, mask)
			}
		}
		return object
	}
	return value
}
