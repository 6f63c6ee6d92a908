package config

import (
	"fmt"

	"rein/internal/secret"
)

// AddServer adds an MCP server that no file names, such as an editor's, and takes its tokens for secrets.
// A server of the settings keeps its name, since the user's rules mean that one.
func (s *Settings) AddServer(name string, server MCPServer) {
	learn := func(label string, texts ...string) {
		setting := entry{path: []string{label}}
		for _, text := range texts {
			setting.values = append(setting.values, value{text: text})
		}
		s.secrets = secret.Keys(append(s.secrets, withoutPaths(tokensIn(setting, func(v value) string { return v.text }))...)...)
	}
	learn("args", server.Args...)
	learn("url", server.URL)
	for _, named := range []map[string]string{server.Env, server.Headers} {
		for label, text := range named {
			learn(label, text)
		}
	}
	if _, taken := s.MCP[name]; taken {
		s.Notices = append(s.Notices, fmt.Sprintf("The editor's MCP server %q was left out, because another has that name.", name))
		return
	}
	s.MCP[name] = server
}
