package mcp

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"rein/tools/arguments"
)

// Copies of definitions that use each other can grow exponentially, and all of them go into every request.
const (
	maxReferenceDepth = 8
	maxGrowth         = 32 << 10 // bytes
)

// withoutReferences returns the schema with a copy of its target in place of each $ref, because Gemini refuses references.
// It copies as deep as fits. Below that, and where a definition refers to itself, only the target's type is given.
func withoutReferences(root schema) schema {
	room := len(arguments.Encode(root)) + maxGrowth
	for depth := maxReferenceDepth; ; depth-- {
		copier := inliner{root: root, depth: depth, room: room}
		if result := copier.inline(root, []string{"#"}); copier.room >= 0 {
			return result
		}
	}
}

type inliner struct {
	root  schema
	depth int // how many references may lie within each other
	room  int // bytes that may still be copied
}

// inline returns a copy of s, which was reached through the references in trail.
func (in *inliner) inline(s schema, trail []string) schema {
	result := mapSubschemas(s, func(sub schema) schema { return in.inline(sub, trail) })
	for _, keyword := range []string{"$ref", "$dynamicRef", "$recursiveRef", "$defs", "definitions", "$id", "$anchor", "$schema"} {
		delete(result, keyword)
	}
	reference, refers := s["$ref"].(string)
	if !refers || in.room < 0 {
		return result
	}
	target, copied := lookUp(in.root, reference), schema{}
	if len(trail) <= in.depth && !slices.Contains(trail, reference) {
		in.room -= len(arguments.Encode(target))
		copied = in.inline(target, append(slices.Clip(trail), reference))
	} else if target["type"] != nil {
		copied["type"] = target["type"]
	}
	if propertiesOf(result) != nil { // they add to the target's
		return schema{"allOf": []any{result, copied}}
	}
	maps.Copy(copied, result)
	return copied
}

// lookUp follows a JSON pointer such as #/$defs/Item. It returns nil for any other kind of reference.
func lookUp(root schema, reference string) schema {
	pointer, _ := url.PathUnescape(reference)
	parts := strings.Split(pointer, "/")
	if parts[0] != "#" {
		return nil
	}
	var place any = root
	for _, part := range parts[1:] {
		list, _ := place.([]any)
		object, _ := place.(schema)
		if i, err := strconv.Atoi(part); err == nil && 0 <= i && i < len(list) {
			place = list[i]
		} else {
			place = object[strings.ReplaceAll(strings.ReplaceAll(part, "~1", "/"), "~0", "~")]
		}
	}
	target, _ := place.(schema)
	return target
}
