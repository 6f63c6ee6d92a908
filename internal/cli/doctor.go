package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/agnivade/levenshtein"
	"github.com/spf13/cobra"

	"rein/internal/config"
	"rein/internal/llm"
	"rein/internal/mcp"
	"rein/internal/safetext"
	"rein/internal/shell"
	"rein/internal/textfile"
	"rein/internal/words"
)

func doctorCommand(f *flags) *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check the settings, the model, MCP servers and the sandbox, and name the fix for each failure",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			d := &doctor{ctx: command.Context(), project: &project{settings: config.Defaults(), flags: f}}
			if d.checkSettings() {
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
	*project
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
	text = strings.ReplaceAll(safetext.Clean(d.settings.Mask(text)), "\n", "\n"+strings.Repeat(" ", 20))
	_, _ = lipgloss.Fprintf(os.Stdout, "%s  %-12s  %s\n", mark, check, text) // there is nowhere else to say it
}

// checkSettings reports whether they could be read.
func (d *doctor) checkSettings() bool {
	p, err := openProject(d.flags)
	if err != nil {
		d.report(failed, "settings", err.Error())
		return false
	}
	d.project = p
	_, rules := p.gate()
	_, subagent := p.subagent()
	_, encoding := textfile.NewCodec(p.settings.Tools.LegacyEncoding)
	faults := []error{rules, subagent, encoding, p.checkDisabled()}
	for _, notice := range p.settings.Notices {
		faults = append(faults, errors.New(notice))
	}
	if err := errors.Join(faults...); err != nil {
		d.report(failed, "settings", err.Error())
	} else {
		files := cmp.Or(strings.Join(p.settings.Files(), ", "), "no file; yours would be "+p.settings.UserFile())
		d.report(passed, "settings", files+"\nstate in "+p.settings.StateDir)
	}
	if left := p.untrusted(); left != "" {
		d.report(warned, "trust", left)
	}
	return true
}

// The checks of the way to a model, in the order in which a request passes them.
const (
	proxyCheck = "proxy"
	urlCheck   = "URL"
	keyCheck   = "key"
	modelCheck = "model"
	callsCheck = "tool calling"
)

// checkModel lets one real call decide, since many servers list their models wrongly or to anyone.
func (d *doctor) checkModel() {
	client, err := clientFor(d.settings.Endpoint(""))
	if err != nil {
		d.report(failed, "provider", err.Error())
		return
	}
	d.report(passed, "provider", d.settings.Provider())
	models, listing := client.Models(d.ctx)
	var reply llm.Reply
	if client.Options().Model == "" {
		if _, err = d.settings.Connection("", ""); listing != nil && blame(listing) != modelCheck {
			err = listing
		}
	} else {
		ping := llm.Tool{Name: "ping", Description: "Tests the connection.", Schema: []byte(`{"type":"object","properties":{"text":{"type":"string"}}}`)}
		reply, err = client.Probe(d.ctx, `Call the tool ping with the text "hello".`, ping)
	}
	o, broken := client.Options(), blame(err)
	if broken == modelCheck && len(models) > 0 && !slices.Contains(models, o.Model) {
		err = fmt.Errorf("%w\nThe server lists %s", err, nearestModels(o.Model, models))
	}
	if err == nil && len(reply.Message.Calls) == 0 {
		broken, err = callsCheck, errors.New("the model answered without calling the tool\nFix: choose another model")
		if !o.TextCalls {
			err = fmt.Errorf(`%w, or try --tool-calls text (tool_calls = "text")`, err)
		}
	}
	result := passed
	for _, check := range [][2]string{
		{proxyCheck, cmp.Or(client.Proxy(), "none")},
		{urlCheck, fmt.Sprintf("%s (%s)", o.Address(), o.Protocol)},
		{keyCheck, describeKey(o)},
		{modelCheck, o.Model},
		{callsCheck, map[bool]string{false: "native", true: "as text"}[o.TextCalls]},
	} {
		switch name, text := check[0], check[1]; {
		case name == broken:
			d.report(failed, name, err.Error())
			result = skipped
		case name == modelCheck && err == nil:
			d.report(result, name, text+", "+describeWindow(client.Window(d.ctx)))
		case name == callsCheck && result == skipped:
			d.report(result, name, "not tried")
		default:
			d.report(result, name, text)
		}
	}
}

// blame names the check that an error fails, or none for nil.
func blame(err error) string {
	if fault, explained := errors.AsType[*llm.Error](err); explained {
		return map[llm.Culprit]string{llm.BadProxy: proxyCheck, llm.BadURL: urlCheck, llm.BadKey: keyCheck, llm.BadModel: modelCheck}[fault.Kind]
	} else if err != nil {
		return modelCheck
	}
	return ""
}

func describeKey(o llm.Options) string {
	if o.APIKey == "" {
		return "none; to send one, set " + o.KeySource
	}
	return config.KeyHint(o.APIKey) + " from " + o.KeySource
}

func describeWindow(tokens int) string {
	if tokens == 0 {
		return "window unknown (context_window sets it)"
	}
	return fmt.Sprintf("window of %d tokens", tokens)
}

func nearestModels(name string, models []string) string {
	slices.SortStableFunc(models, func(a, b string) int {
		return levenshtein.ComputeDistance(name, a) - levenshtein.ComputeDistance(name, b)
	})
	return words.Some(models, 3)
}

func (d *doctor) checkServers() {
	if len(d.settings.MCP) == 0 {
		d.report(passed, "MCP", "no servers")
		return
	}
	servers := d.startServers(d.ctx, func(string) {}) // their status says the same
	defer servers.Close()
	servers.Tools(d.ctx) // waits for them
	for _, status := range servers.Status() {
		if status.State == mcp.Ready {
			d.report(passed, "MCP", status.String())
		} else {
			d.report(failed, "MCP", status.String()+"\nFix: correct or remove the server in config.toml or .mcp.json; one that is slow to install may work the next time")
		}
	}
}

// checkCommands does not fail for a missing sandbox, which some systems cannot have.
func (d *doctor) checkCommands() {
	sh := shell.New(shell.Options{Dir: d.workspace.Root, Env: d.settings.Environment()})
	defer sh.Close()
	if err := sh.Check(); err != nil {
		d.report(failed, "shell", err.Error())
	} else {
		d.report(passed, "shell", shell.Name)
	}
	if err := d.sandbox(); err != nil {
		d.report(warned, "sandbox", "none: "+err.Error()+"\nApprovals and rules still apply; allowed commands run unconfined")
	} else {
		d.report(passed, "sandbox", "commands that run unasked are confined")
	}
}
