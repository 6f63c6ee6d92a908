// Package search lists and searches the files of a folder, leaving out what is ignored or must stay hidden.
package search

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"rein/internal/ignore"
)

// Tree is a folder to search.
type Tree struct {
	Dir    string                    // absolute, with no symlinks
	Top    string                    // the workspace, whose ignore rules apply if Dir is in it
	Hidden func(absPath string) bool // may be nil
	Glob   Glob                      // which files count
}

// File is an entry of a tree that is not a folder.
type File struct {
	Path    string // absolute
	Rel     string // from the tree's folder, with slashes
	Regular bool
}

// Skipped counts the files and folders that a search had to leave out.
type Skipped struct{ Hidden, Unreadable int }

// Walk visits the files in order of name, with what was skipped before each, until visit returns false. It follows no links.
// Hidden files are counted whether or not the glob matches them, or the count would give their names away.
func (t Tree) Walk(ctx context.Context, visit func(File, Skipped) bool) (Skipped, error) {
	var skipped Skipped
	top := strings.TrimSuffix(t.Dir, string(filepath.Separator)) + string(filepath.Separator)
	var walk func(prefix string, entries []fs.DirEntry, rules *ignore.Rules) bool
	walk = func(prefix string, entries []fs.DirEntry, rules *ignore.Rules) bool {
		for _, entry := range entries {
			path := prefix + entry.Name()
			switch rel := filepath.ToSlash(path[len(top):]); {
			case ctx.Err() != nil:
				return false
			case entry.Name() == ".git" || rules.Ignores(path, entry.IsDir()):
			case t.Hidden != nil && t.Hidden(path):
				skipped.Hidden++
			case entry.IsDir():
				innerRules := rules
				inner, err := os.ReadDir(path)
				if err != nil {
					skipped.Unreadable++
				}
				if slices.ContainsFunc(inner, func(e fs.DirEntry) bool { return e.Name() == ignore.FileName }) {
					innerRules = rules.Enter(path)
				}
				if !walk(path+string(filepath.Separator), inner, innerRules) {
					return false
				}
			case t.Glob.Matches(rel) && !visit(File{path, rel, entry.Type()&^fs.ModeIrregular == 0}, skipped):
				return false
			}
		}
		return true
	}
	entries, err := os.ReadDir(t.Dir)
	if err != nil {
		return skipped, err
	}
	walk(top, entries, t.Rules())
	return skipped, ctx.Err()
}

// Rules returns the ignore rules in force in the tree's folder. Whoever names an ignored folder wants what is in it, so that has none.
func (t Tree) Rules() *ignore.Rules {
	rel, err := filepath.Rel(t.Top, t.Dir)
	if err != nil || rel == "." || !filepath.IsLocal(rel) {
		return ignore.For(t.Dir)
	}
	rules, dir := ignore.For(t.Top), t.Top
	for part := range strings.SplitSeq(rel, string(filepath.Separator)) {
		if dir = filepath.Join(dir, part); rules.Ignores(dir, true) {
			return nil
		}
		rules = rules.Enter(dir)
	}
	if rules.Ignores(filepath.Join(dir, "\x00"), false) { // a name that only a rule for everything matches
		return nil
	}
	return rules
}

// Glob chooses files by name or path. The zero value chooses all.
type Glob struct {
	pattern  string
	anchored bool
	negated  bool
}

// ParseGlob reads a pattern. One with no slash matches names at any depth, and a leading "!" inverts it.
// The folders that it names outright are returned as dir, and the glob applies from there.
func ParseGlob(text string) (dir string, glob Glob, err error) {
	text, glob.negated = strings.CutPrefix(strings.TrimSpace(text), "!")
	if strings.HasSuffix(text, "/") {
		text += "**"
	}
	if !doublestar.ValidatePattern(text) {
		return "", glob, fmt.Errorf("the glob %q is not valid: close each [ and {, or put \\ before it", text)
	}
	glob.pattern, glob.anchored = text, strings.Contains(text, "/")
	if glob.anchored && !glob.negated {
		dir, glob.pattern = doublestar.SplitPattern(text)
	}
	return dir, glob, nil
}

func (g Glob) String() string {
	if g.negated {
		return "!" + g.pattern
	}
	return g.pattern
}

// Matches reports whether the glob chooses the file at rel.
func (g Glob) Matches(rel string) bool {
	if !g.anchored {
		rel = rel[strings.LastIndexByte(rel, '/')+1:]
	}
	return g.pattern == "" || doublestar.MatchUnvalidated(g.pattern, rel) != g.negated
}
