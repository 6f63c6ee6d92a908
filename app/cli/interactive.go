package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/charmbracelet/x/term"
)

func isTerminal(file *os.File) bool { return term.IsTerminal(file.Fd()) }

func needTerminal() error {
	if isTerminal(os.Stdin) && isTerminal(os.Stdout) {
		return nil
	}
	return usageError(errors.New("the screen needs a terminal; without one, use rein -p PROMPT"))
}

// runInteractive opens the screen on the workspace, once trust is settled and there is a model.
func runInteractive(ctx context.Context, f *flags, prompt string) error {
	p, err := openProject(f)
	if err != nil {
		return err
	}
	noTerminal := needTerminal()
	if noTerminal == nil {
		if ready, err := p.guide(ctx, false); !ready {
			return err
		}
	}
	client, err := p.connect("", "")
	if err := cmp.Or(err, noTerminal); err != nil {
		return err
	}
	a, err := p.start(ctx, client)
	if err != nil {
		return err
	}
	err = a.runScreen(ctx, client, prompt)
	if id, _ := a.agent.Conversation(); id != "" {
		fmt.Println("Resume this conversation with: rein --resume", id)
	}
	return errors.Join(err, a.close())
}
