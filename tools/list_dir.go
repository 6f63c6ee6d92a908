package tools

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"rein/internal/words"
	"rein/tools/search"
)

// maxEntries is how many names list_dir and glob give.
const maxEntries = 1000

type listDirArgs struct {
	Path string `json:"path,omitempty"`
}

func (f fileTools) listDir() Tool {
	return Define(listDirTool, "List one folder, by default the workspace.", func(args listDirArgs) (*Action, error) {
		return f.searchAction("list", args.Path, search.Glob{}, listFolder)
	}).SideBySide()
}

func listFolder(ctx context.Context, tree search.Tree, isDir bool) (Result, error) {
	if !isDir {
		return Result{}, errors.New("it is not a folder; use read_file")
	}
	entries, err := os.ReadDir(tree.Dir)
	if err != nil {
		return Result{}, err
	}
	var out listing
	var skipped search.Skipped
	rules := tree.Rules()
	for _, entry := range entries {
		path, line := filepath.Join(tree.Dir, entry.Name()), quotedIfBroken(entry.Name())
		switch {
		case ctx.Err() != nil:
			return Result{}, ctx.Err()
		// A secret file such as .env is named. What a rule closes is not, and differs in that paths below it are hidden too.
		case tree.Hidden(path) && tree.Hidden(filepath.Join(path, "*")):
			skipped.Hidden++
			continue
		case out.lines == maxEntries:
			continue
		}
		if entry.IsDir() {
			line += "/"
		} else if entry.Type()&fs.ModeSymlink != 0 {
			line += " (link)"
		}
		if tree.Hidden(path) {
			line += " (secret)"
		} else if rules.Ignores(path, entry.IsDir()) {
			line += " (ignored)"
		}
		out.add(line)
	}
	total := len(entries) - skipped.Hidden
	if len(entries) == 0 {
		out.note("The folder is empty.")
	} else if out.lines < total {
		out.note("The first %d of %d entries. Use glob with a pattern for the rest.", out.lines, total)
	}
	out.noteSkipped(skipped)
	return out.result(words.Count(total, "entry", "entries")), nil
}
