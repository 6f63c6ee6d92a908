// Package rehearsal reads what a sealed command left in its copy as a change set, and lands what the user keeps of it.
//
// Paths, named rel, use slashes and are relative to the workspace. Only the copy's upper folders are walked, and the
// real folders that the command deleted, so the cost goes by what changed.
//
//	outcome.go  Read, and what it returns
//	walk.go     pairs each entry of an upper folder with the real one; overlay_*.go knows the overlay's marks
//	place.go    tells git's files, build output and other ignored files from ordinary ones; caches.go tools' caches
//	compare.go  finds which pairs differ
//	git.go      says in words what changed in git; git_files.go which files went into it
//	review.go   gives the changes as people read them
//	land.go     lands what is kept of them; links.go keeps hard links, and times.go the next build right
package rehearsal

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"rein/internal/change"
	"rein/internal/checkpoint"
	"rein/internal/repo"
	"rein/internal/secret"
	"rein/internal/shell/seal"
	"rein/internal/textfile"
)

// Outcome is what a sealed command did. It is of use until its copy is discarded.
type Outcome struct {
	Files       []change.Change // what the user would review, with git's settings and hooks
	BuildOutput []string        // the top folders of the build output that changed, such as "web/dist"
	Git         string          // what changed in git's folder, in lines of words; "" if nothing
	Paths       []string        // the absolute paths of Files and of the build output, which the gate judges as writes
	Ignored     []string        // the ignored files among Files that are deleted or overwritten
	TooLarge    bool            // it deletes or overwrites more than undo can keep
	Walls       []seal.Wall     // the copy's, and those that reading it has found

	started  time.Time
	changed  []*pair       // sorted by path
	same     []*pair       // the files in the copy that hold what the real ones do
	touched  []*pair       // those of them that have another time
	gitFiles []change.File // as git stores them: neither decoded nor masked
	closed   closedPaths
	rebuilt  []string // folders of build output that another build has changed since, and which do not land

	// Set by Review.
	entries []change.File
	codec   textfile.Codec
	secrets *secret.Keeper
}

// Read finds what a command changed in its copy. The workspace is an absolute path with no symlinks.
func Read(ctx context.Context, copied *seal.Copy, workspace string) (*Outcome, error) {
	w := &walk{ctx: ctx, workspace: workspace, started: copied.Started, trackedInCaches: map[string][]string{}}
	defer func() { w.closed.close() }()
	for i, layer := range copied.Layers {
		if err := w.layer(layer, i > 0); err != nil {
			return nil, fmt.Errorf("cannot read what the command changed: %w", err)
		}
	}
	slices.SortFunc(w.pairs, func(a, b *pair) int { return strings.Compare(a.Path, b.Path) })
	w.exceptTracked()
	if err := compareAll(ctx, w.pairs, copied); err != nil {
		return nil, fmt.Errorf("cannot read what the command changed: %w", err)
	}
	copied.KeepWarm(w.warm...)

	o := &Outcome{Walls: slices.Concat(copied.Walls, w.walls), started: copied.Started, closed: w.closed}
	o.sortOut(w.pairs)
	o.Git, o.gitFiles = describeGit(ctx, workspace, o.changed)
	o.TooLarge = checkpoint.TooLarge(changesOf(o.changed))
	return o, nil
}

// Empty reports whether the command changed nothing.
func (o *Outcome) Empty() bool { return len(o.changed) == 0 }

func (o *Outcome) sortOut(pairs []*pair) {
	// A group counts if it holds more than leftovers, and build output only if no other build has been at it since.
	counts, rebuilt := map[string]bool{"": true}, map[string]bool{}
	for _, p := range pairs {
		if p.differs() {
			counts[p.Group()] = counts[p.Group()] || !p.isGitLeftover()
			if p.Build != "" && p.stale {
				rebuilt[p.Build] = true
			}
		}
	}
	o.rebuilt = slices.Sorted(maps.Keys(rebuilt))
	for _, p := range pairs {
		switch {
		case !p.differs():
			if p.Git == "" && isFile(p.realInfo) && isFile(p.upperInfo) && !isOutside(p.Path) {
				o.same = append(o.same, p)
			}
		case p.busy:
			o.addWall(seal.OpenElsewhere, p.Path)
			o.add(p)
		case counts[p.Group()] && !rebuilt[p.Build]:
			o.add(p)
		}
	}
	for _, p := range o.same {
		if !p.upperInfo.ModTime().Equal(p.realInfo.ModTime()) {
			o.touched = append(o.touched, p)
		}
		if sharedInode(p.upperInfo) != 0 && !o.Empty() { // it gets another name, through which it can be written
			o.Paths = append(o.Paths, p.real)
		}
	}
}

func (o *Outcome) add(p *pair) {
	o.changed = append(o.changed, p)
	switch {
	case p.Git != "" && !p.IsGit(repo.Setting):
		return
	case p.Git == "" && isOutside(p.Path):
		o.addWall(seal.WriteOutside, p.real)
	case p.Build != "":
		if !slices.Contains(o.BuildOutput, p.Build) {
			o.BuildOutput = append(o.BuildOutput, p.Build)
		}
	case p.Git == "" || !p.IsFolder() && path.Ext(p.Path) != ".sample": // git runs none of its sample hooks
		o.Files = append(o.Files, p.Change)
		if p.ignored != "" && p.Before.Exists() && !p.Before.Mode.IsDir() {
			o.Ignored = append(o.Ignored, p.Path)
		}
	}
	o.Paths = append(o.Paths, p.real)
}

// addWall names only the first path for each kind.
func (o *Outcome) addWall(kind seal.WallKind, name string) {
	if !slices.ContainsFunc(o.Walls, func(wall seal.Wall) bool { return wall.Kind == kind }) {
		o.Walls = append(o.Walls, seal.Wall{Kind: kind, Detail: name})
	}
}

func isOutside(rel string) bool { return rel == ".." || strings.HasPrefix(rel, "../") }

func changesOf(pairs []*pair) []change.Change {
	changes := make([]change.Change, len(pairs))
	for i, p := range pairs {
		changes[i] = p.Change
	}
	return changes
}

// find returns the pair at a path, among pairs that are sorted, or nil.
func find(pairs []*pair, rel string) *pair {
	if i, found := slices.BinarySearchFunc(pairs, rel, func(p *pair, rel string) int { return strings.Compare(p.Path, rel) }); found {
		return pairs[i]
	}
	return nil
}
