package tools

import (
	"context"
	"fmt"

	"rein/internal/words"
	"rein/tools/search"
)

// maxMatches is how many lines grep gives.
const maxMatches = 300

type grepArgs struct {
	Pattern string `json:"pattern"`
	Path    string `json:"path,omitempty"`
	Glob    string `json:"glob,omitempty"`
}

func (f fileTools) grep() Tool {
	const description = "Find lines by RE2 regex; (?i) ignores case. path: a file or folder. glob: e.g. *.go. Skips ignored files."
	return Define("grep", description, func(args grepArgs) (*Action, error) {
		pattern, err := search.Compile(args.Pattern)
		if err != nil {
			return nil, err
		}
		path, glob, err := globIn(args.Path, args.Glob)
		if err != nil {
			return nil, err
		}
		query := search.Query{Pattern: pattern, Codec: f.Codec, Limit: maxMatches + 1}
		action, err := f.searchAction("search", path, glob, func(ctx context.Context, tree search.Tree, isDir bool) (Result, error) {
			if isDir {
				return f.listMatches(query.Tree(ctx, tree))
			}
			return f.listMatches(query.File(ctx, tree.Dir))
		})
		if err == nil {
			action.Title = searchTitle(args.Pattern, action.Title)
		}
		return action, err
	}).SideBySide()
}

func (f fileTools) listMatches(found search.Found, err error) (Result, error) {
	var out listing
	for _, match := range found.Matches[:min(len(found.Matches), maxMatches)] {
		out.add(fmt.Sprintf("%s:%d:%s", quotedIfBroken(f.shown(match.Path)), match.Line, match.Text))
	}
	summary := words.Count(out.lines, "match", "matches")
	switch {
	case len(found.Matches) == 0 && found.Files == 0 && found.Skipped == search.Skipped{}:
		out.note("No file was searched. Check the glob, which gives a choice as *.{go,py}. " + ignoredAdvice)
	case len(found.Matches) == 0:
		out.note("No matching line in %s. "+ignoredAdvice, words.Count(found.Files, "file"))
	case out.lines < len(found.Matches):
		out.note("Only the first %s. Narrow the pattern, path or glob for the rest.", summary)
		summary = "over " + summary
	}
	out.noteSkipped(found.Skipped)
	return out.result(summary), err
}
