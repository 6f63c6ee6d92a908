package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"rein/internal/secret"
)

func (s *Settings) resolveServers() error {
	s.MCP = map[string]MCPServer{}
	for _, t := range tablesIn("mcp", s.layers...) {
		var server MCPServer
		switch err := s.apply(target{server: &server}, t.entries...); {
		case err != nil:
			s.Notices = append(s.Notices, fmt.Sprintf("MCP server %q was left out: %v", t.name, err))
		case (server.Command == "") == (server.URL == ""):
			err = fmt.Errorf("%s: MCP server %q needs either command or url", t.where(), t.name)
			if t.file != mcpFile { // there it may be meant for another program
				return err
			}
			s.Notices = append(s.Notices, err.Error())
		default:
			s.MCP[t.name] = server
		}
	}
	return nil
}

// AddServer adds an MCP server that no file names, such as an editor's, and takes its tokens for secrets.
// A server of the settings keeps its name, since the user's rules mean that one.
func (s *Settings) AddServer(name string, server MCPServer) {
	tokens := slices.Concat(tokensIn("args", server.Args...), tokensIn("url", server.URL))
	for _, named := range []map[string]string{server.Env, server.Headers} {
		for label, text := range named {
			tokens = append(tokens, tokensIn(label, text)...)
		}
	}
	s.secrets = secret.Keys(append(s.secrets, withoutPaths(tokens)...)...)
	if _, taken := s.MCP[name]; taken {
		s.Notices = append(s.Notices, fmt.Sprintf("The editor's MCP server %q was left out, because another has that name.", name))
		return
	}
	s.MCP[name] = server
}

// ServerFile names the file whose server of this name is in force.
func (s *Settings) ServerFile(name string) string {
	for _, l := range s.layers {
		if len(l.table("mcp", name)) > 0 {
			return l.file
		}
	}
	return ""
}

// Server returns an MCP server that is in force.
func (s *Settings) Server(name string) (MCPServer, error) {
	server, ok := s.MCP[name]
	if !ok {
		return server, NoSuchServer(name, slices.Sorted(maps.Keys(s.MCP)))
	}
	return server, nil
}

// NoSuchServer is the error for a name that is none of the known ones.
func NoSuchServer(name string, known []string) error {
	if len(known) == 0 {
		known = []string{"none"}
	}
	return fmt.Errorf("no MCP server is named %q; there are: %s", name, strings.Join(known, ", "))
}
