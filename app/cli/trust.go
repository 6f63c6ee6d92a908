package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"rein/internal/safetext"
)

func trustCommand(f *flags) *cobra.Command {
	return &cobra.Command{
		Use:   "trust",
		Short: "Show what the workspace's own settings would change, and trust them",
		Args:  cobra.NoArgs,
		RunE: f.with(openProject, func(_ context.Context, p *project, _ []string) error {
			defer p.warnOfSettings() // trusting can add to them
			waiting, root := p.settings.ToTrust(), safetext.Visible(p.workspace.Root)
			if len(waiting) == 0 {
				fmt.Println("No settings in", root, "are waiting for trust.")
				return nil
			}
			fmt.Printf("Settings in %s:\n  %s\n", root, safetext.Visible(strings.Join(waiting, "\n  ")))
			if err := p.settings.Trust(); err != nil {
				return usageError(err)
			}
			fmt.Printf("Trusted until they change. To withdraw this, delete %s\n", safetext.Visible(p.settings.TrustFile()))
			_, err := p.gate() // an allow rule is read only now
			return err
		}),
	}
}
