package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"rein/agent"
	"rein/internal/config"
	"rein/internal/demo"
	"rein/tools"
	"rein/ui/setup"
)

func isTerminal(file *os.File) bool { return term.IsTerminal(file.Fd()) }

func needTerminal() error {
	if isTerminal(os.Stdin) && isTerminal(os.Stdout) {
		return nil
	}
	return usageError(errors.New("the screen needs a terminal; without one, use rein -p PROMPT"))
}

// runInteractive opens the screen on the workspace.
func runInteractive(ctx context.Context, f *flags, prompt string) error {
	p, err := openProject(f)
	if err != nil {
		return err
	}
	if outcome, err := p.welcome(ctx); err != nil || outcome == setup.Quit {
		return err
	} else if outcome == setup.Demo {
		return runDemo(ctx)
	}
	client, err := p.connect("", "")
	if err != nil {
		return err
	}
	if err := needTerminal(); err != nil {
		return err
	}
	return p.show(ctx, client, opening{prompt: prompt})
}

// welcome asks what must be settled before the screen opens: trust, and then a model if there is none.
func (p *project) welcome(ctx context.Context) (setup.Outcome, error) {
	if needTerminal() != nil {
		return setup.Configured, nil // nobody can be asked, and the caller says what is missing
	}
	return p.guide(ctx, false)
}

// guide asks about trust if need be, and then sets up a model: if there is none, or else only when told to do it again.
func (p *project) guide(ctx context.Context, again bool) (setup.Outcome, error) {
	if len(p.settings.LeftOut) > 0 {
		if err := setup.Trust(ctx, p.settings); err != nil {
			return setup.Quit, err
		}
	}
	if _, missing := p.settings.Connection("", ""); again || errors.Is(missing, config.ErrNoModel) {
		return setup.Run(ctx, p.settings)
	}
	return setup.Configured, nil
}

// opening is how the screen starts.
type opening struct {
	prompt string // sent at once
	demo   bool
}

func (p *project) show(ctx context.Context, model agent.Model, opening opening) error {
	a, err := p.start(ctx, model)
	if err != nil {
		return err
	}
	return errors.Join(a.runScreen(ctx, opening), a.close())
}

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
	settings.Workspace, settings.ConfigDir, settings.StateDir = workspace.Root, filepath.Join(folder, "settings"), filepath.Join(folder, "state", "todo")
	p := &project{workspace: workspace, settings: settings, flags: &flags{plan: true, maxSteps: defaultMaxSteps}}
	return p.show(ctx, demo.Model{}, opening{demo: true})
}
