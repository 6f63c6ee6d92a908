package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"rein/app"
	"rein/internal/safetext"
)

// projectCommand is the work of a command that needs the project.
type projectCommand func(ctx context.Context, p *app.Project, args []string) error

// with opens the project for a command, and runs it.
func (f *flags) with(open func(app.Options) (*app.Project, error), run projectCommand) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		p, err := open(f.Options)
		if err != nil {
			return err
		}
		warn(p.Settings.Moved)
		return run(command.Context(), p, args)
	}
}

// warnOfSettings prints the faults in the settings that did not stop rein.
func warnOfSettings(p *app.Project) {
	for _, notice := range p.Settings.Notices {
		warn(notice)
	}
}

// warn prints a notice, if there is one, where there is no screen.
func warn(notice string) {
	if notice != "" {
		fmt.Fprintln(os.Stderr, "rein:", safetext.Clean(notice))
	}
}
