package approval

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"rein/approval/argv"
	"rein/approval/bash"
	"rein/approval/spelling"
	"rein/internal/folders"
	"rein/internal/paths"
	"rein/internal/repo"
	"rein/internal/secret"
	"rein/tools"
)

// skillsFolder is the part of the settings folder that holds no keys.
const skillsFolder = "skills"

// policy is what a gate judges by. Its slices are replaced and never written to, so a copy needs no lock.
type policy struct {
	workspace     tools.Workspace
	repository    string // the workspace itself, if it lies in none
	mode          Mode
	allow         ruleList
	strict        ruleList // the deny rules, then the ask rules
	sandbox       func() error
	seal          func() error
	private       []string // rein's own folders, and ~/.npmrc
	privateFolded []string // the same, folded
	skills        []string // the user's own, which are there for the model to read
	scripts       []string // of hooks, folded

	secrets   *secret.Keeper
	tracked   *bash.Tracked
	ruled     *folders.Cache // finds the paths that strict closes to reading
	wouldLose func(context.Context, ...string) (string, bool)
}

func newPolicy(options Options) policy {
	w := options.Workspace
	p := policy{
		workspace: w, mode: options.Mode, sandbox: options.Sandbox, seal: options.Seal, repository: cmp.Or(repo.Root(w.Root), w.Root),
		secrets: options.Secrets, wouldLose: options.WouldLose,
		allow: bind(options.Allow, Allow, w),
	}
	p.setStrict(slices.Concat(bind(options.Deny, Deny, w), bind(options.Ask, Ask, w)))
	for _, script := range options.Scripts {
		p.scripts = append(p.scripts, spelling.Fold(script))
	}
	p.skills = []string{w.Resolve("~/.agents/skills").Real}
	for _, dir := range append(slices.Clip(options.Private), "~/.npmrc") {
		if path := w.Resolve(dir); dir != "" {
			p.private = append(p.private, path.Real)
			p.privateFolded = append(p.privateFolded, spelling.Fold(path.Given), spelling.Fold(path.Real))
			p.skills = append(p.skills, w.Resolve(filepath.Join(dir, skillsFolder)).Real)
		}
	}
	return p
}

func (p *policy) bashOptions(dir string) bash.Options {
	return bash.Options{
		Workspace: p.workspace, Dir: dir, Protection: p.protection, AnyRuled: p.anyStrict(tools.Read) != nil,
		Private: p.private, Secrets: p.secrets, Tracked: p.tracked,
	}
}

func (p *policy) confines() bool { return p.sandbox != nil && p.sandbox() == nil }

func (p *policy) inRepository(name string) bool { return paths.Contains(p.repository, name) }

// secret reports whether a path is a secret file, or lies in one of rein's own folders.
func (p *policy) secret(kind tools.Kind, name, folded string) bool {
	respelt := len(folded) != len(name) || !strings.EqualFold(folded, name) // in more than letter case, which IsFile ignores
	return secret.IsFile(name) || respelt && secret.IsFileName(folded) || slices.ContainsFunc(p.privateFolded, func(dir string) bool {
		rest, inside := spelling.Under(dir, folded)
		_, skill := spelling.Under(skillsFolder, rest)
		return inside && (!skill || kind != tools.Read)
	})
}

// open reports whether a real path lies where reading needs no approval.
func (p *policy) open(name string) bool {
	_, inside := p.workspace.Rel(name)
	return inside || slices.ContainsFunc(p.skills, func(dir string) bool { return paths.Contains(dir, name) })
}

// control reports whether writing a folded path could change what git or rein runs.
func (p *policy) control(folded string) bool {
	if slices.Contains(p.scripts, folded) {
		return true
	}
	if rest, inside := spelling.Under(spelling.Fold(p.workspace.Root), folded); inside {
		folded = "/" + rest
	}
	return argv.ContainsAny(folded+"/", "/.git/", "/.rein/", "/.mcp.json/")
}

// strictFor returns the deny or ask rule for a folded path, or nil.
func (p *policy) strictFor(kind tools.Kind, folded string) *Rule {
	return p.strict.first(kind, func(rule *Rule) bool { return rule.matchesPath(folded) })
}

// strictBelow returns a deny or ask rule for writing somewhere below a folded path, or nil.
func (p *policy) strictBelow(folded string) *Rule {
	return p.strict.first(tools.Write, func(rule *Rule) bool {
		_, inside := spelling.Under(folded, rule.places[0].base)
		return inside
	})
}

// anyStrict returns the first deny or ask rule of a kind, or nil.
func (p *policy) anyStrict(kind tools.Kind) *Rule {
	return p.strict.first(kind, func(*Rule) bool { return true })
}

// allowFor returns the allow rule for a path, or nil.
func (p *policy) allowFor(kind tools.Kind, name string) *Rule {
	return p.allow.first(kind, func(rule *Rule) bool { return rule.matchesPath(filepath.ToSlash(name)) })
}

// allowNaming returns the allow rule that spells out a path, or nil.
func (p *policy) allowNaming(kind tools.Kind, name string) *Rule {
	return p.allow.first(kind, func(rule *Rule) bool { return rule.places[0].below == "" && rule.matchesPath(filepath.ToSlash(name)) })
}

// allowRun returns the allow rule for the words of a call, or nil.
func (p *policy) allowRun(words []argv.Word) *Rule {
	if argv.AnyUnsure(words) {
		return nil
	}
	return p.allow.first(tools.Run, func(rule *Rule) bool {
		return rule.words.Matches(words, p.workspace.Home) && !rule.outgrownBy(words, p.workspace.Home)
	})
}

// protection says whether a search may show a path unasked.
func (p *policy) protection(name string) bash.Protection {
	switch folded := spelling.Fold(name); {
	case p.strictFor(tools.Read, folded) != nil:
		return bash.Ruled
	case p.secret(tools.Read, name, folded) && p.allowNaming(tools.Read, name) == nil:
		return bash.Secret
	}
	return bash.Open
}
