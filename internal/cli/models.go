package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"rein/internal/safetext"
	"rein/ui/setup"
)

func setupCommand(f *flags) *cobra.Command {
	return &cobra.Command{
		Use:   "setup",
		Short: "Choose a provider, key and model, test them, and save them as the default",
		Args:  cobra.NoArgs,
		RunE: f.with(openProject, func(ctx context.Context, p *project, _ []string) error {
			if needTerminal() != nil {
				return usageError(fmt.Errorf("the set-up needs a terminal; without one, set REIN_BASE_URL, REIN_API_KEY and REIN_MODEL, or edit %s", p.settings.UserFile()))
			}
			if outcome, err := p.guide(ctx, true); err != nil || outcome == setup.Quit {
				return err
			} else if outcome == setup.Demo {
				return runDemo(ctx)
			}
			saved, err := p.settings.Connection("", "")
			fmt.Println(safetext.Clean(fmt.Sprintf("Saved %s at %s in %s", saved.Model, saved.Address(), p.settings.UserFile())))
			for _, notice := range p.settings.Notices {
				warn(notice)
			}
			return err
		}),
	}
}

func modelsCommand(f *flags) *cobra.Command {
	return &cobra.Command{
		Use:   "models",
		Short: "List the provider's models",
		Args:  cobra.NoArgs,
		RunE: f.with(openProject, func(ctx context.Context, p *project, _ []string) error {
			warn(p.untrusted())
			client, err := clientFor(p.settings.Endpoint(""))
			if err != nil {
				return err
			}
			models, err := client.Models(ctx)
			if err == nil && len(models) == 0 {
				err = errors.New("the server lists no models; install one there, or take a name from its documentation")
			}
			for _, model := range models {
				fmt.Println(safetext.Visible(model))
			}
			return err
		}),
	}
}
