package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"rein/internal/config"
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
				const otherwise = "set REIN_BASE_URL, REIN_API_KEY and REIN_MODEL, or edit "
				return usageError(errors.New("the set-up needs a terminal; without one, " + otherwise + p.settings.UserFile()))
			}
			if ready, err := p.guide(ctx, true); !ready {
				return err
			}
			saved, err := p.settings.Connection("", "")
			fmt.Println(safetext.Clean(fmt.Sprintf("Saved %s at %s in %s", saved.Model, saved.Address(), p.settings.UserFile())))
			p.warnOfSettings()
			return err
		}),
	}
}

// guide asks about trust if need be. It then sets up a model if there is none, or if told to do it again.
// The project is not ready if the user quit, or chose the demo, which guide has then run.
func (p *project) guide(ctx context.Context, again bool) (ready bool, err error) {
	if len(p.settings.LeftOut) > 0 {
		if err := setup.Trust(ctx, p.settings); err != nil {
			return false, err
		}
	}
	if _, missing := p.settings.Connection("", ""); !again && !errors.Is(missing, config.ErrNoModel) {
		return true, nil
	}
	outcome, err := setup.Run(ctx, p.settings)
	if err == nil && outcome == setup.Demo {
		return false, runDemo(ctx)
	}
	return err == nil && outcome == setup.Configured, err
}
