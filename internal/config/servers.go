package config

import (
	"cmp"
	"fmt"
	"os"
)

// withHome reads ~ and ~/PATH as a shell would.
func withHome(text string) string {
	home, err := os.UserHomeDir()
	if err == nil && (text == "~" || len(text) > 1 && text[0] == '~' && os.IsPathSeparator(text[1])) {
		return home + text[1:]
	}
	return text
}

// resolveServers takes each server whole from its strongest file, so that one file's header never goes to another's URL.
func (s *Settings) resolveServers() error {
	s.MCP = map[string]MCPServer{}
	seen := map[string]bool{}
	for _, l := range s.layers {
		names, tables := l.tables("mcp")
		for _, name := range names {
			if seen[name] {
				continue
			}
			seen[name] = true
			var server MCPServer
			var err error
			for _, e := range tables[name] {
				err = cmp.Or(err, s.apply(e, target{server: &server}))
			}
			switch {
			case err != nil:
				s.Notices = append(s.Notices, fmt.Sprintf("MCP server %q was left out: %v", name, err))
			case (server.Command == "") == (server.URL == ""):
				err = fmt.Errorf("%s: MCP server %q needs either command or url", tables[name][0].where, name)
				if l.file != mcpFile { // there it may be meant for another program
					return err
				}
				s.Notices = append(s.Notices, err.Error())
			default:
				s.MCP[name] = server
			}
		}
	}
	return nil
}
