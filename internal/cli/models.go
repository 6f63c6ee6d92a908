package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"rein/internal/safetext"
)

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
