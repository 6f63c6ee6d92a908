package config

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// SaveServer adds an MCP server at the end of the user's file. Every other byte stays.
func (s *Settings) SaveServer(name string, server MCPServer) error {
	return s.editUserFile(func(text []byte, l layer) ([]byte, error) {
		if len(l.table("mcp", name)) > 0 {
			return nil, fmt.Errorf("%s has an MCP server named %q already; remove it first, or choose another name", s.UserFile(), name)
		}
		var settings strings.Builder
		if err := toml.NewEncoder(&settings).SetTablesInline(true).Encode(server); err != nil {
			return nil, err
		}
		text = []byte(withTable(string(text), "mcp", name, settings.String()))
		_, err := parseSettings(s.UserFile(), text)
		return text, err
	})
}

// RemoveServer takes the lines that set an MCP server out of the user's file. Comments on lines of their own stay.
func (s *Settings) RemoveServer(name string) error {
	return s.editUserFile(func(text []byte, l layer) ([]byte, error) {
		names := tableNames("mcp", l)
		if _, elsewhere := s.MCP[name]; elsewhere && !slices.Contains(names, name) {
			return nil, fmt.Errorf("MCP server %q is set in the workspace's %s; remove it there", name, s.ServerFile(name))
		} else if !slices.Contains(names, name) {
			return nil, NoSuchServer(name, names)
		}
		text = withoutServer(text, name)
		l, err := parseSettings(s.UserFile(), text)
		if left := l.table("mcp", name); len(left) > 0 {
			return nil, fmt.Errorf("%s: MCP server %q shares a line with other settings; remove it by hand", left[0].where, name)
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
