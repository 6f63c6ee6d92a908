package tools

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"rein/internal/secret"
	"rein/internal/textfile"
)

const maxPathSize = 4096

var errMoved = errors.New("the path leads somewhere else than it did a moment ago; try again")

// FileOptions is what the file tools need.
type FileOptions struct {
	Workspace Workspace
	Codec     textfile.Codec
	Secrets   *secret.Keeper
	Hidden    func(absPath string) bool // what no search or error may show
	Unsaved   Unsaved
}

// fileTools is the file tools of one model.
type fileTools struct {
	FileOptions
	seen *seenFiles
}

// Files returns the file tools. Each call's tools remember on their own what their model has read.
func Files(options FileOptions) []Tool {
	f := fileTools{options, newSeenFiles()}
	all := []Tool{f.listDir(), f.readFile(), f.glob(), f.grep(), f.writeFile(), f.editFile(), f.applyPatch()}
	for i := range all {
		all[i].seen = f.seen
	}
	return all
}

// fileTarget is the path that a call names.
type fileTarget struct {
	Path
	name   string // as the model gave it
	title  string
	itself bool // a link in the last place is meant, and not where it leads

	tools fileTools // that resolved it
}

// action resolves name, and returns an action on it that is not yet able to run.
func (f fileTools) action(kind Kind, name string) (*Action, fileTarget, error) {
	target, err := f.target(name, false)
	return &Action{Kind: kind, Title: target.title, Paths: []Path{target.Path}}, target, err
}

func (f fileTools) target(name string, itself bool) (fileTarget, error) {
	if err := checkPath(name); err != nil {
		return fileTarget{}, err
	}
	target := fileTarget{Path: f.resolve(name, itself), name: name, itself: itself, tools: f}
	target.title = f.shown(target.Given)
	if target.Real == nowhere {
		return target, fmt.Errorf("cannot open %s: its links lead in a circle, or there are over %d of them", target.title, maxLinks)
	}
	if target.Real != target.Given {
		target.title += " → " + f.shown(target.Real)
	}
	return target, nil
}

func (f fileTools) resolve(name string, itself bool) Path {
	path := f.Workspace.Resolve(name)
	if itself {
		folder, base := filepath.Split(name)
		link := filepath.Join(f.Workspace.Resolve(folder).Real, base)
		if _, err := os.Readlink(link); err == nil {
			path.Real = link
		}
	}
	return path
}

func checkPath(name string) error {
	if len(name) > maxPathSize || strings.ContainsRune(name, 0) {
		return fmt.Errorf("the path is longer than %d bytes or holds a NUL", maxPathSize)
	}
	return nil
}

// shown returns a path as the model and the user see it.
func (f fileTools) shown(path string) string {
	rel, _ := f.Workspace.Rel(path)
	return rel
}

// unmoved fails if the target no longer leads to the place that was judged.
func (t fileTarget) unmoved() error {
	if t.tools.resolve(t.name, t.itself) != t.Path {
		return errMoved
	}
	return nil
}

// withheld reports whether no error may show a path or its lines.
func (f fileTools) withheld(path Path) bool { return f.Hidden(path.Given) || f.Hidden(path.Real) }

// failure words an error about a target, without the system's name for the call and the path.
func (t fileTarget) failure(verb string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	} else if cause, ok := errors.AsType[*os.LinkError](err); ok {
		err = cause.Err
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.New("it does not exist. Look for it with glob or list_dir")
		if near := t.tools.nearPath(t.Real); near != "" {
			err = fmt.Errorf("it does not exist. Did you mean %s?", near)
		}
	}
	return fmt.Errorf("cannot %s %s: %w", verb, t.title, err)
}
