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
// The checks that cost something come last.
func (r *ruling) canRehearse(ctx context.Context, action *tools.Action) bool {
	p := r.policy
	stopped := r.stage >= askedByMode || r.restriction != Unrestricted
	if !stopped || r.guarded || r.readsOnly() || p.seal == nil || action.Background || action.Unsandboxed {
		return false
	}
	// In the seal, TMPDIR names a private folder, so what the command left there would be lost.
	if argv.ContainsAny(action.Command, "$TMPDIR", "${TMPDIR") {
		r.cannotSeal("it names a temporary folder")
	}
	if r.unsealable != "" || p.seal() != nil {
		return false
	}
	if name, err := p.bashOptions("").RuledInGit(ctx, repo.Root(p.workspace.Root), true); name != "" || err != nil {
		r.cannotSeal("git holds a file that a rule closes")
	}
	return r.unsealable == "" && ctx.Err() == nil
}

// cannotSeal records the first reason why the seal would give a command a false answer.
func (r *ruling) cannotSeal(reason string) { r.unsealable = cmp.Or(r.unsealable, reason) }

// uses notes a path that a command names. One outside the repository rules a rehearsal out.
func (r *ruling) uses(name tools.Path) {
	if r.unsealable == "" && !r.policy.inRepository(name.Real) && !argv.In(name.Given, "/dev/zero /dev/random /dev/urandom") && !r.linksToProgram(name) {
		r.cannotSeal("it names " + argv.Brief(r.show(name.Given)) + ", outside the repository")
	}
}

// linksToProgram reports whether a path is a link such as .venv/bin/python. That is worth rehearsing:
// if the seal cannot see the program, the rehearsal finds that out.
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
	return r.guarded
}

// mayUse is like uses, for a text that may be no path at all. /tmp/new.log is one; sed's /TODO/d and a route such as /api/users are not.
func (r *ruling) mayUse(name tools.Path) {
	top, _, _ := strings.Cut(strings.TrimPrefix(filepath.ToSlash(name.Given), "/"), "/")
	if r.unsealable != "" || top == "" || (argv.Word{Text: name.Given}).IsStream() {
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

// landing judges what a rehearsed command changed. The receiver is the ruling on its command line.
func (r *ruling) landing(changed *rehearsal.Outcome) Verdict {
	l := &ruling{policy: r.policy, restriction: r.restriction, concern: "it changes files"}
	if changed.Git != "" {
		l.needs(ModeAll, "it changes git's own state", noRule)
	}
	if changed.TooLarge {
		l.needs(ModeAll, "this cannot be undone: it changes more than undo can keep", noRule)
	}
	if r.stage == irreversible {
		l.alwaysAsk(irreversible, "outside a rehearsal "+r.reason)
	}
	asksAboutCommand := l.stage >= askedByMode
	l.changedPaths(changed)
	// No rule for paths lifts those three questions. A rule for the command does, since it is then not rehearsed.
	if asksAboutCommand && !l.guarded {
		l.rules, l.beyondRules = r.rules, r.beyondRules
	}
	l.reason = cmp.Or(l.reason, "it changed only build output")
	return l.verdict()
}

// changedPaths judges the paths that a rehearsed command changed, as those of edits are judged.
func (r *ruling) changedPaths(changed *rehearsal.Outcome) {
	p := r.policy
	turnTo := func(name string) tools.Path {
		r.subject = argv.Brief(r.show(name))
		return tools.Path{Given: name, Real: name}
	}
	for _, name := range changed.Paths {
		r.guardWrite(turnTo(name))
		if _, inside := p.workspace.Rel(name); !inside && !p.control(spelling.Fold(name)) { // a git folder by another name
			r.alwaysAsk(sensitive, r.subject+controlsPrograms)
		}
	}
	among := spreadOf(changed.Files, func(c change.Change) string { return c.Path })
	for _, rel := range changed.Ignored {
		file := turnTo(filepath.Join(p.workspace.Root, rel))
		r.permit(tools.Write, file, ModeAll, "it deletes or overwrites what git ignores", r.writeRule(file, among))
	}
	for _, rel := range changed.BuildOutput {
		if argv.In(path.Base(rel), installedFolders) {
			folder := turnTo(filepath.Join(p.workspace.Root, rel))
			r.permit(tools.Write, folder, ModeAll, "it changes installed packages", ruleAround(tools.Write, "", rel, "/**"))
		}
	}
	for i, c := range changed.Files {
		// A folder that comes or goes with a file needs no rule of its own. A file that it replaces does, and so does a new mode.
		holdsNext := i+1 < len(changed.Files) && path.Dir(changed.Files[i+1].Path) == c.Path
		if !holdsNext || !c.IsFolder() || c.Before.Exists() && c.After.Exists() {
			r.permitWrite(turnTo(filepath.Join(p.workspace.Root, c.Path)), among)
		}
	}
	r.subject = ""
}
