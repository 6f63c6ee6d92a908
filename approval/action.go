package approval

import (
	"path/filepath"
	"strings"

	"rein/approval/argv"
	"rein/approval/spelling"
	"rein/tools"
)

func (r *ruling) fileRead(path tools.Path) {
	r.guardRules(tools.Read, path)
	r.guardSensitive(tools.Read, path)
	r.permitRead(path)
}

// fileEdits judges the paths of an edit or a patch. Of several, the reason names the one that decided.
func (r *ruling) fileEdits(paths []tools.Path) {
	r.concern = "it edits a file"
	among := spreadOf(paths, func(path tools.Path) string { return r.show(path.Real) })
	for _, path := range paths {
		name, inside := r.policy.workspace.Rel(path.Real)
		if len(paths) > 1 {
			r.subject = argv.Brief(r.show(path.Given))
		}
		if !inside {
			r.note(forbidden, "file tools never write outside the workspace: "+name)
		}
		r.guardWrite(path)
		r.permitWrite(path, among)
	}
	r.subject = ""
}

func (r *ruling) guardWrite(path tools.Path) {
	r.guardRules(tools.Write, path)
	r.guardSensitive(tools.Write, path)
	r.guardRules(tools.Read, path) // a failed edit answers with lines of the file
}

// spread counts the files that change together, and those of them at the top of the workspace.
type spread struct{ files, atTop int }

func spreadOf[File any](files []File, name func(File) string) spread {
	among := spread{files: len(files)}
	for _, file := range files {
		if !strings.Contains(name(file), "/") {
			among.atTop++
		}
	}
	return among
}

// permitWrite is the last stage for one of the paths that change together.
func (r *ruling) permitWrite(path tools.Path, among spread) {
	r.permit(tools.Write, path, ModeEdits, "edits need approval", r.writeRule(path, among))
}

// writeRule offers the path itself or, for one of many, its top folder or its type, as in write(src/**) and write(*.go).
func (r *ruling) writeRule(path tools.Path, among spread) offer {
	name := r.show(path.Real)
	switch top, _, nested := strings.Cut(name, "/"); {
	case among.files <= maxSuggestions:
	case nested:
		return ruleAround(tools.Write, "", top, "/**")
	case among.atTop > maxSuggestions/2 && filepath.Ext(name) != "" && name[0] != '.':
		return ruleAround(tools.Write, "*", filepath.Ext(name), "")
	}
	return exactRule(tools.Write, name)
}

func (r *ruling) fetch(action *tools.Action) {
	if action.Private {
		r.alwaysAsk(sensitive, action.Host+" is a local or private address")
	}
	r.named(tools.Fetch, action.Host, action.Port, "fetching from "+action.Host+" needs approval")
}

func (r *ruling) mcpCall(name string) {
	r.concern = "an MCP tool could change things"
	r.named(tools.MCP, name, "", "MCP calls need approval")
}

// named judges an action whose target is just a name.
func (r *ruling) named(kind tools.Kind, name, port, reason string) {
	matches := func(rule *Rule) bool { return rule.matchesName(name, port) }
	r.strictRule(r.policy.strict.first(kind, matches))
	if !r.allowRule(r.policy.allow.first(kind, matches)) {
		r.needs(ModeAll, reason, exactRule(kind, name))
	}
}

// guardRules applies the deny and ask rules to a path.
func (r *ruling) guardRules(kind tools.Kind, path tools.Path) {
	for _, name := range spelling.Names(path) {
		r.strictRule(r.policy.strictFor(kind, spelling.Fold(name)))
	}
}

const controlsPrograms = " controls what git or rein runs"

// guardSensitive asks about a secret, or a write to what controls git or rein, unless an allow rule names it.
func (r *ruling) guardSensitive(kind tools.Kind, path tools.Path) {
	for _, name := range spelling.Names(path) {
		reason := ""
		if folded := spelling.Fold(name); r.policy.secret(kind, name, folded) {
			reason = " may hold secrets"
		} else if kind == tools.Write && r.policy.control(folded) {
			reason = controlsPrograms
		}
		if reason != "" && !r.allowRule(r.policy.allowNaming(kind, name)) {
			r.ask(sensitive, argv.Brief(r.show(name))+reason, exactRule(kind, r.show(name)), noMode)
		}
	}
}

// permitRead is the last stage for a read.
func (r *ruling) permitRead(path tools.Path) {
	if !r.policy.open(path.Real) {
		name := r.show(path.Real)
		r.permit(tools.Read, path, ModeAll, "it reads outside the workspace: "+argv.Brief(name), exactRule(tools.Read, name))
	}
}

// permit goes by where a path really leads, so a link cannot borrow another path's rule.
func (r *ruling) permit(kind tools.Kind, path tools.Path, mode Mode, reason string, rule offer) {
	if !r.allowRule(r.policy.allowFor(kind, path.Real)) {
		r.needs(mode, reason, rule)
	}
}

func (r *ruling) show(name string) string { return spelling.Show(r.policy.workspace, name) }
