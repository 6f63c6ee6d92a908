package app

import (
	"context"
	"path/filepath"

	"rein/agent/knowledge"
	"rein/internal/browser"
	"rein/tools/mcp"
)

// Tokens is where the sign-ins to MCP servers are kept, for all workspaces.
func (p *Project) Tokens() mcp.TokenFile {
	return mcp.TokenFile(filepath.Join(filepath.Dir(p.Settings.StateDir), "mcp-tokens.json"))
}

func (p *Project) serverOptions(notice func(string)) mcp.Options {
	return mcp.Options{
		Dir: p.Workspace.Root, Env: p.Settings.Environment(), Version: Version(), Timeout: p.Settings.Tools.Timeout,
		Notice: notice, Mask: p.Secrets().Mask, Hide: p.Secrets().Add, Tokens: p.Tokens(),
	}
}

// StartServers connects to the MCP servers in the background. Their questions are declined.
func (p *Project) StartServers(ctx context.Context, notice func(string)) *mcp.Servers {
	return mcp.Start(ctx, p.Settings.MCP, p.serverOptions(notice))
}

func (a *App) startServers(ctx context.Context, disabled []string) {
	options := a.serverOptions(a.Warn)
	options.Ask, options.Disabled = a.Agent.Ask, disabled
	a.servers = mcp.Start(ctx, a.Settings.MCP, options)
}

// SignIn signs the user in to an MCP server. It opens the page where they agree, and has it shown in case that fails.
func (p *Project) SignIn(ctx context.Context, name string, show func(page string)) error {
	server, err := p.Settings.Server(name)
	if err != nil {
		return Usage(err)
	}
	return mcp.Login(ctx, name, server, p.serverOptions(nil), func(page string) {
		show(page)
		browser.Open(page, p.Settings.Environment())
	})
}

// SignOut deletes the token of an MCP server.
func (p *Project) SignOut(name string) error {
	server, err := p.Settings.Server(name)
	if err != nil {
		return Usage(err)
	}
	return p.Tokens().Forget(server.URL)
}

// MCP returns the running servers.
func (a *App) MCP() *mcp.Servers { return a.servers }

// ServerCommands returns the prompts that the MCP servers have listed by now, as commands.
func (a *App) ServerCommands() (commands knowledge.Commands) {
	for _, prompt := range a.servers.Prompts() {
		commands = append(commands, knowledge.ServerCommand(prompt))
	}
	return commands
}
