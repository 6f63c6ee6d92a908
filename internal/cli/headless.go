package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"rein/agent"
	"rein/internal/safetext"
	"rein/internal/transcript"
	"rein/plan"
)

// runHeadless is `rein -p`.
func runHeadless(ctx context.Context, f *flags, prompt string) error {
	p, err := openProject(f)
	if err != nil {
		return err
	}
	client, err := p.connect("", "")
	if err != nil {
		warn(p.untrusted())
		return err
	}
	a, err := p.start(ctx, client)
	if err != nil {
		return err
	}
	err = a.runTask(ctx, prompt)
	return cmp.Or(a.close(), err)
}

func (a *app) runTask(ctx context.Context, prompt string) error {
	piped, err := a.pipedInput(ctx)
	if err != nil {
		return err
	}
	if prompt = strings.TrimSpace(prompt + "\n\n" + piped); prompt == "" {
		return usageError(errors.New("-p needs a prompt: rein -p 'what to do', or pipe one in"))
	}
	if a.agent.Planning() && !a.flags.plan {
		a.agent.Notify("This conversation is still in plan mode, so nothing can change. To leave plan mode, add --plan=false.", true)
	}
	a.agent.Send(agent.Prompt{Text: prompt})
	defer context.AfterFunc(ctx, func() { a.agent.Interrupt() })()

	write := printer(a.flags.json)
	for batch := range a.agent.Events() {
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
			answer = plan.Format(event.Plan.Steps)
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

// pipedInput returns the text on stdin, unless that is a terminal.
func (a *app) pipedInput(ctx context.Context) (string, error) {
	if isTerminal(os.Stdin) {
		return "", nil
	}
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = io.ReadAll(io.LimitReader(os.Stdin, agent.MaxPrompt+1))
		done <- err
	}()
	defer time.AfterFunc(3*time.Second, func() {
		fmt.Fprintln(os.Stderr, "rein: waiting for the piped input to end; if there is none, add </dev/null")
	}).Stop()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case err := <-done:
		if err != nil {
			return "", fmt.Errorf("cannot read the piped input: %w", err)
		}
	}
	if len(data) > agent.MaxPrompt {
		return "", usageError(errors.New("the piped input is larger than 8 MiB: save it to a file, and name the file in the prompt"))
	}
	text, ok := a.codec.Text(data)
	if !ok {
		return "", usageError(errors.New("the piped input is not text"))
	}
	return strings.ToValidUTF8(text, "\ufffd"), nil
}
