package checkpoint

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"rein/internal/ignore"
	"rein/internal/repo"
)

const gitFolder = ".git"

// buildFolders are patterns for the names of the folders that a build or an install makes again.
// A name under which people also keep results, such as "out" or "tmp", is not among them.
var buildFolders = []string{
	"build", "dist", "target", "bin", "obj", "vendor", "coverage", ".cache",
	"node_modules", ".next", ".nuxt", ".output", ".svelte-kit", ".angular", ".astro", ".turbo", ".vite", ".parcel-cache", ".nyc_output",
	"__pycache__", ".venv", "venv", ".tox", ".nox", ".pytest_cache", ".mypy_cache", ".ruff_cache", "htmlcov", "*.egg-info",
	".gradle", "cmake-build-*", "_build", ".build", "Pods", "DerivedData", ".dart_tool", ".zig-cache", "zig-out",
}

// IsBuildFolder reports whether an ignored folder of this name holds only what a build or an install makes again.
func IsBuildFolder(name string) bool {
	return slices.ContainsFunc(buildFolders, func(pattern string) bool {
		matches, _ := path.Match(pattern, name) // the patterns are valid
		return matches
	})
}

// coverage decides which folders undo covers: all but .git and the ignored ones in which git tracks nothing.
type coverage struct {
	workspace workspace
	tracked   func() map[string]bool // asks git once, and only if some folder is ignored
}

func newCoverage(ctx context.Context, w workspace) coverage {
	return coverage{w, sync.OnceValue(func() map[string]bool { return trackedFolders(ctx, w.root) })}
}

// lazyRules reads a folder's ignore rules only if they are needed, which is when it holds a folder.
type lazyRules func() *ignore.Rules

func (c coverage) rulesOf(folder string) lazyRules {
	if folder == "." {
		return sync.OnceValue(func() *ignore.Rules { return ignore.For(c.workspace.root) })
	}
	return c.rulesInside(folder, c.rulesOf(path.Dir(folder)))
}

// rulesInside returns a folder's rules, given its parent's.
func (c coverage) rulesInside(folder string, outer lazyRules) lazyRules {
	return sync.OnceValue(func() *ignore.Rules {
		name := c.workspace.abs(folder)
		if outer().Ignores(name, true) { // it is entered only for the sake of tracked files, so the folders in it stay ignored
			return outer().With(name, "*/")
		}
		return outer().Enter(name)
	})
}

// excludes reports whether a folder's content is not covered. The rules are those of its parent.
func (c coverage) excludes(folder string, outer lazyRules) bool {
	return path.Base(folder) == gitFolder || outer().Ignores(c.workspace.abs(folder), true) && !c.tracked()[folder]
}

// trackedFolders returns the folders under root that hold files which git tracks. Without git or a repository there are none.
func trackedFolders(ctx context.Context, root string) map[string]bool {
	files, _ := repo.Query(ctx, root, "ls-files", "-z")
	folders := map[string]bool{".": true}
	for _, file := range files {
		for folder := path.Dir(file); !folders[folder]; folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	return folders
}

// WouldLose returns the first thing at or below the paths that would be gone for good if a command deleted or overwrote it.
// That is whatever undo does not cover, apart from ignored build folders. It reads no file, and walks only below the paths.
// They are absolute, with no symlink above them. What it returns is relative to the workspace if it lies inside.
func (s *Store) WouldLose(ctx context.Context, paths ...string) (name string, lost bool) {
	search := lossSearch{coverage: newCoverage(ctx, s.workspace), ctx: ctx, maxSize: s.limits.file, rules: map[string]lazyRules{}}
	search.rules["."] = search.rulesOf(".")
	if len(paths) > 0 && !s.coversCommands(ctx) {
		search.maxSize = noSize
	}
	for _, abs := range paths {
		if _, err := os.Lstat(abs); err != nil {
			continue
		}
		rel, err := filepath.Rel(s.workspace.root, abs)
		if err != nil || !filepath.IsLocal(rel) {
			return abs, true
		}
		if name, lost := search.towards(filepath.ToSlash(rel)); lost {
			return name, true
		}
	}
	return "", false
}

// coversCommands is false in a home folder, and in a workspace that a scan has found too large.
// It waits for a scan that is under way, as the command would, but starts none.
func (s *Store) coversCommands(ctx context.Context) bool {
	if isHomeOrDisk(s.workspace.root) || s.background.Load() && s.awaitScan(ctx) != nil {
		return false
	}
	covers := false
	_ = s.withLock(ctx, s.scanMu, func() error { // an error leaves the careful answer
		return s.withLock(ctx, s.mu, func() error {
			covers = s.recorder == nil || !s.recorder.writesOnly
			return nil
		})
	})
	return covers
}

// lossSearch looks for something that undo does not cover and no build makes again.
type lossSearch struct {
	coverage
	ctx     context.Context
	maxSize int64
	rules   map[string]lazyRules // of the folders on the way to the paths so far
}

// towards goes down to target, since a folder on the way may settle the matter.
func (l lossSearch) towards(target string) (rel string, lost bool) {
	rel, rules := ".", l.rules["."]
	if target == "." {
		return l.inside(rel, rules)
	}
	names := strings.Split(target, "/")
	for _, name := range names[:len(names)-1] {
		if rel = path.Join(rel, name); l.excludes(rel, rules) {
			return target, !IsBuildFolder(name)
		}
		if l.rules[rel] == nil {
			l.rules[rel] = l.rulesInside(rel, rules)
		}
		rules = l.rules[rel]
	}
	return l.at(target, rules)
}

// at looks at one path, under the rules of its parent.
func (l lossSearch) at(rel string, outer lazyRules) (string, bool) {
	e, err := l.workspace.stat(rel, nil, l.maxSize)
	switch v := e.version(); {
	case err != nil || l.ctx.Err() != nil:
		return rel, true
	case !v.Mode.IsDir():
		return rel, v.Uncovered && v.Mode.IsRegular()
	case !l.excludes(rel, outer):
		return l.inside(rel, l.rulesInside(rel, outer))
	case IsBuildFolder(path.Base(rel)):
		return rel, false
	}
	names, err := l.workspace.names(rel, 1)
	return rel, err != nil || len(names) > 0
}

func (l lossSearch) inside(folder string, rules lazyRules) (string, bool) {
	names, err := l.workspace.names(folder, 0)
	slices.Sort(names)
	for _, name := range names {
		if rel, lost := l.at(path.Join(folder, name), rules); lost {
			return rel, true
		}
	}
	return folder, err != nil
}
