package rehearsal

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"rein/internal/ignore"
	"rein/internal/paths"
	"rein/internal/repo"
)

// toolCaches are the ends of the paths of folders that tools keep only to be quicker next time.
var toolCaches = []string{
	"/__pycache__", "/.pytest_cache", "/.mypy_cache", "/.ruff_cache", "/.hypothesis",
	"/node_modules/.cache", "/node_modules/.vite", "/node_modules/.vite-temp", "/node_modules/.vitest", "/node_modules/.tmp",
}

// clockTick is the most by which a file's times lag behind the clock.
const clockTick = 20 * time.Millisecond

// isToolCache reports whether a folder's changes are only a tool's cache, and need not land. They do land if the command
// has only deleted from it, as `rm -r __pycache__/*` does on purpose, or if git tracks a file in it.
func (w *walk) isToolCache(p *pair) bool {
	name := filepath.ToSlash(p.real)
	if !isFolder(p.upperInfo) || !slices.ContainsFunc(toolCaches, func(end string) bool { return strings.HasSuffix(name, end) }) {
		return false
	}
	if p.realInfo != nil && !p.realInfo.IsDir() {
		return false
	}
	deletes, writes, used := false, false, false // used: by this command, and not only by an earlier one
	_ = filepath.WalkDir(p.upper, func(_ string, entry fs.DirEntry, err error) error {
		writes = writes || err != nil || entry.Type().IsRegular()
		deletes = deletes || err == nil && entry.Type()&fs.ModeDevice != 0
		if err == nil && !used && !entry.IsDir() && p.realInfo != nil {
			info, err := entry.Info()
			used = err != nil || changedSince(info, w.started.Add(-clockTick))
		}
		if writes && (used || p.realInfo == nil) {
			return fs.SkipAll
		}
		return nil
	})
	return (writes || !deletes) && (!used || !w.holdsTracked(p.real))
}

// holdsTracked reports whether git tracks a file in a cache, or cannot say. It asks once for each repository.
func (w *walk) holdsTracked(cache string) bool {
	root := repo.Root(cache)
	if root == "" {
		return false
	}
	if w.trackedInCaches[root] == nil {
		arguments := []string{"ls-files", "-z", "--"}
		for _, end := range toolCaches {
			arguments = append(arguments, ":(glob)**"+end+"/**")
		}
		tracked, err := repo.Query(w.ctx, root, arguments...)
		if err != nil {
			return true
		}
		w.trackedInCaches[root] = append([]string{}, tracked...)
	}
	return slices.ContainsFunc(w.trackedInCaches[root], func(name string) bool { return paths.Contains(cache, filepath.Join(root, name)) })
}

// keepWarm keeps a cache for the next command, unless git would then see it. Some caches ignore themselves.
func (w *walk) keepWarm(p *pair, at place) {
	if _, err := os.Lstat(filepath.Join(p.upper, ignore.FileName)); at.ignored != "" || err == nil {
		rel, _ := filepath.Rel(w.top, p.real) // both are absolute
		w.warm = append(w.warm, filepath.ToSlash(rel))
	}
}
