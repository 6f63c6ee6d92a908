package approval

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"rein/approval/argv"
	"rein/approval/bash"
	"rein/approval/spelling"
	"rein/internal/crash"
	"rein/internal/shell"
	"rein/tools"
)

func (r *ruling) command(ctx context.Context, action *tools.Action) {
	if action.Unsandboxed && r.policy.sandbox {
		r.alwaysAsk(sensitive, "it would run outside the sandbox")
	}
	if err := shell.Validate(action.Command); err != nil {
		r.note(forbidden, err.Error())
		return
	}
	// The reader heeds ctx too, but cannot within a call to the file system. So it works apart, on a copy.
	c := &commandRuling{ruling: *r, covering: map[*bash.Call]*Rule{}}
	text, dir, done := action.Command, action.Dir, make(chan error, 1)
	go func() { done <- crash.AsError(func() error { c.judge(ctx, text, dir); return nil }) }()
	select {
	case fault := <-done:
		if fault != nil {
			panic(fault) // on the caller's goroutine, where it costs one step
		}
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		r.note(forbidden, "it was interrupted before a verdict")
		return
	}
	*r = c.ruling
}

// commandRuling applies the stages to the facts of a command.
type commandRuling struct {
	ruling
	covering   map[*bash.Call]*Rule // the allow rule that matches a call, or else the nearest wrapper around it
	mentioned  string               // a secret that was named where that alone does no harm
	readsBlind bool                 // something reads a path that is not known
}

func (c *commandRuling) judge(ctx context.Context, text, dir string) {
	p := c.policy
	options := bash.Options{Workspace: p.workspace, Dir: dir, Protection: p.protection, AnyRuled: p.anyStrict(tools.Read) != nil}
	c.change = bash.Read(ctx, text, options, c.apply)
	if c.readsBlind && c.mentioned != "" {
		c.alwaysAsk(sensitive, "it could read "+argv.Brief(c.mentioned)+", which may hold secrets")
	}
}

func (c *commandRuling) apply(fact bash.Fact) {
	switch fact := fact.(type) {
	case bash.Destruction:
		c.note(forbidden, "built-in deny-list: "+fact.What)
	case bash.Overrun:
		c.note(forbidden, fact.Reason)
	case *bash.Call:
		c.call(fact)
	case bash.Access:
		c.access(fact)
	case bash.Encounter:
		c.couldMatch(c.policy.strictFor(tools.Read, spelling.Fold(fact.Path)))
	case bash.Gap:
		c.couldMatch(c.policy.anyStrict(fact.Kind))
	case bash.Unseen:
		c.alwaysAsk(sensitive, fact.Reason)
	case bash.Mention:
		c.mention(fact.Word)
	case bash.Change:
		c.permitChange(fact)
	default:
		c.note(forbidden, fmt.Sprintf("unknown kind of fact %T", fact))
	}
}

// call applies the deny and ask rules to one program, and finds the allow rule that covers it.
func (c *commandRuling) call(call *bash.Call) {
	catching := func(maybe bool) *Rule {
		return c.policy.strict.first(tools.Run, func(rule *Rule) bool {
			return rule.catches(call.Name, call.Args, c.policy.workspace.Home, maybe)
		})
	}
	c.strictRule(catching(false))
	c.couldMatch(catching(true))
	if rule := cmp.Or(c.policy.allowRun(call.Words), c.covering[call.Outer]); rule != nil {
		c.covering[call] = rule
	}
}

// couldMatch asks about a deny or ask rule, or nil, that matches for some value of what is not known.
func (c *commandRuling) couldMatch(rule *Rule) {
	if rule != nil {
		c.alwaysAsk(askedByRule, "it could match the "+rule.describe())
	}
}

// permitChange is the last stage for what is not read-only.
func (c *commandRuling) permitChange(change bash.Change) {
	switch {
	case len(change.Args) == 0, change.Outside:
		c.needs(ModeAll, change.Reason, "")
	case c.allowRule(c.policy.allowRun(slices.Concat(change.Env, change.Args))):
	case change.Wrapped: // whatever allows the wrapper, as a whole, allows this
	case change.Scripted:
		c.needs(ModeAll, change.Reason, "")
	default:
		c.needs(ModeAll, change.Reason, runRule(change.Env, change.Args))
	}
}

func (c *commandRuling) access(a bash.Access) {
	switch a.Use {
	case bash.Lists:
		c.mention(a.Word)
		c.permitReads(a)
	case bash.Reads:
		c.guard(tools.Read, a)
		c.permitReads(a)
	case bash.MayRead:
		c.guard(tools.Read, a)
	case bash.Writes:
		c.guard(tools.Write, a)
		for _, tree := range a.Trees {
			c.strictRule(c.policy.strictBelow(spelling.Fold(tree.Given)))
		}
	case bash.RedirectTo:
		c.guard(tools.Write, a)
		for _, path := range a.Paths {
			c.permit(tools.Write, path, ModeAll, "it writes "+argv.Brief(a.Word.Text))
		}
	}
}

// guard applies the deny and ask rules to an access, and asks about what is sensitive.
func (c *commandRuling) guard(kind tools.Kind, a bash.Access) {
	if a.Blind {
		c.readsBlind = c.readsBlind || kind == tools.Read
		c.couldMatch(c.policy.anyStrict(kind))
	}
	if a.Blind || a.Word.Pattern != "" {
		if namesSecret(a.Word) || kind == tools.Write && c.policy.control("/"+spelling.FoldCase(a.Word.Text)) {
			c.alwaysAsk(sensitive, argv.Brief(a.Word.Text)+" could name a sensitive file")
		}
	}
	rule := c.covering[a.By]
	spelt := rule != nil && rule.spells(a.Word, c.policy.workspace.Home)
	for _, path := range a.Paths {
		c.guardRules(kind, path)
		if !spelt {
			c.guardSensitive(kind, path)
		}
	}
}

// permitReads lets a call that an allow rule covers read outside the workspace.
func (c *commandRuling) permitReads(a bash.Access) {
	for _, path := range a.Paths {
		c.guardRules(tools.Read, path)
		if !c.policy.open(path.Real) && !c.allowRule(c.covering[a.By]) {
			c.permitRead(path)
		}
	}
}

// mention notes a secret's name, which does no harm unless it then flows to a program that reads it.
func (c *commandRuling) mention(w argv.Word) {
	for _, name := range w.Values() {
		if c.mentioned == "" && namesSecret(argv.Word{Text: name, Pattern: w.Pattern}) {
			c.mentioned = name
		}
	}
}
