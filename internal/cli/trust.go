package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"rein/internal/config"
	"rein/internal/safetext"
	"rein/ui/setup"
)

func trustCommand(f *flags) *cobra.Command {
	return &cobra.Command{
		Use:   "trust",
		Short: "Show what the workspace's own settings would change, and trust them",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			p, err := openProject(f)
			if err != nil {
				return err
			}
			waiting, root := p.settings.Waiting(), safetext.Visible(p.workspace.Root)
			if len(waiting) == 0 {
				fmt.Println("No settings in", root, "are waiting for trust.")
				return nil
			}
			fmt.Printf("Settings in %s:\n  %s\n", root, safetext.Visible(strings.Join(waiting, "\n  ")))
			if err := p.settings.Trust(); err != nil {
				return usageError(err)
			}
			fmt.Printf("Trusted until they change. To withdraw this, delete %s\n", safetext.Visible(p.settings.TrustFile()))
			_, err = p.gate() // an allow rule is read only now
			return err
		},
	}
}

// welcome asks what must be settled before the screen opens: trust, and then a model if there is none.
func (p *project) welcome(ctx context.Context) (setup.Outcome, error) {
	if needTerminal() != nil {
		return setup.Configured, nil // nobody can be asked, and the caller says what is missing
	}
	return p.guide(ctx, false)
}

// guide asks about trust if need be, and then sets up a model: if there is none, or else only when told to do it again.
func (p *project) guide(ctx context.Context, again bool) (outcome setup.Outcome, err error) {
	if len(p.settings.Untrusted) > 0 {
		_, err = setup.Trust(ctx, p.settings)
	}
	if outcome = setup.Configured; err == nil {
		if _, missing := p.settings.Connection("", ""); again || errors.Is(missing, config.ErrNoModel) {
			outcome, err = setup.Run(ctx, p.settings)
		}
	}
	if errors.Is(err, context.Canceled) {
		err = exitError{status: statusInterrupted}
	}
	return outcome, err
}
