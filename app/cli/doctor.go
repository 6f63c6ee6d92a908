package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/spf13/cobra"

	"rein/app"
	"rein/internal/config"
	"rein/internal/safetext"
	"rein/internal/shell"
	"rein/tools/mcp"
)

func doctorCommand(f *flags) *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check the settings, the model, MCP servers, the seal and the sandbox, and name the fix for each failure",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			d := &doctor{ctx: command.Context(), Project: &app.Project{Settings: config.Defaults(), NoSandbox: f.NoSandbox}}
			if d.checkSettings(f.Options) {
				d.checkModel()
				d.checkServers()
			}
			d.checkCommands()
			if d.failed && d.ctx.Err() == nil {
				return exitError{status: statusFailed}
			}
			return d.ctx.Err()
		},
	}
}

// doctor prints a line for each check as soon as it is made.
type doctor struct {
	*app.Project
	ctx    context.Context
	failed bool
}

// A finding is how a check went.
type finding string

const (
	passed  finding = "ok"
	warned  finding = "note"
	failed  finding = "FAIL"
	skipped finding = "skip"
)

func (d *doctor) report(result finding, check, text string) {
	if d.ctx.Err() != nil {
		return
	}
	d.failed = d.failed || result == failed
	color := map[finding]string{passed: "2", warned: "3", failed: "1", skipped: "8"}[result]
	mark := lipgloss.NewStyle().Width(4).Foreground(lipgloss.Color(color)).Render(string(result))
	text = strings.ReplaceAll(safetext.Clean(d.Secrets().Mask(text)), "\n", "\n"+strings.Repeat(" ", 20))
	_, _ = lipgloss.Fprintf(os.Stdout, "%s  %-12s  %s\n", mark, check, text) // there is nowhere else to say it
}

// checkSettings reports whether they could be read.
func (d *doctor) checkSettings(options app.Options) bool {
	p, err := app.Open(options)
	if err != nil {
		d.report(failed, "settings", err.Error())
		return false
	}
	d.Project = p
	_, bindings := keyTable(p)
	faults := []error{p.Check(), bindings}
	for _, notice := range p.Settings.Notices {
		faults = append(faults, errors.New(notice))
	}
	if err := errors.Join(faults...); err != nil {
		d.report(failed, "settings", err.Error())
	} else {
		files := cmp.Or(strings.Join(p.Settings.Files(), ", "), "no file; yours would be "+p.Settings.UserFile())
		d.report(passed, "settings", files+"\nstate in "+p.Settings.StateDir)
	}
	if left := p.Untrusted(); left != "" {
		d.report(warned, "trust", left)
	}
	return true
}

func (d *doctor) checkServers() {
	if len(d.Settings.MCP) == 0 {
		d.report(passed, "MCP", "no servers")
		return
	}
	servers := d.StartServers(d.ctx, func(string) {}) // their status says the same
	defer servers.Close()
	servers.Tools(d.ctx) // waits for them
	for _, status := range servers.Status() {
		switch {
		case status.State == mcp.Ready:
			d.report(passed, "MCP", status.String())
		case status.NeedsSignIn: // it names the fix itself
			d.report(failed, "MCP", status.String())
		default:
			const fix = "correct or remove the server in config.toml or .mcp.json; one that is slow to install may work the next time"
			d.report(failed, "MCP", status.String()+"\nFix: "+fix)
		}
	}
}

// checkCommands does not fail for a missing seal or sandbox, which some systems cannot have.
func (d *doctor) checkCommands() {
	sh := shell.New(shell.Options{Dir: d.Workspace.Root, Env: d.Settings.Environment()})
	defer sh.Close()
	if err := sh.Check(); err != nil {
		d.report(failed, "shell", err.Error())
	} else {
		d.report(passed, "shell", shell.Name)
	}
	if err := d.Seal(); err != nil {
		d.report(warned, "seal", "none: "+err.Error()+"\nrein asks before a command that may change something, and shows its diff afterwards")
	} else {
		d.report(passed, "seal", "commands are rehearsed in a sealed copy, so you see their diff before it lands")
	}
	if err := d.Sandbox(); err != nil {
		d.report(warned, "sandbox", "none: "+err.Error()+"\nApprovals and rules still apply; allowed commands run unconfined")
	} else {
		d.report(passed, "sandbox", "commands that run unasked are confined")
	}
}
