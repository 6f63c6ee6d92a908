package bash

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"rein/approval/argv"
	"rein/approval/program"
	"rein/approval/spelling"
	"rein/internal/ignore"
	"rein/tools"
)

// descend looks through what lies below a word. It returns why that keeps the command from being read-only, or "".
func (r *reader) descend(root argv.Word, s *program.Sweep) (why string) {
	if !s.Content && !r.options.AnyRuled {
		return ""
	}
	for _, path := range r.paths(root) {
		var rules *ignore.Rules
		if s.SkipsIgnored {
			rules = ignore.For(path.Real)
		}
		why = cmp.Or(why, r.walk(path.Real, s, rules))
	}
	if r.entries > maxEntries {
		r.report(Gap{tools.Read})
		return "there are too many files below " + argv.Brief(root.Text) + " to look for secrets"
	}
	return why
}

func (r *reader) walk(dir string, s *program.Sweep, rules *ignore.Rules) (why string) {
	entries := r.readFolder(dir)
	for _, entry := range entries {
		if s.SkipsIgnored && argv.In(entry.Name(), ".gitignore .ignore .rgignore") && entry.Type().IsRegular() {
			rules = rules.With(dir, ignore.Read(filepath.Join(dir, entry.Name())))
		}
	}
	exceptions := sync.OnceValue(rules.Exceptions) // these bring hidden files back too
	isHidden := func(name string) bool {
		return name[0] == '.' && !slices.ContainsFunc(exceptions(), func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
	}
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(dir, entry.Name())
		switch {
		case s.SkipsIgnored && (isHidden(name) || rules.Ignores(path, entry.IsDir())):
		case entry.IsDir():
			if s.Enters(name) {
				why = cmp.Or(why, r.walk(path, s, rules))
			}
		case entry.Type()&fs.ModeSymlink != 0 && s.Content:
			if s.FollowsLinks || s.OpensLinks && s.Opens(name) {
				r.reads(Reads, argv.Word{Text: path})
				why = cmp.Or(why, "it follows the link "+r.show(path))
			}
		case s.Opens(name):
			why = cmp.Or(why, r.comesUpon(path, s.Content))
		}
		if why != "" && !r.options.AnyRuled { // there is nothing worse to find
			break
		}
	}
	return why
}

// comesUpon follows a recursive program to one file. It returns why that is not read-only, or "".
func (r *reader) comesUpon(path string, content bool) string {
	switch protection := r.options.Protection(path); {
	case protection == Ruled:
		r.report(Encounter{path})
	case protection == Secret && content:
		return "it could print " + r.show(path) + ", which may hold secrets"
	}
	return ""
}

func (r *reader) show(path string) string {
	return argv.Brief(spelling.Show(r.options.Workspace, path))
}
