package cli

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"rein/app/acp"
)

func acpCommand(f *flags) *cobra.Command {
	return &cobra.Command{
		Use:   "acp",
		Short: "Serve an editor over the Agent Client Protocol, on stdin and stdout",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			// A write to an editor that has gone would otherwise kill rein before it has ended its commands and servers.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			return acp.Serve(command.Context(), f.Options, os.Stdin, os.Stdout)
		},
	}
}
