package cli

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"rein/app"
	"rein/internal/safetext"
	"rein/internal/statedir"
)

func adoptCommand(f *flags) *cobra.Command {
	return &cobra.Command{
		Use:   "adopt OLD_PATH",
		Short: "Take over the conversations and undo data of the path that this workspace had before it was moved",
		Args:  cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, paths []string) error {
			p, err := app.OpenRecords(f.Options)
			if err != nil {
				return err
			}
			old, err := filepath.Abs(paths[0])
			if err != nil {
				return err
			}
			if parent, err := filepath.EvalSymlinks(filepath.Dir(old)); err == nil {
				old = filepath.Join(parent, filepath.Base(old))
			}
			report, err := statedir.Adopt(p.Settings.StateDir, p.Workspace.Root, old)
			if err == nil {
				fmt.Println(safetext.Clean(report))
			}
			return err
		},
	}
}
