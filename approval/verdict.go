package approval

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"rein/internal/change"
	"rein/internal/shell"
	"rein/tools"
)

// Effect is what the gate decided.
type Effect string

// The effects, from the mildest.
const (
	Allow Effect = "allow"
	Ask   Effect = "ask"
	Deny  Effect = "deny"
)

// Verdict is the gate's answer.
type Verdict struct {
	Effect Effect
	Reason string // the rule that decided, in words for the user and the model
	// Rehearse says that the command first runs in the seal. The rest of the verdict holds if that gives no answer.
	Rehearse bool
	// ReadOnly says that an allowed command only reads, whether or not a sandbox holds it to that.
	ReadOnly bool
	// Confine is the sandbox for an allowed command.
	Confine shell.Confinement
	// Rules are the narrowest allow rules that would lift an Ask; none if no rule can.
	Rules []string
	// Mode is the most careful mode that would lift an Ask; empty if no mode can.
	Mode Mode
}

// RulesFor returns Rules without those that are only for proposed files which the user has not kept.
func (v Verdict) RulesFor(proposed, kept []change.File) []string {
	return slices.DeleteFunc(slices.Clone(v.Rules), func(text string) bool {
		rule, _ := ParseRule(text, "") // the gate offers only valid ones
		covers := func(file change.File) bool {
			return doublestar.MatchUnvalidated(rule.pattern, file.Path) || doublestar.MatchUnvalidated(rule.pattern, file.From)
		}
		return rule.kind == tools.Write && slices.ContainsFunc(proposed, covers) && !slices.ContainsFunc(kept, covers)
	})
}

// Remedy names the flag or rule that would lift an Ask.
func (v Verdict) Remedy() string {
	var ways []string
	if v.Mode != noMode {
		ways = append(ways, "pass --approve "+string(v.Mode))
	}
	if len(v.Rules) > 0 {
		ways = append(ways, "add "+strings.Join(v.Rules, " and ")+" to rules.allow")
	}
	if len(ways) == 0 {
		return "No flag or allow rule lifts this: approve it on the screen."
	}
	return "To allow it, " + strings.Join(ways, ", or ") + "."
}
