package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"rein/app"
	"rein/internal/safetext"
)

func modelsCommand(f *flags) *cobra.Command {
	return &cobra.Command{
		Use:   "models",
		Short: "List the provider's models",
		Args:  cobra.NoArgs,
		RunE: f.with(app.Open, func(ctx context.Context, p *app.Project, _ []string) error {
			warn(p.Untrusted())
			client, err := p.Endpoint()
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
