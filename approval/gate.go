package approval

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"rein/internal/crash"
	"rein/internal/shell"
	"rein/tools"
)

// ParseMode reads a mode's name.
func ParseMode(name string) (Mode, error) {
	switch mode := Mode(strings.ToLower(strings.TrimSpace(name))); mode {
	case ModeAsk, ModeEdits, ModeAll:
		return mode, nil
	}
	return "", fmt.Errorf("unknown approval mode %q: use ask, edits or all", name)
}

func (m Mode) rank() int { return slices.Index([]Mode{ModeAsk, ModeEdits, ModeAll}, m) }

// Options set up a gate.
type Options struct {
	Workspace        tools.Workspace
	Mode             Mode
	Allow, Ask, Deny []Rule
	Sandbox          bool     // it is on and the system has one
	Private          []string // rein's settings and state folders, which are secret but for the skills in them
}

// Gate judges actions. It is safe for concurrent use.
type Gate struct {
	mu     sync.RWMutex
	policy policy
}

// policy is what a gate judges by. Its slices are never written to, so a copy needs no lock.
type policy struct {
	workspace tools.Workspace
	mode      Mode
	allow     []Rule
	strict    []Rule // the deny rules, then the ask rules
	sandbox   bool
	private   []string // folded
	skills    []string // the user's own, which are there for the model to read
}

// New returns a gate.
func New(options Options) *Gate {
	w := options.Workspace
	p := policy{
		workspace: w, mode: options.Mode, sandbox: options.Sandbox,
		allow:  bind(options.Allow, Allow, w),
		strict: slices.Concat(bind(options.Deny, Deny, w), bind(options.Ask, Ask, w)),
	}
	for _, dir := range append(slices.Clip(options.Private), "~/.npmrc") {
		if path := w.Resolve(dir); dir != "" {
			p.private = append(p.private, fold(path.Given), fold(path.Real))
			p.skills = append(p.skills, filepath.ToSlash(w.Resolve(filepath.Join(dir, skillsFolder)).Real))
		}
	}
	return &Gate{policy: p}
}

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
	return p.hidden(path)
}

// Judge decides on an action without running any of it. A command may take a look at many files
// and at git; if ctx ends meanwhile, it is denied at once.
func (g *Gate) Judge(ctx context.Context, action *tools.Action, planning bool) Verdict {
	r := &ruling{policy: g.current()}
	switch action.Kind {
	case tools.Internal:
		return Verdict{Effect: Allow, Reason: "it changes nothing by itself"}
	case tools.Proposal:
		return Verdict{Effect: Ask, Reason: "a plan needs approval"}
	case tools.Read:
		r.guard(tools.Read, action.Path)
		r.permitRead(action.Path)
	case tools.Write:
		r.fileEdit(action.Path)
	case tools.Run:
		r.run(ctx, action)
	case tools.Fetch:
		r.fetch(action)
	case tools.MCP:
		r.changes("an MCP tool could change things")
		r.named(tools.MCP, action.Title, "", "MCP calls need approval")
	default:
		r.note(forbidden, fmt.Sprintf("unknown kind of action %q", action.Kind))
	}
	verdict := r.verdict(planning)
	if action.Kind == tools.Run && verdict.Effect == Allow && r.sandbox {
		verdict.Confine = shell.InWorkspace
		if r.change == "" {
			verdict.Confine = shell.ReadOnly
		}
	}
	return verdict
}

func (r *ruling) fileEdit(path tools.Path) {
	if name, inside := r.workspace.Rel(path.Real); !inside {
		r.note(forbidden, "file tools never write outside the workspace: "+name)
	}
	r.changes("it edits a file")
	r.guard(tools.Write, path)
	r.guardRules(tools.Read, path) // a failed edit answers with lines of the file
	r.permit(tools.Write, path, ModeEdits, "edits need approval")
}

func (r *ruling) run(ctx context.Context, action *tools.Action) {
	if action.Unsandboxed && r.sandbox {
		r.ask(sensitive, "it would run outside the sandbox", "", "")
	}
	if err := shell.Validate(action.Text); err != nil {
		r.note(forbidden, err.Error())
		return
	}
	// The judge heeds ctx too, but cannot within a call to the file system. So it works apart, on a copy.
	own, text, done := *r, action.Text, make(chan any, 1)
	go func() {
		defer crash.Guard()
		defer func() { done <- recover() }()
		judgeCommand(ctx, &own, text)
	}()
	select {
	case fault := <-done:
		if fault != nil {
			panic(fault)
		}
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		r.note(forbidden, "it was interrupted before a verdict")
		return
	}
	*r = own
}

func (r *ruling) fetch(action *tools.Action) {
	if action.Private {
		r.ask(sensitive, action.Host+" is a local or private address", "", "")
	}
	r.named(tools.Fetch, action.Host, action.Port, "fetching from "+action.Host+" needs approval")
}

// named judges an action whose target is just a name.
func (r *ruling) named(kind tools.Kind, name, port, reason string) {
	matches := func(rule *Rule) bool { return rule.matchesName(name, port) }
	r.strictRule(first(r.strict, kind, matches))
	if !r.allowRule(first(r.allow, kind, matches)) {
		r.needs(ModeAll, reason, exactRule(kind, name))
	}
}
