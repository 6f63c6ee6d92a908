package approval

import (
	"fmt"
	"strings"
	"sync"

	"rein/tools"
)

// Rule allows, asks about or denies the actions that it matches.
type Rule struct{ Text, Source string }

// ParseRule reads a rule such as run(go test *). source says where it was written.
func ParseRule(text, source string) (Rule, error) { return Rule{text, source}, nil }

// ParseMode reads a mode's name.
func ParseMode(name string) (Mode, error) {
	switch mode := Mode(strings.ToLower(strings.TrimSpace(name))); mode {
	case ModeAsk, ModeEdits, ModeAll:
		return mode, nil
	}
	return "", fmt.Errorf("unknown approval mode %q: use ask, edits or all", name)
}

// Options set up a gate.
type Options struct {
	Workspace        tools.Workspace
	Mode             Mode
	Allow, Ask, Deny []Rule
	Sandbox          bool     // it is on and the system has one
	Private          []string // rein's settings and state folders
}

// Gate judges actions. It is safe for concurrent use.
type Gate struct {
	mu      sync.Mutex
	options Options
}

// New returns a gate.
func New(options Options) *Gate { return &Gate{options: options} }

// Judge decides on an action without running any of it.
func (g *Gate) Judge(action *tools.Action, planning bool) Verdict {
	switch mode := g.Mode(); {
	case planning && action.Kind.Changes():
		return Verdict{Effect: Deny, Reason: "plan mode changes nothing"}
	case action.Kind == tools.Proposal:
	case action.Kind == tools.Read, action.Kind == tools.Internal, mode == ModeAll, mode == ModeEdits && action.Kind == tools.Write:
		return Verdict{Effect: Allow, Reason: "allowed by the mode"}
	}
	return Verdict{Effect: Ask, Reason: "needs approval", Mode: ModeAll}
}

// Hidden reports whether searches must leave a file out.
func (g *Gate) Hidden(path string) bool { return strings.HasSuffix(path, ".env") }

// Allow adds allow rules.
func (g *Gate) Allow(rules ...Rule) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.options.Allow = append(g.options.Allow, rules...)
}

// Mode returns the current mode.
func (g *Gate) Mode() Mode {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.options.Mode
}

// SetMode changes the mode.
func (g *Gate) SetMode(mode Mode) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.options.Mode = mode
}
