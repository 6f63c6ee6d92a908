package bash

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"rein/approval/argv"
	"rein/approval/program"
	"rein/approval/spelling"
	"rein/internal/ignore"
	"rein/tools"
)

// sweep looks at what a recursive program would come upon below a word.
func (i inspector) sweep(root argv.Word, s *program.Sweep) (concern program.Concern) {
	for _, dir := range i.paths(root) {
		if !isFolder(dir.Real) {
			continue
		}
		reach, whole := reach{s, dir.Real, map[string]*ignore.Rules{}}, true
		if i.AnyRuled {
			whole = i.walk(dir.Real, func(path string, isDir bool) bool {
				takes := reach.takes(path, isDir)
				if shown := !isDir || !s.Content && s.Opens(filepath.Base(path)); takes && shown && i.Protection(path) == Ruled {
					i.found.Encounter(path)
				}
				return takes
			})
		}
		if s.Content {
			found, err := i.secretsBelow(reach)
			concern, whole = cmp.Or(concern, found), whole && err == nil
		}
		if !whole {
			i.found.Unnamed(tools.Read)
			return program.Concern("there are too many files below " + argv.Brief(root.Text) + " to look for secrets")
		}
	}
	return concern
}

// secretsBelow goes through the list of secret files and links that masking keeps.
func (i inspector) secretsBelow(reach reach) (concern program.Concern, err error) {
	show := func(path string) string { return argv.Brief(spelling.Show(i.Workspace, path)) }
	check := func(path string) {
		if i.Protection(path) == Secret { // unless an allow rule names it
			concern = cmp.Or(concern, program.Concern("it could print "+show(path)+", which may hold secrets"))
		}
	}
	files, err := i.Secrets.Files(i.limit.ctx, reach.root, func(dir string) bool { return reach.takes(dir, true) })
	for _, file := range files {
		switch takes := reach.takes(file.Path, false); {
		case file.Link && (reach.FollowsLinks || reach.OpensLinks && takes):
			i.reads(Reads, argv.Word{Text: file.Path})
			concern = cmp.Or(concern, program.Concern("it follows the link "+show(file.Path)))
		case file.Masked && takes:
			i.found.maskedReads++
		case !file.Link && takes:
			check(file.Path)
		}
	}
	for _, dir := range i.Private { // the list knows nothing of rein's own folders
		if spelling.Holds(reach.root, dir) && exists(i.Workspace.Resolve(dir)) {
			check(dir)
		}
	}
	return concern, err
}

// reach says which entries below root a sweep takes in.
type reach struct {
	*program.Sweep
	root  string
	rules map[string]*ignore.Rules // by folder
}

// takes is asked only about the entries of folders that it took.
func (r reach) takes(path string, isDir bool) bool {
	name := filepath.Base(path)
	if r.SkipsIgnored {
		rules := r.rulesIn(filepath.Dir(path))
		bringsBack := func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) } // as "!.env" does a hidden file
		if rules.Ignores(path, isDir) || name[0] == '.' && !slices.ContainsFunc(rules.Exceptions(), bringsBack) {
			return false
		}
	}
	return isDir && r.Enters(name) || !isDir && r.Opens(name)
}

func (r reach) rulesIn(dir string) *ignore.Rules {
	rules, known := r.rules[dir]
	if known {
		return rules
	}
	if len(dir) <= len(r.root) {
		rules = ignore.For(dir)
	} else {
		rules = r.rulesIn(filepath.Dir(dir)).Enter(dir)
	}
	for _, name := range []string{".ignore", ".rgignore"} {
		rules = rules.With(dir, ignore.Read(filepath.Join(dir, name)))
	}
	r.rules[dir] = rules
	return rules
}
