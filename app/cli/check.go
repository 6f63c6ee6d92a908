package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"rein/app"
	"rein/approval"
	"rein/internal/safetext"
	"rein/tools"
)

func checkCommand(f *flags) *cobra.Command {
	check := &cobra.Command{
		Use:     "check COMMAND",
		Short:   "Say whether a shell command would be allowed, asked about or denied, and why; run nothing",
		Example: "  rein check 'git log --oneline | head'",
		Args:    cobra.MinimumNArgs(1),
		RunE: f.with(app.Open, func(ctx context.Context, p *app.Project, words []string) error {
			gate, err := p.NewGate()
			if err != nil {
				return err
			}
			text, restriction := strings.Join(words, " "), approval.Unrestricted
			if f.plan {
				restriction = approval.InPlanMode
			}
			verdict := gate.Judge(ctx, &tools.Action{Kind: tools.Run, Title: text, Subject: tools.Subject{Command: text}}, restriction)
			fmt.Println(safetext.Visible(explain(verdict)))
			warn(p.Untrusted())
			return nil
		}),
	}
	check.Flags().BoolVar(&f.plan, "plan", false, "judge it as in plan mode")
	return check
}

// explain starts with the effect, for scripts to read.
func explain(v approval.Verdict) string {
	switch {
	case v.Rehearse && v.Effect == approval.Deny:
		return "ask it is rehearsed in a sealed copy, and in plan mode nothing of it lands"
	case v.Rehearse:
		return "ask " + v.Reason + "; it is rehearsed in a sealed copy, and what it changes is judged\n" + v.Remedy()
	case v.Effect == approval.Ask:
		return "ask " + v.Reason + "\n" + v.Remedy()
	}
	return string(v.Effect) + " " + v.Reason
}
