package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"rein/agent"
	"rein/agent/history"
	"rein/app"
	"rein/app/transcript"
	"rein/internal/safetext"
)

func logCommand(f *flags) *cobra.Command {
	command := &cobra.Command{
		Use:   "log [ID]",
		Short: "List the workspace's conversations, or print one step by step",
		Args:  cobra.MaximumNArgs(1),
		RunE: f.with(app.OpenRecords, func(_ context.Context, p *app.Project, ids []string) error {
			out := bufio.NewWriter(os.Stdout)
			if len(ids) == 0 {
				return errors.Join(listConversations(out, p, f.json), out.Flush())
			}
			return errors.Join(printConversation(out, p, ids[0], f.json), out.Flush())
		}),
	}
	command.Flags().BoolVar(&f.json, "json", false, "print JSON, one value a line")
	return command
}

func replayCommand(f *flags) *cobra.Command {
	return &cobra.Command{
		Use:   "replay ID|FILE",
		Short: "Browse a saved conversation on the screen; call no model and run nothing",
		Args:  cobra.ExactArgs(1),
		RunE:  f.with(app.OpenRecords, replay),
	}
}

func replay(ctx context.Context, p *app.Project, ids []string) error {
	id, events, err := readConversation(p, ids[0])
	if err == nil {
		err = needTerminal()
	}
	if err != nil {
		return err
	}
	return runReplay(ctx, p, id, events)
}

func readConversation(p *app.Project, idOrFile string) (id string, events []agent.Event, err error) {
	path := idOrFile
	if _, err := os.Stat(path); err != nil {
		if path, err = history.Find(p.ConversationsDir(), idOrFile); err != nil {
			return "", nil, app.Usage(err)
		}
	}
	events, err = agent.ReadConversation(path, p.Secrets())
	return history.ID(path), events, err
}

func printConversation(out io.Writer, p *app.Project, idOrFile string, asJSON bool) error {
	id, events, err := readConversation(p, idOrFile)
	write := transcript.Text{Out: out}.Write
	if asJSON {
		write = (&transcript.JSON{Out: out, Prompts: true}).Write
	}
	write(agent.Event{Kind: agent.Loaded, Text: id})
	for _, event := range events {
		write(event)
	}
	return err
}

func listConversations(out io.Writer, p *app.Project, asJSON bool) error {
	entries, err := p.Conversations()
	if err != nil {
		return err
	}
	if len(entries) == 0 {
		warn("this workspace has no conversations yet")
	}
	for _, entry := range entries {
		entry.Title = safetext.Clean(entry.Title)
		if !asJSON {
			fmt.Fprintf(out, "%s  %s  %.60s\n", entry.ID, entry.Updated.Format(time.DateTime), entry.Title)
		} else if err := json.NewEncoder(out).Encode(entry); err != nil {
			return err
		}
	}
	return nil
}
