package approval

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"strings"

	"rein/approval/argv"
	"rein/approval/spelling"
	"rein/internal/change"
	"rein/internal/rehearsal"
	"rein/internal/repo"
	"rein/tools"
)

// installedFolders land like build output, but no build makes them again, and the user's own commands run what they hold.
const installedFolders = "node_modules vendor .venv venv Pods"

// canRehearse reports whether a rehearsal may take the place of the question, or of plan mode's denial.
// The tests that cost something come last.
func (r *ruling) canRehearse(ctx context.Context, action *tools.Action, planning bool) bool {
	p := r.policy
	held := r.stage >= askedByMode || planning
	if !held || r.asksFirst || r.readsOnly() || p.seal == nil || action.Background || action.Unsandboxed {
		return false
	}
	// A sealed command inherits it, and finds a private folder there.
	if argv.ContainsAny(action.Command, "$TMPDIR", "${TMPDIR") {
		r.needsOutside("it names a temporary folder")
	}
	if r.outside != "" || p.seal() != nil {
		return false
	}
	if name, err := p.bashOptions("").RuledInGit(ctx, repo.Root(p.workspace.Root), true); name != "" || err != nil {
		r.needsOutside("git holds a file that a rule closes")
	}
	return r.outside == "" && ctx.Err() == nil
}

// needsOutside records the first reason why the seal would give a command a false answer.
func (r *ruling) needsOutside(reason string) { r.outside = cmp.Or(r.outside, reason) }

// uses notes a path that a command names.
func (r *ruling) uses(name tools.Path) {
	if r.outside == "" && !r.policy.inRepository(name.Real) && !argv.In(name.Given, "/dev/zero /dev/random /dev/urandom") && !r.linksToProgram(name) {
		r.needsOutside("it names " + argv.Brief(r.show(name.Given)) + ", outside the repository")
	}
}

// linksToProgram is for a link such as .venv/bin/python. If its program is out of the seal's sight, running it is a wall.
func (r *ruling) linksToProgram(name tools.Path) bool {
	if !r.policy.inRepository(filepath.Clean(name.Given)) || filepath.Base(filepath.Dir(name.Real)) != "bin" {
		return false
	}
	info, err := os.Stat(name.Real)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

// Guards reports whether a rule or a sensitive path stands in the way of writing to an absolute path.
func (g *Gate) Guards(name string) bool {
	p := g.current()
	r := &ruling{policy: &p}
	r.guardWrite(tools.Path{Given: name, Real: name})
	return r.stage > askedByMode
}

// mayUse is uses for a text that may be no path at all. /tmp/new.log is one; sed's /TODO/d and a route such as /api/users are not.
func (r *ruling) mayUse(name tools.Path) {
	top, _, _ := strings.Cut(strings.TrimPrefix(filepath.ToSlash(name.Given), "/"), "/")
	if r.outside != "" || top == "" || (argv.Word{Text: name.Given}).IsStream() {
		return
	}
	if _, err := os.Lstat("/" + top); err == nil {
		r.uses(name)
	}
}

// mayUseStart looks at what is known of a word, such as /tmp/ in /tmp/$NAME.
func (r *ruling) mayUseStart(w argv.Word) {
	if known, _, _ := strings.Cut(w.Text, argv.Unknown); r.policy.seal != nil && path.IsAbs(known) && len(known) <= argv.MaxPath {
		r.mayUse(r.policy.workspace.Resolve(known))
	}
}

// landing judges what a rehearsed command changed, as edits are judged. The receiver is the ruling on its command line.
func (r *ruling) landing(changed *rehearsal.Outcome, planning bool) Verdict {
	p := r.policy
	l := &ruling{policy: p, concern: "it changes files"}
	for _, name := range changed.Paths {
		l.subject = argv.Brief(l.show(name))
		l.guardWrite(tools.Path{Given: name, Real: name})
		if _, inside := p.workspace.Rel(name); !inside && !p.control(spelling.Fold(name)) { // a git folder by another name
			l.alwaysAsk(sensitive, l.subject+" controls what git or rein runs")
		}
	}
	at := func(rel string) tools.Path {
		name := filepath.Join(p.workspace.Root, rel)
		l.subject = argv.Brief(l.show(name))
		return tools.Path{Given: name, Real: name}
	}
	among := spreadOf(changed.Files, func(c change.Change) string { return c.Path })
	for _, rel := range changed.Ignored {
		name := at(rel)
		l.permit(tools.Write, name, ModeAll, "it deletes or overwrites what git ignores", l.writeRule(name, among))
	}
	for _, rel := range changed.BuildOutput {
		if argv.In(path.Base(rel), installedFolders) && !l.allowRule(p.allowFor(tools.Write, at(rel).Real)) {
			l.needs(ModeAll, "it changes installed packages", folderRule(tools.Write, rel))
		}
	}
	for i, c := range changed.Files {
		// A folder that comes or goes with a file needs no rule of its own. A file that it replaces does, and so does a new mode.
		holdsNext := i+1 < len(changed.Files) && path.Dir(changed.Files[i+1].Path) == c.Path
		if !holdsNext || !c.IsFolder() || c.Before.Exists() && c.After.Exists() {
			l.permitWrite(at(c.Path), among)
		}
	}
	l.subject = ""

	// No rule for paths lifts what follows. One for the command does, since that is then not rehearsed.
	guarded, whole := l.stage > askedByMode, &ruling{policy: p}
	if changed.Git != "" {
		whole.needs(ModeAll, "it changes git's own state", noRule)
	}
	if changed.TooLarge {
		whole.needs(ModeAll, "this cannot be undone: it changes more than undo can keep", noRule)
	}
	if r.stage == irreversible {
		whole.alwaysAsk(irreversible, "outside a rehearsal "+r.reason)
	}
	if whole.stage < askedByMode {
		l.note(whole.stage, whole.reason)
		l.reason = cmp.Or(l.reason, "it changed only build output")
		return l.verdict(planning)
	}
	if l.ask(whole.stage, whole.reason, noRule, whole.verdict(false).Mode); !guarded {
		l.reason, l.rules, l.beyondRules = whole.reason, r.rules, r.beyondRules
	}
	return l.verdict(planning)
}
