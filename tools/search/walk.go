// Package search lists and searches the files of a folder, leaving out what is ignored or must stay hidden.
package search

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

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

// Walk visits the files in order of name, with what was skipped before each, until visit returns false.
// It follows no links. Hidden files are counted whether or not the glob matches them,
// or the count would give their names away.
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

// Rules returns the ignore rules in force in the tree's folder.
// Whoever names an ignored folder wants what is in it, so that has none.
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
