// Package cli is the command line: commands, flags and exit statuses, with the screen and -p as fronts on an [app.App].
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"rein/app"
	"rein/internal/config"
	"rein/internal/llm"
)

// The exit statuses.
const (
	statusFailed      = 1
	statusUsage       = 2
	statusStopped     = 3
	statusInterrupted = 130
)

// exitError ends rein with a status. It has no cause when all has been said already.
type exitError struct {
	status int
	cause  error
}

func (e exitError) Error() string { return fmt.Sprint(e.cause) }
func (e exitError) Unwrap() error { return e.cause }

// flags are what the command line sets.
type flags struct {
	app.Options
	start             app.Start
	print, json, plan bool
	choose            bool // --resume came with no id
}

// Main runs rein and returns its exit status.
func Main() int {
	// Starting allocates just enough to set off a collection, which would delay the first key.
	usual := debug.SetGCPercent(200)
	time.AfterFunc(time.Second, func() {
		debug.SetGCPercent(usual)
		debug.FreeOSMemory() // an idle rein would keep the start's garbage for minutes
	})

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	root, ran := Command(), false
	root.PersistentPreRun = func(*cobra.Command, []string) { ran = true }
	root.SetArgs(withBareResume(os.Args[1:]))
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	exit := exitError{statusFailed, err}
	switch {
	case !ran:
		exit = exitError{statusUsage, fmt.Errorf("%w\nSee `%s --help`", err, command.CommandPath())}
	case errors.As(err, &exit):
	case errors.As(err, new(app.UsageError)):
		exit.status = statusUsage
	case ctx.Err() != nil, errors.Is(err, context.Canceled):
		return statusInterrupted
	}
	if exit.cause != nil {
		warn(exit.cause.Error())
	}
	return exit.status
}

// withBareResume gives an empty id to a --resume that has none. If the parser took the id for optional,
// it would read the ID of "--resume ID" as the prompt.
func withBareResume(args []string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		if arg == "--" {
			break
		}
		if arg == "--resume" && (i+1 == len(args) || strings.HasPrefix(args[i+1], "-")) {
			args[i] += "="
		}
	}
	return args
}

// Command returns the whole command line.
func Command() *cobra.Command {
	f := &flags{}
	root := &cobra.Command{
		Use:   "rein [PROMPT]",
		Short: "A coding assistant for the terminal",
		Long: "rein is a coding assistant for the terminal. You see every step, what you approved\n" +
			"is exactly what is written, and every change can be undone.",
		Example: "  rein\n  rein --plan 'add a filter to the list'\n  git diff | rein -p 'review this'\n  rein demo",
		Version: app.Version(),
		Args:    cobra.ArbitraryArgs,

		SilenceErrors: true,
		SilenceUsage:  true,
		RunE: func(command *cobra.Command, words []string) error {
			prompt := strings.TrimSpace(strings.Join(words, " "))
			if f.start.Unattended = f.print; command.Flags().Changed("plan") { // --plan=false ends the plan mode of a continued conversation
				f.start.Planning = &f.plan
			}
			f.start.Resume = strings.TrimSpace(f.start.Resume)
			f.choose = command.Flags().Changed("resume") && f.start.Resume == ""
			switch {
			case f.start.MaxSteps < 1:
				return app.Usage(errors.New("--max-steps must be 1 or more"))
			case f.start.Continue && command.Flags().Changed("resume"):
				return app.Usage(errors.New("give either --continue or --resume, not both"))
			case f.print && f.choose:
				return app.Usage(errors.New("with -p, --resume needs an id: `rein log` lists them, and --continue takes the last"))
			case f.print:
				return runHeadless(command.Context(), f, prompt)
			case f.json:
				return app.Usage(errors.New("--json goes with -p: rein -p --json PROMPT"))
			}
			return runInteractive(command.Context(), f, prompt)
		},
	}
	f.register(root)
	root.AddCommand(
		demoCommand(), checkCommand(f), undoCommand(f), redoCommand(f), recoverCommand(f), logCommand(f), replayCommand(f),
		adoptCommand(f), setupCommand(f), doctorCommand(f), modelsCommand(f), trustCommand(f), mcpCommand(f), acpCommand(f),
	)
	return root
}

func (f *flags) register(root *cobra.Command) {
	shared := root.PersistentFlags()
	shared.StringVarP(&f.Dir, "directory", "C", ".", "work in `DIR`")
	shared.StringVar(&f.Provider, "provider", "", "a preset, or a provider from the settings, by `NAME`")
	shared.StringVar(&f.Model, "model", "", "the model's `NAME`")
	shared.StringVar(&f.BaseURL, "base-url", "", "the server's `URL`")
	shared.BoolVar(&f.NoSandbox, "no-sandbox", false, "do not confine commands")
	choice := func(value *string, name, usage string, choices ...string) {
		shared.StringVar(value, name, "", usage+": `"+strings.Join(choices, "|")+"`")
		_ = root.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
	}
	var protocols []string
	for _, protocol := range llm.Protocols {
		protocols = append(protocols, string(protocol))
	}
	choice(&f.Protocol, "protocol", "what the server speaks", protocols...)
	choice(&f.ToolCalls, "tool-calls", "how the model calls tools", config.ToolCallModes...)
	choice(&f.Approve, "approve", "what runs without asking", config.ApproveModes...)

	own := root.Flags()
	own.BoolVarP(&f.print, "print", "p", false, "run one task with no screen, and print the answer")
	own.BoolVar(&f.json, "json", false, "with -p, print one event a line")
	own.BoolVar(&f.plan, "plan", false, "start in plan mode")
	own.IntVar(&f.start.MaxSteps, "max-steps", app.DefaultMaxSteps, "stop a turn after `N` steps")
	own.BoolVarP(&f.start.Continue, "continue", "c", false, "continue the workspace's last conversation")
	own.StringVar(&f.start.Resume, "resume", "", "continue the conversation with this `ID`; with none, choose from a list")
}
