package argv

import (
	"path"
	"slices"
	"strings"
)

// MaxPath is the longest text that can be a path.
const MaxPath = 4096

// In reports whether name is in a list of names with spaces between them.
func In(name, list string) bool {
	for each := range strings.FieldsSeq(list) {
		if each == name {
			return true
		}
	}
	return false
}

// ContainsAny reports whether text holds any of the parts.
func ContainsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// Wildcard matches a pattern in which * also stands for slashes.
func Wildcard(pattern, text string) bool {
	ok, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x01"), strings.ReplaceAll(text, "/", "\x01"))
	return ok
}

// ProgramName is what a program is called, wherever it lies and however it is spelt.
func ProgramName(text string) string {
	base := text[strings.LastIndexAny(text, `/\`)+1:]
	return strings.TrimSuffix(strings.ToLower(base), ".exe")
}

// Brief makes a text fit in a verdict's reason.
func Brief(text string) string {
	const most = 60
	text = strings.ReplaceAll(text[:min(len(text), 8*most)], Unknown, "…")
	text = strings.Join(strings.Fields(text), " ")
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most/2]) + "…" + string(runes[len(runes)-most/2:])
	}
	return text
}
