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
	"rein/internal/paths"
)

const separator = string(filepath.Separator)

// Tree is a folder to search.
type Tree struct {
	Dir       string                    // absolute, with no symlinks
	Top       string                    // the workspace, whose ignore rules apply if Dir is in it
	Hidden    func(absPath string) bool // may be nil
	Glob      Glob                      // which files count
	OnIgnored func(Entry)               // is told of each file and folder that a walk leaves out as ignored; may be nil

	only []Entry // see [Tree.Only]
}

// Entry is a file or folder in a tree.
type Entry struct {
	path string
	mode fs.FileMode
}

// File is an entry of a tree that is not a folder.
type File struct {
	Path    string // absolute
	Rel     string // from the tree's folder, with slashes
	Regular bool
}

// Skipped counts the files and folders that a search had to leave out.
type Skipped struct{ Hidden, Unreadable int }

// Only returns the part of the tree that these entries make up, with nothing in it ignored.
// It is walked level by level, so that a walk that is cut short has seen dist/app.js before the depths of node_modules.
func (t Tree) Only(entries ...Entry) Tree {
	t.only = append([]Entry{}, entries...)
	return t
}

// Walk visits the files in order of name, with what was skipped before each, until visit returns false. It follows no links.
func (t Tree) Walk(ctx context.Context, visit func(File, Skipped) bool) (Skipped, error) {
	w := walker{Tree: t, ctx: ctx, visit: visit, top: strings.TrimSuffix(t.Dir, separator) + separator}
	if t.only != nil {
		w.byLevel(t.only)
		return w.skipped, ctx.Err()
	}
	entries, err := os.ReadDir(t.Dir)
	if err != nil {
		return w.skipped, err
	}
	w.byName(w.top, entries, t.Rules())
	return w.skipped, ctx.Err()
}

// walker is one walk through a tree.
type walker struct {
	Tree
	ctx     context.Context
	visit   func(File, Skipped) bool
	top     string // the tree's folder, ending in a separator
	skipped Skipped
	stopped bool
}

func (w *walker) goesOn() bool { return !w.stopped && w.ctx.Err() == nil }

func (w *walker) byName(prefix string, entries []fs.DirEntry, rules *ignore.Rules) {
	for i := 0; i < len(entries) && w.goesOn(); i++ {
		switch entry := (Entry{prefix + entries[i].Name(), entries[i].Type()}); {
		case entries[i].Name() == ".git":
		case rules.Ignores(entry.path, entry.mode.IsDir()):
			if w.OnIgnored != nil {
				w.OnIgnored(entry)
			}
		default:
			inner, innerRules := w.enter(entry), rules
			if slices.ContainsFunc(inner, func(e fs.DirEntry) bool { return e.Name() == ignore.FileName }) {
				innerRules = rules.Enter(entry.path)
			}
			if inner != nil {
				w.byName(entry.path+separator, inner, innerRules)
			}
		}
	}
}

func (w *walker) byLevel(queue []Entry) {
	for queue = slices.Clip(queue); len(queue) > 0 && w.goesOn(); queue = queue[1:] {
		for _, inner := range w.enter(queue[0]) {
			if inner.Name() != ".git" {
				queue = append(queue, Entry{queue[0].path + separator + inner.Name(), inner.Type()})
			}
		}
	}
}

// enter visits a file, or returns what is in a folder.
func (w *walker) enter(entry Entry) []fs.DirEntry {
	switch rel := filepath.ToSlash(entry.path[len(w.top):]); {
	case !entry.mode.IsDir() && !w.Glob.Matches(rel):
	case w.Hidden != nil && w.Hidden(entry.path):
		if !entry.mode.IsDir() || w.holdsMatch(entry) {
			w.skipped.Hidden++
		}
	case entry.mode.IsDir():
		inner, err := os.ReadDir(entry.path)
		if err != nil {
			w.skipped.Unreadable++
		}
		return inner
	default:
		w.stopped = !w.visit(File{entry.path, rel, entry.mode&^fs.ModeIrregular == 0}, w.skipped)
	}
	return nil
}

// holdsMatch reports whether the glob chooses any file in a hidden folder.
func (w *walker) holdsMatch(folder Entry) (found bool) {
	_, _ = Tree{Dir: w.Dir, Glob: w.Glob}.Only(folder).Walk(w.ctx, func(File, Skipped) bool {
		found = true
		return false
	})
	return found
}

// Rules returns the ignore rules in force in the tree's folder.
// Whoever names an ignored folder wants what is in it, so that has none.
func (t Tree) Rules() *ignore.Rules {
	rel, inside := paths.Rel(t.Top, t.Dir)
	if !inside || rel == "." {
		return ignore.For(t.Dir)
	}
	rules, dir := ignore.For(t.Top), t.Top
	for part := range strings.SplitSeq(rel, "/") {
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
