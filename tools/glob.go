package tools

import (
	"context"
	"path/filepath"

	"rein/internal/words"
	"rein/tools/search"
)

type globArgs struct {
	Pattern string `json:"pattern"`
	Path    string `json:"path,omitempty"`
	Limit   int    `json:"limit,omitempty" jsonschema:"unlisted"`
}

func (f fileTools) glob() Tool {
	const description = "Find files by name: *.go at any depth, or src/**/*.{ts,tsx}. Skips ignored files."
	return Define("glob", description, func(args globArgs) (*Action, error) {
		path, glob, err := globIn(args.Path, args.Pattern)
		if err != nil {
			return nil, err
		}
		return f.patternAction(glob.String(), path, glob, func(ctx context.Context, tree search.Tree, isDir bool) (Result, error) {
			return f.findFiles(ctx, tree, isDir, atMost(args.Limit, maxEntries))
		})
	}).SideBySide()
}

func (f fileTools) findFiles(ctx context.Context, tree search.Tree, isDir bool, most int) (Result, error) {
	var out listing
	total := 0
	visit := func(file search.File, _ search.Skipped) bool {
		if total++; out.lines < most && !out.full {
			out.add(quotedIfBroken(f.shown(file.Path)))
		}
		return true
	}
	var skipped search.Skipped
	var err error
	ignored := watchIgnored(&tree)
	if isDir {
		skipped, err = tree.Walk(ctx, visit)
	} else if tree.Glob.Matches(filepath.Base(tree.Dir)) {
		visit(search.File{Path: tree.Dir}, skipped)
	}
	if total == 0 {
		out.note("No files match.")
		f.noteIgnored(ctx, &out, tree, *ignored, firstFiles)
		f.noteLookalikeNames(ctx, &out, tree)
	} else if out.lines < total {
		out.note("The first %d of %d files. Narrow the pattern or path for the rest.", out.lines, total)
	}
	out.noteSkipped(skipped)
	return out.result(words.Count(total, "file")), err
}

func (f fileTools) noteLookalikeNames(ctx context.Context, out *listing, tree search.Tree) {
	ctx, cancel := context.WithTimeout(ctx, hintTime)
	defer cancel()
	tree.Glob = tree.Glob.Loosely()
	if paths := firstFiles(ctx, tree); len(paths) > 0 {
		out.note("Names that look the same: %s.", f.examples(paths))
	}
}

// firstFiles returns a few paths for a hint, which is no place for errors.
func firstFiles(ctx context.Context, tree search.Tree) (paths []string) {
	_, _ = tree.Walk(ctx, func(file search.File, _ search.Skipped) bool {
		paths = append(paths, file.Path)
		return len(paths) < maxExamples
	})
	return paths
}
