package tools

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"rein/internal/safetext"
	"rein/tools/search"
)

// A search that finds nothing takes a second look, for a hint.
const (
	maxExamples = 3    // paths that a hint names
	fewFiles    = 5000 // more are not read a second time
)

// hintTime is how long each second look may take.
var hintTime = 300 * time.Millisecond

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
		if err = target.unmoved(); err == nil {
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

// patternAction is [fileTools.searchAction] for glob and grep, whose title leads with what they look for.
func (f fileTools) patternAction(pattern, name string, glob search.Glob, run searcher) (*Action, error) {
	action, err := f.searchAction("search", name, glob, run)
	if err != nil {
		return nil, err
	}
	if action.Title != "." {
		pattern += " in " + action.Title
	}
	action.Title = pattern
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
	clean := filepath.ToSlash(filepath.Clean(path))
	if rest, repeats := strings.CutPrefix(pattern, clean+"/"); repeats && clean != "." { // models often repeat the path in the glob
		pattern = "./" + rest
	}
	dir, glob, err := search.ParseGlob(FromGitBash(runtime.GOOS, pattern))
	switch {
	case dir == "" || dir == ".":
		return path, glob, err
	case clean == "." || filepath.IsAbs(dir) || strings.HasPrefix(dir+"/", clean+"/"):
		return dir, glob, err
	}
	return path + "/" + strings.TrimPrefix(dir, "./"), glob, err
}

// atMost returns the limit that a call asks for, if it asks for a lower one than the tool's.
func atMost(asked, most int) int {
	if asked <= 0 {
		return most
	}
	return min(asked, most)
}

// watchIgnored returns a list that gains what each walk of the tree leaves out as ignored.
func watchIgnored(tree *search.Tree) *[]search.Entry {
	var ignored []search.Entry
	tree.OnIgnored = func(entry search.Entry) { ignored = append(ignored, entry) }
	return &ignored
}

// noteIgnored says whether find, which gives a few paths, has more luck among the ignored entries of a tree.
func (f fileTools) noteIgnored(ctx context.Context, out *listing, tree search.Tree, ignored []search.Entry, find func(context.Context, search.Tree) []string) {
	if len(ignored) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, hintTime)
	defer cancel()
	const advice = "To search one, give it or its ignored folder as path."
	if paths := find(ctx, tree.Only(ignored...)); len(paths) > 0 {
		out.note("Ignored files match, such as %s. "+advice, f.examples(paths))
	} else if ctx.Err() != nil {
		out.note("There are too many ignored files to tell whether any matches. " + advice)
	}
}

// examples lists paths as far as a note has room.
func (f fileTools) examples(paths []string) string {
	const room = 250
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = quotedIfBroken(f.shown(path))
	}
	return safetext.Ends(strings.Join(names, ", "), room)
}
