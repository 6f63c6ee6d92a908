package bash

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"rein/internal/folders"
	"rein/internal/repo"
)

// Tracked remembers which Ruled file git last listed, since finding one takes a look at all files, or at all commits.
// It holds for one set of rules.
type Tracked struct {
	answers sync.Map // by git's arguments
}

type answer struct {
	root, state string // a repository, and what the list depended on in it; empty if that is not known
	path        string // empty if there is no such file
}

// RuledInGit returns a Ruled file that a repository tracks or, with past, once did. Its content is not masked.
// It fails if git takes too long.
func (o Options) RuledInGit(ctx context.Context, root string, past bool) (path string, err error) {
	if root == "" || !o.AnyRuled {
		return "", nil
	}
	ctx, cancel := context.WithTimeout(ctx, gitPatience)
	defer cancel()
	var index string
	if stamp, err := folders.StampOf(filepath.Join(repo.GitDir(root), "index")); err == nil && stamp.Settled() {
		index = fmt.Sprint(stamp)
	}
	out, _ := repo.Command(ctx, root, "rev-list", "--no-walk=unsorted", "--ignore-missing", "HEAD", "--all", "--reflog").Output()
	head, _, _ := strings.Cut(string(out), "\n")
	path = cmp.Or(o.findRuled(ctx, root, index, "ls-files -z"), o.findRuled(ctx, root, head, "ls-tree -rz --name-only HEAD"))
	if path == "" && past {
		tips := strings.Join(slices.Sorted(strings.Lines(string(out))), "")
		path = o.findRuled(ctx, root, tips, "log -z --all --reflog --no-show-signature --format= --name-only --root --no-renames")
	}
	return path, ctx.Err()
}

// findRuled returns the first Ruled file that git lists. It asks git only if the state is not that of the last time.
func (o Options) findRuled(ctx context.Context, root, state, arguments string) (path string) {
	known, _ := o.Tracked.answers.Load(arguments)
	if last, _ := known.(answer); state != "" && last.root == root && last.state == state {
		return last.path
	}
	names, err := repo.Query(ctx, root, strings.Fields(arguments)...) // a repository with no commit fails, and holds nothing
	if at := slices.IndexFunc(names, func(name string) bool { return o.Protection(filepath.Join(root, name)) == Ruled }); at >= 0 {
		path = filepath.Join(root, names[at])
	}
	if err == nil {
		o.Tracked.answers.Store(arguments, answer{root, state, path})
	}
	return path
}
