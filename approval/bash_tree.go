package approval

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
	"mvdan.cc/sh/v3/pattern"

	"rein/internal/ignore"
	"rein/tools"
)

// Past these limits, what a glob or a recursive search would reach counts as unknown.
const (
	maxMatches = 5000
	maxEntries = 300_000
)

func (j *judge) readFolder(dir string) []fs.DirEntry {
	if j.entries > maxEntries || j.ctx.Err() != nil || !isFolder(dir) {
		return nil
	}
	entries, _ := os.ReadDir(dir)
	j.entries += 10 + len(entries)
	return entries
}

// glob finds what a word matches now.
func (j *judge) glob(w word) word {
	if w.pattern == "" || w.hasUnknown() || len(w.text) > maxPath {
		w.split = w.split || w.pattern != ""
		return w
	}
	mode := pattern.Filenames | pattern.EntireString | pattern.NoGlobStar
	if j.wideGlobs {
		mode |= pattern.NoGlobCase
	}
	found := []string{""}
	for i, part := range strings.Split(w.pattern, "/") {
		var next []string
		var matcher *regexp.Regexp
		if pattern.HasMeta(part, 0) && j.spend(4) {
			expression, err := pattern.Regexp(part, mode|pattern.GlobLeadingDot)
			if err == nil {
				matcher, err = regexp.Compile(expression)
			}
			if err != nil {
				return word{text: w.text + unknown, split: true}
			}
		}
		for _, prefix := range found {
			if i > 0 {
				prefix += "/"
			}
			if matcher == nil {
				var b builder
				b.escaped(part, "", b.quoted)
				next = append(next, prefix+b.text.String())
				continue
			}
			if part[0] == '.' && matcher.MatchString("..") && part != ".*" { // before 5.2, bash matches ".." too
				next = append(next, prefix+"..")
			}
			for _, dir := range j.resolve(cmp.Or(prefix, ".")) {
				for _, entry := range j.readFolder(dir.Real) {
					if name := entry.Name(); matcher.MatchString(name) && (name[0] != '.' || part[0] == '.' || strings.HasPrefix(part, `\.`) || j.wideGlobs) {
						next = append(next, prefix+name)
					}
				}
			}
		}
		if found = next; len(found) > maxMatches || j.entries > maxEntries {
			return word{text: w.text + unknown, split: true}
		}
	}
	w.matches = slices.DeleteFunc(found, func(name string) bool {
		return !slices.ContainsFunc(j.resolve(name), func(p tools.Path) bool {
			return isFolder(p.Real) || !strings.HasSuffix(name, "/") && (exists(p) || isLink(p.Given))
		})
	})
	// A file named like an option would be taken for one.
	w.computed = w.computed || slices.ContainsFunc(w.matches, func(name string) bool { return name[0] == '-' })
	return w
}

// sweep says which files a recursive program opens.
type sweep struct {
	content          bool   // it prints what they hold, not just their names
	links            bool   // it follows links
	skipsIgnored     bool   // it leaves out hidden and ignored files
	only, skip, dirs []word // patterns for the files it opens, and the files and folders it leaves out
}

// sweepOf reports whether a call is recursive, and how.
func sweepOf(name string, c call) (sweep, bool) {
	switch name {
	case "grep", "egrep", "fgrep":
		s := sweep{content: true, links: c.has("R"), skip: c.values("exclude"), dirs: c.values("exclude-dir")}
		if len(s.skip) == 0 { // together, their order decides
			s.only = c.values("include")
		} else if c.has("include") {
			s.skip = nil
		}
		return s, c.has("r R recursive d directories dereference-recursive")
	case "rg":
		// A glob or a type picks hidden and ignored files too.
		s := sweep{content: !c.has("files"), skipsIgnored: !c.has("u . hidden no-ignore iglob") && c.stray == "" &&
			!slices.ContainsFunc(c.values("t type"), func(w word) bool { return listed(w.text, "sh all") })}
		for _, glob := range c.values("g glob") {
			if !strings.HasPrefix(glob.text, "!") {
				s.skipsIgnored, s.only = false, append(s.only, word{text: filepath.Base(glob.text)})
			}
		}
		if c.has("iglob") || slices.ContainsFunc(s.only, func(w word) bool { return strings.Contains(w.text, "}") && !strings.Contains(w.text, "{") }) {
			s.only = nil
		}
		return s, true
	case "diff":
		return sweep{content: true, links: true}, true
	}
	return sweep{}, name == "tree" || name == "du" || name == "ls" && c.has("R recursive")
}

// descends looks through what lies below a word. It returns why that keeps the command from being read-only, or "".
func (j *judge) descends(root word, s sweep) (why string) {
	if j.stage >= deniedByRule || !s.content && j.anyRule(tools.Read) == nil {
		return ""
	}
	for _, path := range j.paths(root) {
		var rules *ignore.Rules
		if s.skipsIgnored {
			rules = ignore.For(path.Real)
		}
		why = cmp.Or(why, j.walk(path.Real, s, rules))
	}
	if j.entries > maxEntries {
		j.couldMatch(j.anyRule(tools.Read))
		return "there are too many files below " + brief(root.text) + " to look for secrets"
	}
	return why
}

func (j *judge) walk(dir string, s sweep, rules *ignore.Rules) (why string) {
	named := func(patterns []word, name string) bool {
		return slices.ContainsFunc(patterns, func(w word) bool { return doublestar.MatchUnvalidated(w.text, name) })
	}
	entries := j.readFolder(dir)
	for _, entry := range entries {
		if s.skipsIgnored && listed(entry.Name(), ".gitignore .ignore .rgignore") && entry.Type().IsRegular() {
			rules = rules.With(dir, ignore.Read(filepath.Join(dir, entry.Name())))
		}
	}
	shown := sync.OnceValue(rules.Exceptions) // hidden or not
	isHidden := func(name string) bool {
		return name[0] == '.' && !slices.ContainsFunc(shown(), func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
	}
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(dir, entry.Name())
		switch {
		case s.skipsIgnored && (isHidden(name) || rules.Ignores(path, entry.IsDir())):
		case entry.IsDir():
			if !named(s.dirs, name) {
				why = cmp.Or(why, j.walk(path, s, rules))
			}
		case entry.Type()&fs.ModeSymlink != 0 && s.content:
			if s.links {
				j.reads(word{text: path}, content)
				why = cmp.Or(why, "it follows the link "+brief(j.show(path)))
			}
		case !named(s.skip, name) && (len(s.only) == 0 || named(s.only, name)):
			why = cmp.Or(why, j.reaches(path, s.content))
		}
		if why != "" && j.anyRule(tools.Read) == nil {
			break
		}
	}
	return why
}

// reaches judges a file that a recursive program comes upon. It returns why that is not read-only, or "".
func (j *judge) reaches(path string, content bool) string {
	if !j.hidden(path) {
		return ""
	}
	if rule := j.strictFor(tools.Read, fold(path)); rule != nil {
		j.couldMatch(rule)
	} else if content {
		return "it could print " + brief(j.show(path)) + ", which may hold secrets"
	}
	return ""
}
