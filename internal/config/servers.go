package config

import (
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

func (s *Settings) resolveServers() error {
	s.MCP = map[string]MCPServer{}
	for _, t := range s.strongestTables("mcp") {
		var server MCPServer
		switch err := s.applyAll(t.entries, target{server: &server}); {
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
