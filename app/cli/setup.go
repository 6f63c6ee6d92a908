package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"rein/app"
	"rein/internal/config"
	"rein/internal/safetext"
	"rein/ui/setup"
)

func setupCommand(f *flags) *cobra.Command {
	return &cobra.Command{
		Use:   "setup",
		Short: "Choose a provider, key and model, test them, and save them as the default",
		Args:  cobra.NoArgs,
		RunE: f.with(app.Open, func(ctx context.Context, p *app.Project, _ []string) error {
			if needTerminal() != nil {
				const otherwise = "set REIN_BASE_URL, REIN_API_KEY and REIN_MODEL, or edit "
				return app.Usage(errors.New("the set-up needs a terminal; without one, " + otherwise + p.Settings.UserFile()))
			}
			if ready, err := makeReady(ctx, p, true); !ready {
				return err
			}
			saved, err := p.Settings.Connection("", "")
			fmt.Println(safetext.Clean(fmt.Sprintf("Saved %s at %s in %s", saved.Model, saved.Address(), p.Settings.UserFile())))
			warnOfSettings(p)
			return err
		}),
	}
}

// makeReady asks about trust if need be. It then sets up a model if there is none, or if told to do it again.
// The project is not ready if the user quit, or chose the demo, which makeReady has then run.
func makeReady(ctx context.Context, p *app.Project, again bool) (ready bool, err error) {
	if len(p.Settings.LeftOut) > 0 {
		if err := setup.Trust(ctx, p.Settings); err != nil {
			return false, err
		}
	}
	if _, missing := p.Settings.Connection("", ""); !again && !errors.Is(missing, config.ErrNoModel) {
		return true, nil
	}
	outcome, err := setup.Run(ctx, p.Settings)
	if err == nil && outcome == setup.Demo {
		return false, runDemo(ctx)
	}
	return err == nil && outcome == setup.Configured, err
}
