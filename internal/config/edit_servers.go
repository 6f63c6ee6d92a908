package config

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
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
	var parser unstable.Parser
	parser.Reset(document)
	var table []string
	f, copied := flattener{}, 0
	for parser.NextExpression() {
		node := parser.Expression()
		first := node.Key()
		first.Next()
		start := int(first.Node().Raw.Offset)
		path, end := f.key(table, node).path, int(node.Raw.Offset+node.Raw.Length)
		if node.Kind == unstable.Table {
			table = f.key(nil, node).path
			path, end = table, start
		}
		if len(path) < 2 || fold(path[0]) != "mcp" || path[1] != name {
			continue
		}
		kept = append(kept, document[copied:bytes.LastIndexByte(document[:start], '\n')+1]...)
		if node.Kind == unstable.Table && (bytes.HasSuffix(kept, []byte("\n\n")) || bytes.HasSuffix(kept, []byte("\n\r\n"))) {
			kept = bytes.TrimSuffix(kept[:len(kept)-1], []byte("\r")) // the empty line before a table goes with it
		}
		_, rest, _ := bytes.Cut(document[end:], []byte("\n"))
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
