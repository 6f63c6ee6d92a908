package config

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// SaveServer adds an MCP server at the end of the user's file. Every other byte stays.
func (s *Settings) SaveServer(name string, server MCPServer) error {
	return s.editUserFile(func(text []byte, l layer) ([]byte, error) {
		if names, _ := l.tables("mcp"); slices.Contains(names, name) {
			return nil, fmt.Errorf("%s has an MCP server named %q already; remove it first, or choose another name", s.UserFile(), name)
		}
		table := bytes.NewBufferString("[" + entry{path: []string{"mcp", name}}.name() + "]\n")
		if err := toml.NewEncoder(table).SetTablesInline(true).Encode(server); err != nil {
			return nil, err
		}
		gap := ""
		if document := string(text); document != "" {
			gap = "\n"
			if !strings.HasSuffix(document, "\n") {
				gap = "\n\n"
			}
		}
		text = append(text, withNewlinesOf(string(text), gap+table.String())...)
		_, err := parseSettings(s.UserFile(), text)
		return text, err
	})
}

// RemoveServer takes the lines that set an MCP server out of the user's file. Comments on lines of their own stay.
func (s *Settings) RemoveServer(name string) error {
	return s.editUserFile(func(text []byte, l layer) ([]byte, error) {
		names, _ := l.tables("mcp")
		if _, elsewhere := s.MCP[name]; elsewhere && !slices.Contains(names, name) {
			return nil, fmt.Errorf("MCP server %q is set in the workspace's %s; remove it there", name, s.ServerFile(name))
		} else if !slices.Contains(names, name) {
			return nil, NoSuchServer(name, names)
		}
		text = withoutServer(text, name)
		l, err := parseSettings(s.UserFile(), text)
		if _, tables := l.tables("mcp"); tables[name] != nil {
			return nil, fmt.Errorf("%s: MCP server %q shares a line with other settings; remove it by hand", tables[name][0].where, name)
		}
		return text, err
	})
}

// withoutServer takes a document that has been parsed before.
func withoutServer(document []byte, name string) (kept []byte) {
	l, _ := parseTOML("", document)
	copied := 0
	for _, e := range l.entries {
		if e.span == (span{}) || len(e.path) < 2 || fold(e.path[0]) != "mcp" || e.path[1] != name {
			continue
		}
		kept = append(kept, document[copied:bytes.LastIndexByte(document[:e.start], '\n')+1]...)
		if e.table && (bytes.HasSuffix(kept, []byte("\n\n")) || bytes.HasSuffix(kept, []byte("\n\r\n"))) {
			kept = bytes.TrimSuffix(kept[:len(kept)-1], []byte("\r")) // the empty line before a table goes with it
		}
		_, rest, _ := bytes.Cut(document[e.end:], []byte("\n"))
		copied = len(document) - len(rest)
	}
	return append(kept, document[copied:]...)
}

// ServerFile names the file whose server of this name is in force.
func (s *Settings) ServerFile(name string) string {
	for _, l := range s.layers {
		if names, _ := l.tables("mcp"); slices.Contains(names, name) {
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
