package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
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

// jsonServer is a server as a .mcp.json has it. Other programs share the file, so their fields are no error.
type jsonServer struct {
	Command, URL, Cwd string
	Args              []scalar
	Env, Headers      map[string]scalar
	Disabled          bool
	OAuth             jsonOAuth
}

type jsonOAuth struct{ ClientID, ClientSecret, CallbackPort scalar }

// UnmarshalJSON passes over the other forms that programs give this field, such as true.
func (o *jsonOAuth) UnmarshalJSON(data []byte) error {
	type plain jsonOAuth
	if data[0] != '{' {
		return nil
	}
	return json.Unmarshal(data, (*plain)(o))
}

// laterFields are those that rein once passed over. A file that was trusted without them stays so, and they wait for trust.
var laterFields = []string{"cwd", "client_id", "client_secret", "callback_port"}

func (l layer) withoutLaterFields() layer {
	l.entries = slices.DeleteFunc(slices.Clone(l.entries), func(e entry) bool { return slices.Contains(laterFields, e.path[2]) })
	return l
}

// serversIn finds the servers under mcpServers, under servers as VS Code has them, or else at the top.
func serversIn(text []byte) (servers map[string]jsonServer, err error) {
	var top map[string]json.RawMessage
	if err := json.Unmarshal(text, &top); err != nil {
		return nil, err
	}
	names := slices.Sorted(maps.Keys(top))
	for _, wrapper := range []string{"mcpservers", "servers"} {
		if at := slices.IndexFunc(names, func(name string) bool { return fold(name) == wrapper }); at >= 0 {
			err = json.Unmarshal(top[names[at]], &servers)
			return servers, err
		}
	}
	servers = map[string]jsonServer{}
	for name, value := range top {
		var server jsonServer
		if value[0] != '{' { // such as $schema
			continue
		}
		if err := json.Unmarshal(value, &server); err != nil {
			return nil, err
		}
		servers[name] = server
	}
	return servers, nil
}

// parseMCP reads a .mcp.json.
func parseMCP(file string, text []byte) (layer, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		return layer{}, nil
	}
	if !utf8.Valid(text) {
		return layer{}, fmt.Errorf("%s is not Unicode text; save it as UTF-8", file)
	}
	servers, err := serversIn(text)
	if err != nil {
		if fault, ok := errors.AsType[*json.SyntaxError](err); ok {
			at := lineCounter{file: file, text: text}
			return layer{}, fmt.Errorf("%s: %w; JSON allows no comments, single quotes or final commas", at.at(int(fault.Offset)-1), err)
		}
		const example = `{"mcpServers": {"NAME": {"command": "npx", "args": ["-y", "server"]}}}`
		return layer{}, fmt.Errorf("%s: a value has the wrong type; the form is %s", file, example)
	}
	var entries []entry
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		server := servers[name]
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
		for i, text := range []scalar{scalar(server.Cwd), server.OAuth.ClientID, server.OAuth.ClientSecret, server.OAuth.CallbackPort} {
			if text != "" {
				add([]scalar{text}, laterFields[i])
			}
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
