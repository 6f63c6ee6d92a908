package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"rein/internal/safetext"
	"rein/ui/setup"
)

func setupCommand(f *flags) *cobra.Command {
	return &cobra.Command{
		Use:   "setup",
		Short: "Choose a provider, key and model, test them, and save them as the default",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			p, err := openProject(f)
			if err != nil {
				return err
			}
			if needTerminal() != nil {
				return usageError(fmt.Errorf("the set-up needs a terminal; without one, set REIN_BASE_URL, REIN_API_KEY and REIN_MODEL, or edit %s", p.settings.UserFile()))
			}
			if outcome, err := p.guide(command.Context(), true); err != nil || outcome == setup.Quit {
				return err
			} else if outcome == setup.Demo {
				return runDemo(command.Context())
			}
			saved, err := p.settings.Connection("", "")
			fmt.Println(safetext.Clean(fmt.Sprintf("Saved %s at %s in %s", saved.Model, setup.Address(saved), p.settings.UserFile())))
			for _, notice := range p.settings.Notices {
				fmt.Fprintln(os.Stderr, "rein:", safetext.Clean(notice))
			}
			return err
		},
	}
}

func modelsCommand(f *flags) *cobra.Command {
	return &cobra.Command{
		Use:   "models",
		Short: "List the provider's models",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			p, err := openProject(f)
			if err != nil {
				return err
			}
			if left := p.untrusted(); left != "" {
				fmt.Fprintln(os.Stderr, "rein:", safetext.Clean(left))
			}
			client, err := clientFor(p.settings.Endpoint(""))
			if err != nil {
				return err
			}
			models, err := client.Models(command.Context())
			if err == nil && len(models) == 0 {
				err = errors.New("the server lists no models; install one there, or take a name from its documentation")
			}
			for _, model := range models {
				fmt.Println(safetext.Visible(model))
			}
			return err
		},
	}
}
