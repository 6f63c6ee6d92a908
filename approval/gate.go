package approval

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"rein/approval/bash"
	"rein/internal/secret"
	"rein/tools"
)

// Options set up a gate.
type Options struct {
	Workspace        tools.Workspace
	Mode             Mode
	Allow, Ask, Deny []Rule
	Sandbox          func() error   // fails if commands cannot be confined here; nil if they are not to be
	Seal             func() error   // fails if commands cannot be rehearsed here; nil if they are not to be
	Private          []string       // rein's settings and state folders, which are secret but for the skills in them
	Scripts          []string       // the files that hooks run, which are as sensitive as the settings that name them
	Secrets          *secret.Keeper // lists secret files; nil does too, but remembers nothing
	// WouldLose returns the first thing at or below the paths that undo could not bring back. If it is nil, undo covers all.
	WouldLose func(ctx context.Context, paths ...string) (name string, lost bool)
}

// Gate judges actions. It is safe for concurrent use.
type Gate struct {
	mu     sync.RWMutex
	policy policy
}

// New returns a gate.
func New(options Options) *Gate { return &Gate{policy: newPolicy(options)} }

func (g *Gate) current() policy {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return g.policy
}

// Allow adds allow rules.
func (g *Gate) Allow(rules ...Rule) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.policy.allow = slices.Concat(g.policy.allow, bind(rules, Allow, g.policy.workspace))
}

// Mode returns the current mode.
func (g *Gate) Mode() Mode { return g.current().mode }

// SetMode changes the mode.
func (g *Gate) SetMode(mode Mode) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.policy.mode = mode
}

// Hidden reports whether searches must leave out an absolute, clean path: it is a secret, or under a deny or ask
// rule for reading. It goes by the name alone, so whoever follows a link asks about its target too.
func (g *Gate) Hidden(path string) bool {
	p := g.current()
	return p.protection(path) != bash.Open
}

// Restriction says why only reading is allowed, in the words that a denial uses.
type Restriction string

// The restrictions.
const (
	Unrestricted Restriction = ""
	InPlanMode   Restriction = "plan mode"
	InReview     Restriction = "a review" // the turn of /review
)

// Judge decides on an action without running any of it. A command may take a look at many files
// and at git; if ctx ends meanwhile, it is denied at once.
func (g *Gate) Judge(ctx context.Context, action *tools.Action, restriction Restriction) Verdict {
	p := g.current()
	r := &ruling{policy: &p, restriction: restriction}
	switch action.Kind {
	case tools.Internal:
		return Verdict{Effect: Allow, Reason: "it changes nothing by itself"}
	case tools.Proposal:
		return Verdict{Effect: Ask, Reason: "a plan needs approval"}
	case tools.Read:
		for _, path := range action.Paths {
			r.fileRead(path)
		}
	case tools.Write:
		r.fileEdits(action.Paths)
	case tools.Run:
		return r.run(ctx, action)
	case tools.Fetch:
		r.fetch(action)
	case tools.MCP:
		r.mcpCall(action.Title)
	default:
		r.note(forbidden, fmt.Sprintf("unknown kind of action %q", action.Kind))
	}
	return r.verdict()
}
