// Package hooks runs the user's scripts at fixed moments of the work, in the convention that Claude Code began.
//
// input.go says what a hook reads, call.go how a tool's call looks to it, and answer.go what its status and output
// mean. What follows from an answer, and the recording of what a hook changes, is the agent's business.
package hooks

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"rein/internal/config"
	"rein/internal/safetext"
	"rein/internal/secret"
	"rein/internal/shell"
)

// slow is how long a hook runs before the user is told what rein waits for.
const slow = 3 * time.Second

const maxName = 40 // bytes of its command

// Runner runs the hooks of one workspace. The zero value has none.
type Runner struct {
	Hooks   []config.Hook
	Shell   *shell.Shell
	Folder  string
	Secrets *secret.Keeper
}

// Due is a hook that is to run, and what it will read.
type Due struct {
	config.Hook
	input Input
}

// Has reports whether an event has any hook.
func (r Runner) Has(event config.HookEvent) bool {
	return slices.ContainsFunc(r.Hooks, func(hook config.Hook) bool { return hook.Event == event })
}

// Due returns the hooks that match, in order, once for each input.
func (r Runner) Due(event config.HookEvent, inputs ...Input) (due []Due) {
	for _, hook := range r.Hooks {
		for _, input := range inputs {
			if hook.Event == event && input.matches(hook.Matcher) {
				due = append(due, Due{hook, input})
			}
		}
	}
	return due
}

// Setting is what the hooks of one moment share.
type Setting struct {
	Session
	SpareWorkspace bool              // they may not write in it
	Waiting        func(name string) // is told of a slow one
}

// Run runs hooks one after another, so that two formatters never write one file at once.
// Once a guard has blocked, or ctx has ended, the rest are left out.
func (r Runner) Run(ctx context.Context, due []Due, setting Setting) (outcome Outcome) {
	for _, hook := range due {
		if ctx.Err() != nil || len(outcome.Blocks) > 0 && hook.guards() {
			break
		}
		r.run(ctx, hook, setting, &outcome)
	}
	return outcome
}

func (d Due) guards() bool { return d.Event == config.PreToolUse || d.Event == config.UserPromptSubmit }

// name is short, so that a step's line has room for the hook's reason.
func (r Runner) name(hook config.Hook) string {
	command := strings.NewReplacer(`"$CLAUDE_PROJECT_DIR"/`, "", "$CLAUDE_PROJECT_DIR/", "").Replace(r.Secrets.Mask(hook.Command))
	start, _, _ := strings.Cut(command, "\n")
	if start = safetext.Head(start, maxName); start != command {
		start += "…"
	}
	return fmt.Sprintf("%s hook `%s`", hook.Event, start)
}

func (r Runner) run(ctx context.Context, hook Due, setting Setting, outcome *Outcome) {
	a := answer{Due: hook, outcome: outcome, secrets: r.Secrets, name: r.name(hook.Hook)}
	defer time.AfterFunc(slow, func() { setting.Waiting(a.name) }).Stop()
	limited, cancel := context.WithTimeout(ctx, hook.Timeout)
	defer cancel()

	hook.input.Session, hook.input.Event, hook.input.Cwd = setting.Session, hook.Event, r.Folder
	ended, err := r.Shell.RunScript(limited, shell.Script{
		Text: hook.Command, Input: hook.input.encode(r.Secrets), SpareWorkspace: setting.SpareWorkspace,
		Env: projectVariables(r.Folder),
	})
	switch {
	case ctx.Err() != nil:
	case err == nil:
		a.read(ended)
	case limited.Err() != nil:
		a.noAnswer(fmt.Sprintf("timed out after %s, and was ended", hook.Timeout))
	default:
		a.noAnswer("could not be started: " + err.Error())
	}
}
