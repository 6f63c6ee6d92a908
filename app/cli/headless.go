package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"rein/agent"
	"rein/app"
	"rein/app/transcript"
	"rein/internal/safetext"
)

// runHeadless is `rein -p`.
func runHeadless(ctx context.Context, f *flags, prompt string) error {
	p, err := app.Open(f.Options)
	if err != nil {
		return err
	}
	if _, err := keyTable(p); err != nil { // as any fault in the settings
		return err
	}
	a, err := p.Start(ctx, f.start)
	if err != nil {
		warn(p.Untrusted()) // the model may be among what was left out
		return err
	}
	err = runTask(ctx, a, f, prompt)
	return cmp.Or(a.Close(), err)
}

func runTask(ctx context.Context, a *app.App, f *flags, prompt string) error {
	piped, err := pipedInput(ctx, a.Settings.Tools.Codec)
	if err != nil {
		return err
	}
	if piped != "" {
		a.Secrets().Refresh() // it may come from any file, or from git
	}
	prompt = strings.TrimSpace(prompt)
	message, err := a.Compose(ctx, agent.Prompt{Text: prompt, Label: prompt}, prompt) // piped text is data: it calls and attaches nothing
	if err != nil {
		return err
	}
	if piped != "" {
		message.Label = "" // it would not stand for all that was sent
	}
	if message.Text = strings.TrimSpace(message.Text + "\n\n" + piped); message.Text == "" {
		return app.Usage(errors.New("-p needs a prompt: rein -p 'what to do', or pipe one in"))
	}
	if a.Agent.Planning() && !f.plan {
		a.Warn("This conversation is still in plan mode, so nothing can change. To leave plan mode, add --plan=false.")
	}
	a.Agent.Send(message)
	defer context.AfterFunc(ctx, func() { a.Agent.Interrupt() })()

	write := printer(f.json)
	for batch := range a.Agent.Events() {
		for _, event := range batch {
			write(event)
			if event.Kind == agent.Finished {
				return exitFor(event.Reason)
			}
		}
	}
	return nil
}

// printer returns what writes a live run: the answer to stdout, and the steps to stderr.
func printer(asJSON bool) func(agent.Event) {
	steps := transcript.Text{Out: os.Stderr, Brief: true}
	if asJSON {
		lines := &transcript.JSON{Out: os.Stdout}
		return func(event agent.Event) {
			lines.Write(event)
			steps.Remark(event)
		}
	}
	return func(event agent.Event) {
		steps.Write(event)
		answer := transcript.Answer(event)
		if event.Kind == agent.Planned && event.Plan.Planning && event.Step != 0 {
			answer = event.Plan.Text()
		}
		if answer != "" {
			fmt.Println(strings.TrimRight(safetext.Clean(answer), "\n"))
		}
	}
}

func exitFor(reason agent.Reason) error {
	switch reason {
	case agent.Completed:
		return nil
	case agent.Errored:
		return exitError{status: statusFailed}
	case agent.Interrupted:
		return exitError{status: statusInterrupted}
	default:
		return exitError{status: statusStopped}
	}
}
