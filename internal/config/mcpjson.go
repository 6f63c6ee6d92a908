package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// scalar is a JSON string, or a number or boolean read as one.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if strings.ContainsRune(`"[{n`, rune(data[0])) {
		return json.Unmarshal(data, (*string)(s))
	}
	*s = scalar(data)
	return nil
}

// parseMCP reads a .mcp.json. Other programs share the file, so their fields are no error.
func parseMCP(file string, text []byte) (layer, error) {
	var doc struct {
		MCPServers map[string]struct {
			Command, URL string
			Args         []scalar
			Env, Headers map[string]scalar
			Disabled     bool
		} `json:"mcpServers"`
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return layer{}, nil
	}
	if err := json.Unmarshal(text, &doc); err != nil {
		if fault, ok := errors.AsType[*json.SyntaxError](err); ok {
			at := lineCounter{file: file, text: text}
			return layer{}, fmt.Errorf("%s: %w; JSON allows no comments, single quotes or final commas", at.at(int(fault.Offset)-1), err)
		}
		const example = `{"mcpServers": {"NAME": {"command": "npx", "args": ["-y", "server"]}}}`
		return layer{}, fmt.Errorf("%s: a value has the wrong type; the form is %s", file, example)
	}
	var entries []entry
	for _, name := range slices.Sorted(maps.Keys(doc.MCPServers)) {
		server := doc.MCPServers[name]
		if server.Disabled {
			continue
		}
		add := func(texts []scalar, path ...string) {
			e := entry{path: append([]string{"mcp", name}, path...), where: file, list: path[0] == "args"}
			for _, text := range texts {
				e.values = append(e.values, value{text: string(text), where: file})
			}
			entries = append(entries, e)
		}
		if server.Command != "" || server.URL == "" {
			add([]scalar{scalar(server.Command)}, "command")
		}
		if server.URL != "" {
			add([]scalar{scalar(server.URL)}, "url")
		}
		if len(server.Args) > 0 {
			add(server.Args, "args")
		}
		for _, key := range slices.Sorted(maps.Keys(server.Env)) {
			add([]scalar{server.Env[key]}, "env", key)
		}
		for _, key := range slices.Sorted(maps.Keys(server.Headers)) {
			add([]scalar{server.Headers[key]}, "headers", key)
		}
	}
	return validate(entries)
}
