package tools

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"rein/tools/search"
)

// ignoredAdvice follows a search that found nothing.
const ignoredAdvice = "An ignored folder is searched only when it is given as path."

// A searcher looks through a tree, which is a single file unless isDir.
type searcher func(ctx context.Context, tree search.Tree, isDir bool) (Result, error)

// searchAction returns an action that looks through the folder, or the file, at name.
func (f fileTools) searchAction(verb, name string, glob search.Glob, run searcher) (*Action, error) {
	action, target, err := f.action(Read, name)
	if err != nil {
		return nil, err
	}
	action.Run = func(ctx context.Context, _ Grant) (result Result, err error) {
		var info fs.FileInfo
		if err = f.unmoved(target); err == nil {
			info, err = os.Lstat(target.Real)
		}
		if err == nil {
			result, err = run(ctx, f.tree(target, glob), info.IsDir())
		}
		if err != nil {
			return Result{}, target.failure(verb, err)
		}
		return result, nil
	}
	return action, nil
}

// tree returns the target as a folder to search. A path in it is hidden under either of its names.
func (f fileTools) tree(target fileTarget, glob search.Glob) search.Tree {
	hidden := f.Hidden
	if target.Given != target.Real {
		hidden = func(path string) bool {
			return f.Hidden(path) || f.Hidden(filepath.Join(target.Given, path[len(target.Real):]))
		}
	}
	return search.Tree{Dir: target.Real, Top: f.Workspace.Root, Hidden: hidden, Glob: glob}
}

// globIn parses a glob and moves the folders that it names into the path, where the gate sees them.
func globIn(path, pattern string) (string, search.Glob, error) {
	dir, glob, err := search.ParseGlob(pattern)
	switch clean := filepath.ToSlash(filepath.Clean(path)); {
	case dir == "" || dir == ".":
		return path, glob, err
	case clean == "." || filepath.IsAbs(dir) || strings.HasPrefix(dir+"/", clean+"/"): // models often repeat the path in the glob
		return dir, glob, err
	}
	return path + "/" + dir, glob, err
}

func searchTitle(pattern, place string) string {
	if place == "." {
		return pattern
	}
	return pattern + " in " + place
}
