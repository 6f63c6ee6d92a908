package rehearsal

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"rein/internal/checkpoint"
	"rein/internal/ignore"
	"rein/internal/repo"
)

// toolRecords are the endings of the files in which tools note their last run. Ignored ones are build output and no cache,
// since they must agree with what else landed: tsc emits nothing that its .tsbuildinfo calls done.
var toolRecords = []string{".tsbuildinfo", ".eslintcache", ".stylelintcache", ".coverage"}

// place says what a path is part of. The real .gitignore files decide, so that a command cannot pass off its
// changes as build output by ignoring them first.
type place struct {
	rules               func() *ignore.Rules // in force in the folder that is being listed; nil outside the workspace
	git, build, ignored string               // the top folder of each kind that the path is in
}

// of returns the place of an entry in outer's folder.
func (outer place) of(p *pair) place {
	at, name := outer, path.Base(p.Path)
	onlyFolder := (p.realInfo == nil || p.realInfo.IsDir()) && (p.upperInfo == nil || p.upperInfo.IsDir())
	switch {
	case at.git != "":
	case name == ".git" && onlyFolder && at.build == "":
		at = place{git: p.Path}
	case at.ignored == "" && at.rules != nil:
		if at.rules().Ignores(p.real, onlyFolder) {
			at.ignored = p.Path
		}
		onlyFile := (p.realInfo == nil || isFile(p.realInfo)) && (p.upperInfo == nil || isFile(p.upperInfo))
		if at.build == "" && at.ignored != "" && onlyFile && slices.Contains(toolRecords, path.Ext(name)) {
			at.build = p.Path
		}
		// `dist/*` ignores all that a folder holds, and not the folder itself.
		if at.build == "" && onlyFolder && checkpoint.IsBuildFolder(name) &&
			(at.ignored != "" || at.rules().Enter(p.real).Ignores(filepath.Join(p.real, "any name"), false)) {
			at.build = p.Path
		}
	}
	return at
}

// inside returns the place of a folder's entries.
func (w *walk) inside(at place, folder *pair) place {
	if outer := at.rules; folder.Path == "." {
		at.rules = sync.OnceValue(func() *ignore.Rules { return ignore.For(folder.real) })
	} else if outer != nil && isFolder(folder.realInfo) {
		at.rules = sync.OnceValue(func() *ignore.Rules { return outer().Enter(folder.real) })
	}
	return at
}

// exceptTracked makes ordinary the files that git tracks although they are ignored, such as a committed dist/index.js.
func (w *walk) exceptTracked() {
	tops := map[string][]string{} // by repository
	for _, p := range w.pairs {
		if p.ignored == p.Path {
			root := repo.Root(filepath.Dir(p.real))
			tops[root] = append(tops[root], p.real)
		}
	}
	delete(tops, "")
	for root, paths := range tops {
		for some := range slices.Chunk(paths, 500) {
			tracked, err := repo.Query(w.ctx, root, append([]string{"--literal-pathspecs", "ls-files", "-z", "--"}, some...)...)
			if err != nil {
				w.distrustBuildOutput()
				return
			}
			for _, name := range tracked {
				rel, _ := filepath.Rel(w.workspace, filepath.Join(root, name)) // both are absolute
				w.makeOrdinary(filepath.ToSlash(rel))
			}
		}
	}
}

// distrustBuildOutput has it all reviewed. That is for when git cannot say what it tracks, as with a damaged index.
func (w *walk) distrustBuildOutput() {
	for _, p := range w.pairs {
		p.Build = ""
	}
}

// makeOrdinary takes a tracked file for an ordinary one, and so the folders that come or go with it.
func (w *walk) makeOrdinary(rel string) {
	for p := find(w.pairs, rel); p != nil && (p.Build != "" || p.ignored != ""); p = find(w.pairs, path.Dir(p.Path)) {
		p.Build, p.ignored = "", ""
	}
}

// isGitLeftover reports whether a change in git's folder is nothing by itself.
// `git stash && make && git stash pop` leaves new objects and lines in a log, and git as it was.
func (p *pair) isGitLeftover() bool {
	if p.Git == "" || p.Git == p.Path {
		return false
	}
	switch {
	case p.IsGit(repo.Object):
		return p.After.Exists() || p.IsFolder()
	case p.IsGit(repo.Scratch):
		return p.IsFolder() || p.After.Exists() && (p.After.Size >= p.Before.Size || !strings.Contains(p.Path, "/logs/"))
	}
	return p.MakesOrRemovesFolder()
}
