package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"rein/app"
	"rein/internal/checkpoint"
	"rein/internal/safetext"
)

func undoCommand(f *flags) *cobra.Command {
	return restoreCommand(f, "undo", "Take back the file changes of the workspace's last turn", (*checkpoint.Store).Undo)
}

func redoCommand(f *flags) *cobra.Command {
	return restoreCommand(f, "redo", "Apply again the file changes that were last undone", (*checkpoint.Store).Redo)
}

func restoreCommand(f *flags, name, short string, plan func(*checkpoint.Store) (*checkpoint.Restore, error)) *cobra.Command {
	var skipConflicts bool
	command := &cobra.Command{
		Use:   name,
		Short: short,
		Args:  cobra.NoArgs,
		RunE: f.with(app.OpenRecords, func(_ context.Context, p *app.Project, _ []string) error {
			store := openCheckpoints(p)
			defer store.Close()
			restore, err := plan(store)
			if err == nil {
				err = restore.Apply(skipConflicts)
			}
			switch {
			case errors.Is(err, checkpoint.ErrNothing):
				return fmt.Errorf("there is nothing to %s in %s", name, p.Workspace.Root)
			case errors.Is(err, checkpoint.ErrConflict):
				return fmt.Errorf("%s\nTo %s only the other files, add --skip-conflicts", describeConflicts(restore), name)
			case err != nil:
				return err
			}
			fmt.Println(safetext.Clean(restore.String()))
			return nil
		}),
	}
	command.Flags().BoolVar(&skipConflicts, "skip-conflicts", false, "leave the files that have changed since, and do the others")
	return command
}

// openCheckpoints opens the undo data, and says what a kill left unfinished.
func openCheckpoints(p *app.Project) *checkpoint.Store {
	store := p.Checkpoints()
	for _, notice := range store.Recover() {
		fmt.Println(safetext.Clean(notice))
	}
	return store
}

func describeConflicts(restore *checkpoint.Restore) string {
	lines := []string{"nothing was changed."}
	if changed := restore.ChangedSince(); len(changed) > 0 {
		lines[0] = "nothing was changed, because these have changed since:\n  " + strings.Join(changed, "\n  ")
	}
	return strings.Join(append(lines, restore.ObstacleNotes()...), "\n")
}
