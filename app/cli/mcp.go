package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"rein/app"
	"rein/internal/safetext"
)

func mcpCommand(f *flags) *cobra.Command {
	command := &cobra.Command{
		Use: "mcp", Short: "Add, list and remove MCP servers, or sign in to one", Args: cobra.NoArgs, RunE: f.with(app.Open, listServers),
	}
	command.AddCommand(
		addServerCommand(f),
		&cobra.Command{Use: "list", Short: "List the MCP servers, without starting them", Args: cobra.NoArgs, RunE: command.RunE},
		&cobra.Command{
			Use: "remove NAME", Short: "Remove an MCP server from your own settings", Args: cobra.ExactArgs(1),
			RunE: f.with(app.OpenRecords, removeServer), // the server may be what is wrong with the settings
		},
		&cobra.Command{Use: "login NAME", Short: "Sign in to an MCP server in the browser", Args: cobra.ExactArgs(1), RunE: f.with(app.Open, signIn)},
		&cobra.Command{Use: "logout NAME", Short: "Delete the token of an MCP server", Args: cobra.ExactArgs(1), RunE: f.with(app.Open, signOut)},
	)
	return command
}

// warnOfServers says why a server may be missing.
func warnOfServers(p *app.Project) {
	warnOfSettings(p)
	warn(p.Untrusted())
}

func listServers(_ context.Context, p *app.Project, _ []string) error {
	warnOfServers(p)
	if len(p.Settings.MCP) == 0 {
		fmt.Println("No MCP server is in use. Add one with `rein mcp add`.")
	}
	for _, name := range slices.Sorted(maps.Keys(p.Settings.MCP)) {
		server, about := p.Settings.MCP[name], p.Workspace.FromHome(p.Settings.ServerFile(name))
		if p.Tokens().Has(server.URL) {
			about += ", signed in"
		}
		target := strings.Join(append([]string{server.URL + server.Command}, server.Args...), " ")
		fmt.Println(safetext.Visible(p.Secrets().MaskTyped(fmt.Sprintf("%s  %s  (%s)", name, target, about))))
	}
	return nil
}

func removeServer(ctx context.Context, p *app.Project, args []string) error {
	name, settings := args[0], p.Settings
	if err := settings.RemoveServer(name); err != nil {
		return app.Usage(err)
	}
	fmt.Printf("Removed %s from %s.\n", safetext.Visible(name), safetext.Visible(settings.UserFile()))
	address, own := settings.MCP[name].URL, settings.ServerFile(name) == settings.UserFile()
	for other, server := range settings.MCP {
		own = own && (other == name || server.URL != address)
	}
	if own && p.Tokens().Has(address) {
		return signOut(ctx, p, args)
	}
	return nil
}

func signIn(ctx context.Context, p *app.Project, args []string) error {
	warnOfServers(p)
	err := p.SignIn(ctx, args[0], func(page string) {
		fmt.Printf("Sign in on this page. If no browser opens, open it yourself:\n%s\n", safetext.Visible(page))
	})
	if err == nil {
		fmt.Printf("Signed in to %s.\n", safetext.Visible(args[0]))
	}
	return err
}

func signOut(_ context.Context, p *app.Project, args []string) error {
	err := p.SignOut(args[0])
	if err == nil {
		fmt.Printf("Signed out of %s.\n", safetext.Visible(args[0]))
	}
	return err
}
