package tools

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"rein/internal/search"
	"rein/internal/textfile"
)

const (
	maxPathSize = 4096
	// listingRoom is what a result's lines may fill; the rest is for the notes after them.
	listingRoom = MaxResult - 1000
)

// FileOptions is what the file tools need.
type FileOptions struct {
	Workspace Workspace
	Codec     textfile.Codec
	Hidden    func(absPath string) bool // what no search or error may show; may be nil
	Backups   string                    // a private folder for what [textfile.Recover] needs after a kill
}

// fileTools is the file tools of one model.
type fileTools struct {
	FileOptions
	seen *seenFiles
}

// Files returns the file tools. Each call's tools remember on their own what their model has read.
func Files(options FileOptions) []Tool {
	if options.Hidden == nil {
		options.Hidden = func(string) bool { return false }
	}
	f := fileTools{options, newSeenFiles()}
	return []Tool{f.listDir(), f.readFile(), f.glob(), f.grep(), f.writeFile(), f.editFile()}
}

// fileTarget is the path that a call names.
type fileTarget struct {
	Path
	name  string // as the model gave it
	title string
}

// action resolves name, and returns an action on it that is not yet able to run.
func (f fileTools) action(kind Kind, name string) (*Action, fileTarget, error) {
	if len(name) > maxPathSize || strings.ContainsRune(name, 0) {
		return nil, fileTarget{}, fmt.Errorf("the path is longer than %d bytes or holds a NUL", maxPathSize)
	}
	target := fileTarget{Path: f.Workspace.Resolve(name), name: name}
	target.title = f.shown(target.Given)
	if target.Real != target.Given {
		target.title += " → " + f.shown(target.Real)
	}
	return &Action{Kind: kind, Title: target.title, Path: target.Path}, target, nil
}

// shown returns a path as the model and the user see it.
func (f fileTools) shown(path string) string {
	rel, _ := f.Workspace.Rel(path)
	return rel
}

// unmoved fails if the target no longer leads to the place that was judged.
func (f fileTools) unmoved(target fileTarget) error {
	if f.Workspace.Resolve(target.name) != target.Path {
		return errors.New("the path leads somewhere else than it did a moment ago; try again")
	}
	return nil
}

// failure words an error about a target, without the system's name for the call and the path.
func (t fileTarget) failure(verb string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	} else if cause, ok := errors.AsType[*os.LinkError](err); ok {
		err = cause.Err
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.New("it does not exist. Look for it with glob or list_dir")
	}
	return fmt.Errorf("cannot %s %s: %w", verb, t.title, err)
}

// searchAction returns an action that looks through the folder, or the file, at name.
func (f fileTools) searchAction(verb, name string, glob search.Glob, run func(ctx context.Context, tree search.Tree, isDir bool) (Result, error)) (*Action, error) {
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

// listing collects the lines of a result while they fit.
type listing struct {
	text  strings.Builder
	lines int
	full  bool
}

// add appends a line, and reports whether there was room.
func (l *listing) add(line string) bool {
	if !utf8.ValidString(line) {
		line = strings.ToValidUTF8(line, "\uFFFD")
	}
	if l.full = l.full || l.text.Len()+len(line) >= listingRoom; !l.full {
		l.text.WriteString(line)
		l.text.WriteByte('\n')
		l.lines++
	}
	return !l.full
}

func (l *listing) note(format string, values ...any) {
	fmt.Fprintf(&l.text, "["+format+"]\n", values...)
}

func (l *listing) noteSkipped(skipped search.Skipped) {
	if skipped.Hidden > 0 {
		l.note("%s withheld: secret, or closed by a rule.", quantity(skipped.Hidden, "path", "paths"))
	}
	if skipped.Unreadable > 0 {
		l.note("%s could not be read.", quantity(skipped.Unreadable, "path", "paths"))
	}
}

func (l *listing) result(summary string) Result {
	return Result{Text: strings.TrimSuffix(l.text.String(), "\n"), Summary: summary}
}

// oneLine keeps a file's name from passing for several entries.
func oneLine(name string) string {
	if strings.ContainsAny(name, "\r\n") {
		return fmt.Sprintf("%q", name)
	}
	return name
}

func quantity(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
