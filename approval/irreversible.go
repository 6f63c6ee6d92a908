package approval

import (
	"os"
	"slices"

	"rein/approval/argv"
	"rein/approval/bash"
	"rein/approval/spelling"
	"rein/internal/paths"
	"rein/tools"
)

// cannotBeUndone asks in every mode, unless an allow rule for the call or a wrapper around it holds all the words
// that make it so. For git push --force those are push and --force, so run(git push *) is not enough.
func (c *commandRuling) cannotBeUndone(what string, call *bash.Call, words []argv.Word) {
	home, offered := c.policy.workspace.Home, noRule
	for by := call; by != nil && !by.Outside && !argv.AnyUnsure(words); by = by.Outer {
		spellsOut := func(rule *Rule) bool {
			missing := func(w argv.Word) bool { return !rule.holds(w, home) }
			return !argv.AnyUnsure(by.Words) && rule.words.Matches(by.Words, home) && !slices.ContainsFunc(words, missing)
		}
		if c.allowRule(c.policy.allow.first(tools.Run, spellsOut)) {
			return
		}
		if rule, err := ParseRule(string(runRule(nil, by.Words)), ""); offered == noRule && err == nil && spellsOut(&rule) {
			offered = offer(rule.Text)
		}
	}
	c.ask(irreversible, "this cannot be undone: "+what, offered, noMode)
}

// Deletion asks if undo could not bring something back.
func (c *commandRuling) Deletion(by *bash.Call, words []argv.Word, paths []string) {
	paths = slices.DeleteFunc(paths, c.policy.temporary)
	if c.policy.wouldLose == nil || len(paths) == 0 {
		return
	}
	if name, lost := c.policy.wouldLose(c.ctx, paths...); lost {
		c.cannotBeUndone("undo does not cover "+argv.Brief(c.show(c.policy.workspace.Resolve(name).Given)), by, words)
	}
}

// temporary reports whether a real path lies in a folder for temporary files. The workspace, its repository and
// the home folder may lie there too; what is in or around them does not count.
func (p *policy) temporary(name string) bool {
	w := p.workspace
	if spelling.Holds(w.Root, name) {
		return false
	}
	for _, temp := range append(paths.Temporary(), os.TempDir()) {
		temp = w.Resolve(spelling.FromBash(temp)).Real
		touches := func(own string) bool {
			return spelling.Holds(temp, own) && (spelling.Holds(own, name) || spelling.Holds(name, own))
		}
		if spelling.Holds(temp, name) && name != temp && !slices.ContainsFunc([]string{w.Root, p.repository, w.Home}, touches) {
			return true
		}
	}
	return false
}
