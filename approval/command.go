package approval

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"rein/approval/argv"
	"rein/approval/bash"
	"rein/approval/program"
	"rein/approval/spelling"
	"rein/internal/crash"
	"rein/internal/shell"
	"rein/tools"
)

// run judges a command: by its line, and once it has been rehearsed by what came of that.
func (r *ruling) run(ctx context.Context, action *tools.Action) Verdict {
	r.command(ctx, action)
	if action.Changed != nil && r.stage < deniedByRule {
		return r.landing(action.Changed)
	}
	rehearse := action.Rehearsed == nil && r.canRehearse(ctx, action)
	verdict := r.verdict()
	switch {
	case verdict.Effect == Allow:
		verdict.ReadOnly, verdict.Confine = r.readsOnly(), r.confinement()
	case rehearse:
		verdict.Rehearse = true
	// In the other cases, the reason says why no rehearsal took the question's place.
	case action.Rehearsed != nil && r.stage == askedByMode:
		verdict.Reason = action.Rehearsed.Wall
	case action.Rehearsed != nil && verdict.Effect == Ask:
		verdict.Reason += "; " + action.Rehearsed.Wall
	case r.unsealable != "" && r.policy.seal != nil && (r.stage == askedByMode || r.stage == restricted) && !r.readsOnly():
		verdict.Reason += "; " + r.unsealable
	}
	return verdict
}

// confinement is the sandbox for a command that runs unasked.
func (r *ruling) confinement() shell.Confinement {
	switch {
	case !r.policy.confines():
		return shell.Unconfined
	case r.readsOnly():
		return shell.ReadOnly
	}
	return shell.InWorkspace
}

func (r *ruling) command(ctx context.Context, action *tools.Action) {
	if action.Unsandboxed && r.policy.confines() {
		r.alwaysAsk(sensitive, "it would run outside the sandbox")
	}
	if err := shell.Validate(action.Command); err != nil {
		r.note(forbidden, err.Error())
		return
	}
	// A call to the file system can hang where ctx cannot end it. So the command is read apart, with a copy of the ruling.
	c := &commandRuling{ruling: *r, ctx: ctx, covering: map[*bash.Call]*Rule{}}
	text, dir, done := action.Command, action.Dir, make(chan error, 1)
	go func() { done <- crash.AsError(func() error { c.judge(text, dir); return nil }) }()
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

// commandRuling applies the stages to the facts of a command. It is a [bash.Judge].
type commandRuling struct {
	ruling
	ctx        context.Context
	covering   map[*bash.Call]*Rule // the allow rule that matches a call, or else the nearest wrapper around it
	mentioned  []string             // secrets that are named where that alone does no harm, as in echo .env
	readsVague bool                 // something reads a path that is not known, which could be one of them
}

func (c *commandRuling) judge(text, dir string) {
	c.concern = bash.Read(c.ctx, text, c.policy.bashOptions(dir), c)
	if c.readsVague && c.mentioned != nil {
		c.alwaysAsk(sensitive, "it could read "+argv.Brief(c.mentioned[0])+", which may hold secrets")
	}
}

func (c *commandRuling) Forbidden(reason string) { c.note(forbidden, reason) }
func (c *commandRuling) Unseen(reason string)    { c.alwaysAsk(sensitive, reason) }
func (c *commandRuling) Unnamed(kind tools.Kind) { c.couldMatch(c.policy.anyStrict(kind)) }

func (c *commandRuling) Encounter(path string) {
	c.couldMatch(c.policy.strictFor(tools.Read, spelling.Fold(path)))
}

func (c *commandRuling) Mention(w argv.Word) {
	c.noteSecrets(w)
	c.mayUseStart(w)
}

// Call applies the deny and ask rules to one program, and finds the allow rule that covers it.
func (c *commandRuling) Call(call *bash.Call) {
	catching := func(maybe bool) *Rule {
		return c.policy.strict.first(tools.Run, func(rule *Rule) bool { return rule.catches(call, c.policy.workspace.Home, maybe) })
	}
	c.strictRule(catching(false))
	c.couldMatch(catching(true))
	for _, operation := range program.Irreversible(call.Name, call.Args) {
		c.cannotBeUndone(operation.What, call, operation.Words)
		c.guarded = c.guarded || !operation.Local()
	}
	c.cannotSeal(program.NeedsOutside(call.Name, call.Args))
	for _, path := range call.Paths {
		if !strings.HasPrefix(path.Given, "/usr/") && !strings.HasPrefix(path.Given, "/bin/") {
			c.uses(path)
		}
	}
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

// Change is the last stage for what is not read-only.
func (c *commandRuling) Change(change bash.Change) {
	reason := string(change.Concern)
	c.guarded = c.guarded || change.Concern == program.CutsMasks // the seal would let the secret through too
	switch {
	case change.Outside:
		c.needs(ModeAll, "it runs outside the workspace", noRule)
	case len(change.Args) == 0:
		c.needs(ModeAll, reason, noRule)
	case c.allowRule(c.policy.allowRun(slices.Concat(change.Env, change.Args))):
	case change.Wrapped: // whatever allows the wrapper, as a whole, allows this
	case change.Scripted:
		c.needs(ModeAll, reason, noRule)
	default:
		c.needs(ModeAll, reason, runRule(change.Env, change.Args))
	}
}

func (c *commandRuling) Access(a bash.Access) {
	for _, path := range a.Paths {
		if a.Use == bash.MayRead {
			c.mayUse(path)
		} else {
			c.uses(path)
		}
	}
	if a.Vague {
		c.mayUseStart(a.Word)
	}
	switch a.Use {
	case bash.Lists:
		c.noteSecrets(a.Word)
		c.permitReads(a)
	case bash.Reads:
		c.guard(tools.Read, a)
		c.permitReads(a)
	case bash.MayRead:
		c.guard(tools.Read, a)
	case bash.Writes:
		c.guard(tools.Write, a)
	case bash.Removes:
		c.guard(tools.Write, a)
		for _, tree := range a.Paths {
			c.strictRule(c.policy.strictBelow(spelling.Fold(tree.Given)))
		}
	case bash.RedirectTo:
		c.guard(tools.Write, a)
		for _, path := range a.Paths {
			c.permit(tools.Write, path, ModeAll, "it writes "+argv.Brief(a.Word.Text), exactRule(tools.Write, c.show(path.Real)))
		}
	}
}

// guard applies the deny and ask rules to an access, and asks about what is sensitive.
func (c *commandRuling) guard(kind tools.Kind, a bash.Access) {
	if a.Vague {
		c.readsVague = c.readsVague || kind == tools.Read
		c.couldMatch(c.policy.anyStrict(kind))
	}
	if a.Vague || a.Word.Pattern != "" {
		if namesSecret(a.Word) || kind == tools.Write && c.policy.control("/"+spelling.FoldCase(a.Word.Text)) {
			c.alwaysAsk(sensitive, argv.Brief(a.Word.Text)+" could name a sensitive file")
		}
	}
	rule := c.covering[a.By]
	namedByRule := rule != nil && a.Word.Pattern == "" && rule.holds(a.Word, c.policy.workspace.Home) // as in run(cat .env)
	for _, path := range a.Paths {
		c.guardRules(kind, path)
		if !namedByRule {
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

// noteSecrets remembers the secret files that a word names.
func (c *commandRuling) noteSecrets(w argv.Word) {
	for _, name := range w.Values() {
		if namesSecret(argv.Word{Text: name, Pattern: w.Pattern}) {
			c.mentioned = append(c.mentioned, name)
		}
	}
}
