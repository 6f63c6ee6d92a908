package tools

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"

	"rein/internal/textfile"
	"rein/internal/words"
	"rein/tools/search"
)

const (
	maxMatches = 300  // that grep gives
	maxContext = 100  // lines on each side of a match
	maxLines   = 3000 // matches and context together; more would hardly fit in a result
)

type grepArgs struct {
	Pattern    string `json:"pattern"`
	Path       string `json:"path,omitempty"`
	Glob       string `json:"glob,omitempty"`
	IgnoreCase bool   `json:"ignore_case,omitempty"`
	Context    int    `json:"context,omitempty" jsonschema:"lines"`
	FilesOnly  bool   `json:"files_only,omitempty"`

	Before  *int `json:"before,omitempty" jsonschema:"unlisted"`
	After   *int `json:"after,omitempty" jsonschema:"unlisted"`
	Literal bool `json:"literal,omitempty" jsonschema:"unlisted"`
	Limit   int  `json:"limit,omitempty" jsonschema:"unlisted"`
}

func (f fileTools) grep() Tool {
	const description = "Find lines by RE2 regex in a file or folder. glob: e.g. *.go. Skips ignored files."
	return Define("grep", description, func(args grepArgs) (*Action, error) {
		call, err := f.newGrep(args)
		if err != nil {
			return nil, err
		}
		path, glob, err := globIn(args.Path, args.Glob)
		if err != nil {
			return nil, err
		}
		return f.patternAction(args.Pattern, path, glob, call.run)
	}).SideBySide()
}

// grepCall is one search for lines.
type grepCall struct {
	fileTools
	query search.Query
	most  int // matches to give
	// escapedBar means that the pattern may be in the syntax of the grep command, where a\|b is a choice.
	escapedBar bool
}

func (f fileTools) newGrep(args grepArgs) (grepCall, error) {
	query := search.Query{Codec: f.Codec, Secrets: f.Secrets, FilesOnly: args.FilesOnly}
	if !args.FilesOnly {
		query.Before, query.After = *cmp.Or(args.Before, &args.Context), *cmp.Or(args.After, &args.Context)
	}
	if min(query.Before, query.After) < 0 || max(query.Before, query.After) > maxContext {
		return grepCall{}, fmt.Errorf("context must be from 0 to %d lines; read_file gives more", maxContext)
	}
	most := atMost(args.Limit, maxMatches)
	query.Limit = min((most+1)*(1+query.Before+query.After), maxLines)
	escapedBar := !args.Literal && strings.Contains(args.Pattern, `\|`)
	if args.Literal {
		args.Pattern = regexp.QuoteMeta(args.Pattern)
	}
	var err error
	if query.Pattern, err = search.Compile(args.Pattern); err == nil && args.IgnoreCase {
		query.Pattern, err = search.Compile("(?i)" + args.Pattern)
	}
	return grepCall{f, query, most, escapedBar}, err
}

func (g grepCall) run(ctx context.Context, tree search.Tree, isDir bool) (Result, error) {
	ignored := watchIgnored(&tree)
	found, err := findLines(ctx, g.query, tree, isDir)
	if err != nil {
		return Result{}, err
	}
	var out listing
	summary := g.list(&out, found.Matches)
	if len(found.Matches) == 0 {
		g.noteNoMatch(&out, found)
		g.noteIgnored(ctx, &out, tree, *ignored, g.firstFiles)
		if found.Files <= fewFiles {
			g.noteLookalike(ctx, &out, tree, isDir)
		}
	}
	out.noteSkipped(found.Skipped)
	return out.result(summary), nil
}

func findLines(ctx context.Context, query search.Query, tree search.Tree, isDir bool) (search.Found, error) {
	if isDir {
		return query.Tree(ctx, tree)
	}
	return query.File(ctx, tree.Dir)
}

// list writes the lines as grep does, and returns their summary.
func (g grepCall) list(out *listing, lines []search.Match) string {
	count, done := 0, 0
	for i, line := range lines {
		name := quotedIfBroken(g.shown(line.Path))
		apart := i > 0 && (line.Path != lines[i-1].Path || line.Line != lines[i-1].Line+1)
		if count == g.most && (apart || !line.Context) {
			break
		}
		if apart && g.query.Before+g.query.After > 0 {
			out.add("--")
		}
		text := fmt.Sprintf("%s:%d:%s", name, line.Line, line.Text)
		if g.query.FilesOnly {
			text = name
		} else if line.Context {
			text = fmt.Sprintf("%s-%d-%s", name, line.Line, line.Text)
		}
		if !out.add(text) {
			break
		}
		if done++; !line.Context {
			count++
		}
	}
	summary := words.Count(count, "match", "matches")
	if g.query.FilesOnly {
		summary = words.Count(count, "file")
	}
	if done < len(lines) || done == g.query.Limit {
		out.note("Only the first %s. Narrow the pattern, path or glob for the rest.", summary)
		summary = "over " + summary
	}
	return summary
}

func (g grepCall) noteNoMatch(out *listing, found search.Found) {
	if found.Files == 0 && found.Skipped == (search.Skipped{}) {
		out.note("No file was searched. Check the glob, which gives a choice as *.{go,py}.")
	} else {
		out.note("No matching line in %s.", words.Count(found.Files, "file"))
	}
	if g.escapedBar {
		out.note(`In RE2, \| is a plain bar. For a choice, write a|b.`)
	}
}

// firstFiles returns a few files with a match, for a hint.
func (g grepCall) firstFiles(ctx context.Context, tree search.Tree) (paths []string) {
	query := search.Query{Pattern: g.query.Pattern, Codec: g.Codec, Secrets: g.Secrets, FilesOnly: true, Limit: maxExamples}
	found, _ := query.Tree(ctx, tree)
	for _, match := range found.Matches {
		paths = append(paths, match.Path)
	}
	return paths
}

// noteLookalike points out a line that only looks like a pattern of plain text.
func (g grepCall) noteLookalike(ctx context.Context, out *listing, tree search.Tree, isDir bool) {
	literal, similar := g.query.Pattern.Lookalikes()
	if similar == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, hintTime)
	defer cancel()
	query := search.Query{Pattern: similar, Codec: g.Codec, Secrets: g.Secrets, Limit: maxMatches}
	candidates, _ := findLines(ctx, query, tree, isDir)
	for _, line := range candidates.Matches {
		if hint := textfile.Lookalike(line.Line, line.Text, literal); hint != "" {
			out.note("%s has text that looks the same. %s", quotedIfBroken(g.shown(line.Path)), hint)
			return
		}
	}
}
