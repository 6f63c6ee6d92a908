// Package approval is the one gate: an action goes in, a verdict and its reason come out.
package approval

import "rein/internal/shell"

// Mode says how much runs without asking.
type Mode string

// The modes, from the most careful.
const (
	ModeAsk   Mode = "ask"
	ModeEdits Mode = "edits"
	ModeAll   Mode = "all"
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
	// Confine is the sandbox for an allowed command.
	Confine shell.Confinement
	// Rules are the narrowest allow rules that would lift an Ask; none if no rule can.
	Rules []string
	// Mode is the most careful mode that would lift an Ask; empty if no mode can.
	Mode Mode
}
