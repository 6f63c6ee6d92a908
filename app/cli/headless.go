package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"rein/agent"
	"rein/agent/knowledge"
	"rein/app/transcript"
	"rein/internal/safetext"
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
	skill := knowledge.SkillCalls(a.knowledge.Skills, prompt) // piped text is data, and calls nothing
	if prompt = strings.TrimSpace(prompt + "\n\n" + piped); prompt == "" {
		return usageError(errors.New("-p needs a prompt: rein -p 'what to do', or pipe one in"))
	}
	if a.agent.Planning() && !a.flags.plan {
		a.warn("This conversation is still in plan mode, so nothing can change. To leave plan mode, add --plan=false.")
	}
	a.agent.Send(agent.Prompt{Text: prompt, Calls: skill})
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
