package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"rein/app"
	"rein/internal/safetext"
)

func trustCommand(f *flags) *cobra.Command {
	return &cobra.Command{
		Use:   "trust",
		Short: "Show what the workspace's own settings would change, and trust them",
		Args:  cobra.NoArgs,
		RunE: f.with(app.Open, func(_ context.Context, p *app.Project, _ []string) error {
			defer warnOfSettings(p) // trusting can add to them
			waiting, root := p.Settings.ToTrust(), safetext.Visible(p.Workspace.Root)
			if len(waiting) == 0 {
				fmt.Println("No settings in", root, "are waiting for trust.")
				return nil
			}
			fmt.Printf("Settings in %s:\n  %s\n", root, safetext.Visible(strings.Join(waiting, "\n  ")))
			if err := p.Settings.Trust(); err != nil {
				return app.Usage(err)
			}
			fmt.Printf("Trusted until they change. To withdraw this, delete %s\n", safetext.Visible(p.Settings.TrustFile()))
			_, err := p.NewGate() // an allow rule is read only now
			return err
		}),
	}
}
