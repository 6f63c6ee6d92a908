package acp

import (
	sdk "github.com/coder/acp-go-sdk"

	"rein/internal/config"
)

// addServers adds the editor's MCP servers to those of the settings.
func addServers(settings *config.Settings, servers []sdk.McpServer) {
	for _, passed := range servers {
		switch {
		case passed.Stdio != nil:
			server := config.MCPServer{Command: passed.Stdio.Command, Args: passed.Stdio.Args, Env: map[string]string{}}
			for _, variable := range passed.Stdio.Env {
				server.Env[variable.Name] = variable.Value
			}
			settings.AddServer(passed.Stdio.Name, server)
		case passed.Http != nil:
			server := config.MCPServer{URL: passed.Http.Url, Headers: map[string]string{}}
			for _, header := range passed.Http.Headers {
				server.Headers[header.Name] = header.Value
			}
			settings.AddServer(passed.Http.Name, server)
		default:
			settings.Notices = append(settings.Notices, "One of the editor's MCP servers was left out: rein takes only stdio and streamable HTTP from an editor.")
		}
	}
}
