package cli

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"rein/app"
	"rein/internal/config"
	"rein/internal/safetext"
)

// newServer is what the command line says of a server to add.
type newServer struct {
	config.MCPServer
	env, headers []string
}

func addServerCommand(f *flags) *cobra.Command {
	var given newServer
	command := &cobra.Command{
		Use:   "add NAME {URL | -- COMMAND...}",
		Short: "Add an MCP server to your own settings",
		Example: "  rein mcp add tracker https://mcp.example.com/mcp\n" +
			"  rein mcp add files -- npx -y @modelcontextprotocol/server-filesystem .",
		Args: cobra.MinimumNArgs(2),
		RunE: f.with(app.OpenRecords, func(_ context.Context, p *app.Project, args []string) error {
			name := strings.TrimSpace(args[0])
			if name == "" || strings.ContainsFunc(name, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N) && !strings.ContainsRune("_-.", r) }) {
				return app.Usage(fmt.Errorf("%q cannot name a server: use letters, digits, _, - and dots", name))
			}
			server, err := given.at(args[1:])
			if err == nil {
				err = p.Settings.SaveServer(name, server)
			}
			if err != nil {
				return app.Usage(err)
			}
			fmt.Printf("Added %s to %s.\n", name, safetext.Visible(p.Settings.UserFile()))
			if server.URL != "" && len(server.Headers) == 0 {
				fmt.Printf("If it needs a sign-in, run `rein mcp login %s`.\n", name)
			}
			if file := p.Settings.ServerFile(name); file != "" {
				warn("in this workspace, the server of that name in " + file + " is used instead")
			}
			return nil
		}),
	}
	command.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return fmt.Errorf("%w\nWrite `rein mcp add NAME URL`, or put -- before a command: `rein mcp add NAME -- npx -y SERVER`", err)
	})
	own := command.Flags()
	own.StringArrayVarP(&given.env, "env", "e", nil, "give the program a variable, as `NAME=VALUE`")
	own.StringVar(&given.Dir, "cwd", "", "start the program in `DIR`")
	own.StringArrayVarP(&given.headers, "header", "H", nil, "send a `HEADER`, as 'Name: value'")
	own.StringVar(&given.ClientID, "client-id", "", "sign in as the app with this `ID`")
	own.StringVar(&given.ClientSecret, "client-secret", "", "that app's `SECRET`")
	return command
}

// at returns the server at a URL, or the one that a command starts.
func (n newServer) at(target []string) (server config.MCPServer, err error) {
	server = n.MCPServer
	first := strings.TrimSpace(target[0])
	if first == "" {
		return server, errors.New("give the server's URL, or -- and its command")
	}
	if !strings.Contains(first, "://") {
		if host, _, hasPath := strings.Cut(first, "/"); hasPath && len(target) == 1 && strings.ContainsAny(strings.Trim(host, ".:"), ".:") && host[0] != '.' {
			return server, fmt.Errorf("start %q with https:// or http:// if it is a URL, or with ./ if it is a program", host+"/…")
		}
		if len(n.headers) > 0 || n.ClientID+n.ClientSecret != "" {
			return server, errors.New("--header, --client-id and --client-secret go with a URL, which starts with https:// or http://")
		}
		server.Command, server.Args = first, target[1:]
		server.Env, err = pairs(n.env, "=", "--env takes NAME=VALUE")
		return server, err
	}
	scheme, _, _ := strings.Cut(strings.ToLower(first), "://")
	_, err = url.Parse(first)
	switch {
	case scheme != "https" && scheme != "http", err != nil && !strings.Contains(first, "${"):
		return server, errors.New("the URL must be a valid one that starts with https:// or http://")
	case len(target) > 1 || len(n.env) > 0 || n.Dir != "":
		return server, errors.New("arguments, --env and --cwd go with a command, not with a URL")
	}
	server.URL = first
	server.Headers, err = pairs(n.headers, ":", "--header takes 'Name: value'")
	return server, err
}

func pairs(given []string, separator, usage string) (map[string]string, error) {
	all := map[string]string{}
	for _, pair := range given {
		name, value, found := strings.Cut(pair, separator)
		if name = strings.TrimSpace(name); !found || name == "" {
			return nil, errors.New(usage)
		}
		all[name] = strings.TrimSpace(value)
	}
	return all, nil
}
