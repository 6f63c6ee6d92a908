package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"rein/app"
	"rein/app/demo"
	"rein/internal/config"
	"rein/tools"
)

func demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Try rein on a sample project, with a recorded model and no key",
		Args:  cobra.NoArgs,
		RunE:  func(command *cobra.Command, _ []string) error { return runDemo(command.Context()) },
	}
}

// runDemo uses none of the user's settings, and leaves nothing behind.
func runDemo(ctx context.Context) error {
	if err := needTerminal(); err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "rein-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	root := filepath.Join(folder, "todo")
	if err := demo.WriteSample(root); err != nil {
		return err
	}
	workspace, err := tools.OpenWorkspace(root)
	if err != nil {
		return err
	}
	settings := config.Defaults()
	settings.Workspace = workspace.Root
	settings.ConfigDir, settings.StateDir = filepath.Join(folder, "settings"), filepath.Join(folder, "state", "todo")
	p := &app.Project{Workspace: workspace, Settings: settings}
	a, err := p.Start(ctx, app.Start{Recorded: demo.Model{}, Planning: new(true)})
	if err != nil {
		return err
	}
	options := screenOptions(a)
	options.Folder, options.Label, options.Suggestion = filepath.Base(root), "demo: recorded model", demo.Prompt
	return errors.Join(runScreen(ctx, options), a.Close())
}
