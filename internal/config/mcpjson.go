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
		if !servers[name].Disabled {
			entries = append(entries, servers[name].entries(file, name)...)
		}
	}
	return validate(entries)
}

// entries gives a server the form that it would have under [mcp.NAME] in a config.toml.
func (server jsonServer) entries(file, name string) (entries []entry) {
	add := func(texts []scalar, path ...string) {
		e := entry{path: append([]string{"mcp", name}, path...), where: file, list: path[0] == "args"}
		for _, text := range texts {
			e.values = append(e.values, value{text: string(text), where: file})
		}
		entries = append(entries, e)
	}
	addIfSet := func(text scalar, setting string) {
		if text != "" {
			add([]scalar{text}, setting)
		}
	}
	addTable := func(table map[string]scalar, setting string) {
		for _, key := range slices.Sorted(maps.Keys(table)) {
			add([]scalar{table[key]}, setting, key)
		}
	}
	if server.Command != "" || server.URL == "" { // a server with neither must have an entry, to be reported
		add([]scalar{scalar(server.Command)}, "command")
	}
	addIfSet(scalar(server.URL), "url")
	addIfSet(scalar(server.Cwd), "cwd")
	addIfSet(server.OAuth.ClientID, "client_id")
	addIfSet(server.OAuth.ClientSecret, "client_secret")
	addIfSet(server.OAuth.CallbackPort, "callback_port")
	if len(server.Args) > 0 {
		add(server.Args, "args")
	}
	addTable(server.Env, "env")
	addTable(server.Headers, "headers")
	return entries
}
