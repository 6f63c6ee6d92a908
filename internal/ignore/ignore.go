// Package ignore tells a walker of folders which entries .gitignore files leave out.
//
// A walker starts with [For], asks [Rules.Ignores] about each entry, stays out of ignored folders
// and calls [Rules.Enter] for the others. All paths are absolute and clean.
package ignore

import (
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/repo"
	"rein/internal/textfile"
)

// FileName is the name of the file that holds a folder's rules.
const FileName = ".gitignore"

// maxFileSize is far above any real list of rules.
const maxFileSize = 4 << 20

// Rules are the patterns in force in one folder. They never change, so walkers can share them. Nil ignores nothing.
type Rules struct {
	outer    *Rules
	prefix   int       // the length of the folder's path with its last separator
	patterns []pattern // the last in the file first, because the last match decides
}

// For returns the rules in force in dir: its own and, inside a repository,
// those of the folders above it and of .git/info/exclude.
func For(dir string) *Rules { return inherited(repo.Root(dir), dir).Enter(dir) }

// inherited returns the rules that dir gets from the repository at root.
func inherited(root, dir string) *Rules {
	switch root {
	case "":
		return nil
	case dir:
		var none *Rules
		return none.With(dir, Read(filepath.Join(repo.CommonDir(root), "info", "exclude")))
	}
	if rules := inherited(root, filepath.Dir(dir)).Enter(filepath.Dir(dir)); !rules.Ignores(dir, true) {
		return rules
	}
	return nil // the repository has no say in a folder that it leaves out
}

// Enter returns the rules in force in dir, a subfolder of r's folder.
// A walker that saw no [FileName] in dir can skip the call and keep r.
func (r *Rules) Enter(dir string) *Rules { return r.With(dir, Read(filepath.Join(dir, FileName))) }

// Read returns the text of a file of patterns. As git does, it follows no link and passes over a file that it cannot read.
func Read(file string) string {
	data, _ := textfile.ReadFile(file, maxFileSize)
	return string(data)
}

// With returns r with the patterns of text added, as if a .gitignore in dir held them.
func (r *Rules) With(dir, text string) *Rules {
	var patterns []pattern
	for line := range strings.Lines(strings.TrimPrefix(text, textfile.BOM)) {
		if p, ok := parse(textfile.WithoutEnding(line)); ok {
			patterns = append(patterns, p)
		}
	}
	if len(patterns) == 0 {
		return r
	}
	slices.Reverse(patterns)
	return &Rules{outer: r, prefix: len(strings.TrimSuffix(dir, string(filepath.Separator))) + 1, patterns: patterns}
}

// Ignores reports whether an entry of r's folder is left out. It does not look at the folders above the entry.
func (r *Rules) Ignores(path string, isDir bool) bool {
	path = filepath.ToSlash(path)
	name := path[strings.LastIndexByte(path, '/')+1:]
	for ; r != nil; r = r.outer {
		for i := range r.patterns {
			p := &r.patterns[i]
			subject := name
			if p.anchored {
				subject = path[min(r.prefix, len(path)):]
			}
			if (isDir || !p.foldersOnly) && p.matches(subject) {
				return !p.negated
			}
		}
	}
	return false
}

// Exceptions returns the last name of each pattern in force that brings entries back, as a glob.
func (r *Rules) Exceptions() (globs []string) {
	for ; r != nil; r = r.outer {
		for _, p := range r.patterns {
			if p.negated {
				globs = append(globs, filepath.Base(p.text))
			}
		}
	}
	return globs
}
