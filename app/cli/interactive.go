package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/charmbracelet/x/term"

	"rein/app"
	"rein/ui/keys"
)

func isTerminal(file *os.File) bool { return term.IsTerminal(file.Fd()) }

func needTerminal() error {
	if isTerminal(os.Stdin) && isTerminal(os.Stdout) {
		return nil
	}
	return app.Usage(errors.New("the screen needs a terminal; without one, use rein -p PROMPT"))
}

// runInteractive opens the screen on the workspace, once trust is settled and there is a model.
func runInteractive(ctx context.Context, f *flags, prompt string) error {
	p, err := app.Open(f.Options)
	if err != nil {
		return err
	}
	table, err := keyTable(p)
	if err != nil {
		return err
	}
	if noTerminal := needTerminal(); noTerminal != nil {
		_, noModel := p.Connect("", "")
		return cmp.Or(noModel, noTerminal)
	}
	if ready, err := makeReady(ctx, p, false); !ready {
		return err
	}
	f.start.OfferServers = true
	a, err := p.Start(ctx, f.start)
	if err != nil {
		return err
	}
	keys.Table = table // only now: the set-up and the question of trust keep the usual keys
	options := screenOptions(a)
	options.Prompt = prompt
	if f.choose {
		options.Choose = func(id string) error {
			err := a.Agent.Open(id)
			if err == nil && f.start.Planning != nil {
				a.Agent.SetPlanning(*f.start.Planning)
			}
			return err
		}
	}
	err = runScreen(ctx, options)
	if id, _ := a.Agent.Conversation(); id != "" {
		fmt.Println("Resume this conversation with: rein --resume", id)
	}
	return errors.Join(err, a.Close())
}
