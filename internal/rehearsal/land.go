package rehearsal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"rein/internal/change"
	"rein/internal/change/diff"
	"rein/internal/checkpoint"
	"rein/internal/repo"
	"rein/internal/secret"
	"rein/internal/textfile"
)

var errPartOfGit = errors.New("a command that changes git's own state lands whole or not at all, so nothing was written")

// Landed is what became of a command's changes.
type Landed struct {
	Changes     []change.Change // as recorded, without build output and git's files
	BuildOutput []string        // the folders that landed
	LeftOut     []string        // the folders of build output that did not
	Dropped     []string        // the entries that the user dropped
	Revised     []change.File   // those that they changed, each with the text that landed
}

// String tells the model what differs from what its command did. It is empty if nothing does.
func (l Landed) String() string {
	var lines []string
	for _, file := range l.Revised {
		lines = append(lines, diff.Revised(file.Path, file.Old, file.New))
	}
	if len(l.Dropped) > 0 {
		lines = append(lines, fmt.Sprintf("The user rejected the command's changes to %s; do not put them back unasked.", checkpoint.NamePaths(l.Dropped)))
	}
	if len(l.LeftOut) > 0 {
		lines = append(lines, fmt.Sprintf("Its build output in %s was not kept, so build again if you need it.", checkpoint.NamePaths(l.LeftOut)))
	}
	return strings.Join(lines, "\n")
}

// Land makes real the entries of [Outcome.Review] that are kept, each with its accepted New, wholly or not at all.
// Build output lands only if all are kept as they were. If a path has changed since the command began, Land fails
// with [change.ErrChanged].
func (o *Outcome) Land(ctx context.Context, store *checkpoint.Store, mark checkpoint.Mark, kept []change.File) (Landed, error) {
	if len(o.Walls) > 0 {
		return Landed{}, fmt.Errorf("nothing of the command can land, because %s", o.Walls[0])
	}
	if o.entries == nil {
		o.Review(textfile.Codec{}, nil)
	}
	o.closed.reopen()
	defer o.closed.close()

	l := &landing{Outcome: o, dropped: map[string]bool{}, droppedTrees: map[string]bool{}, revised: map[string]change.Version{}}
	if err := l.choose(kept); err != nil {
		return Landed{}, err
	}
	whole := len(l.dropped)+len(l.revised) == 0
	if !whole && o.Git != "" {
		return Landed{}, errPartOfGit
	}
	if !whole {
		l.dropDependents()
	}
	err := l.write(ctx, store, mark, whole)
	if errors.Is(err, change.ErrChanged) && whole && len(o.BuildOutput) > 0 { // perhaps only another build has run
		whole, err = false, l.write(ctx, store, mark, false)
	}
	if err != nil {
		return Landed{}, err
	}
	if !whole {
		l.landed.LeftOut = slices.Concat(o.BuildOutput, o.rebuilt)
		l.renewDropped()
		return l.landed, nil
	}
	l.landed.BuildOutput, l.landed.LeftOut = o.BuildOutput, o.rebuilt
	if err := o.passOnTimes(ctx, store, mark); err != nil && o.Empty() { // once other changes have landed, the step has not failed
		return Landed{}, err
	}
	return l.landed, nil
}

// landing is the user's choice among an outcome's changes.
type landing struct {
	*Outcome
	dropped      map[string]bool           // paths
	droppedTrees map[string]bool           // those of them that are folders shown as one entry, with all that they hold
	revised      map[string]change.Version // by path
	set          change.Set                // holds the revised contents
	landed       Landed
}

func (l *landing) choose(kept []change.File) error {
	accepted := map[string]string{}
	for _, file := range kept {
		accepted[file.Path] = file.New
	}
	for _, entry := range l.entries {
		text, isKept := accepted[entry.Path]
		onlyText := entry.From == "" && (entry.Before.Mode == entry.After.Mode || !entry.Before.Stored() || !entry.After.Stored())
		switch {
		case isKept && text == entry.New:
		case !isKept, text == entry.Old && onlyText:
			l.drop(entry)
		default:
			if err := l.revise(entry, text); err != nil {
				return fmt.Errorf("cannot write %s: %w", entry.Path, err)
			}
		}
	}
	return nil
}

func (l *landing) drop(entry change.File) {
	l.landed.Dropped = append(l.landed.Dropped, entry.Path)
	for _, rel := range []string{entry.Path, entry.From} {
		if rel == "" {
			continue
		}
		l.dropped[rel] = true
		if entry.IsFolder() && entry.NoText != "" {
			l.droppedTrees[rel] = true
		}
	}
}

// revise gives a file the text that the user made of it, in the file's encoding and with its secrets in place of their masks.
func (l *landing) revise(entry change.File, text string) error {
	var doc textfile.Document
	var view secret.View
	mode := entry.After.Mode
	for _, side := range []struct {
		rel     string
		version change.Version
	}{{cmp.Or(entry.From, entry.Path), entry.Before}, {entry.Path, entry.After}} {
		if !side.version.Stored() {
			continue
		}
		sideDoc, sideView, err := l.text(find(l.changed, side.rel), side.version)
		if err != nil {
			return err
		}
		doc, view, mode = sideDoc, sideView.Or(view), side.version.Mode
	}
	if entry.NoText != "" || entry.Old+entry.New == "" && entry.After.Size > 0 || entry.After.Exists() && !entry.After.Stored() {
		return errors.New("its text was not shown, so it cannot be edited")
	}
	unmasked, err := view.Unmask(text)
	if err != nil {
		return err
	}
	data, err := doc.Encode(unmasked)
	if err != nil {
		return err
	}
	l.revised[entry.Path], entry.New = l.set.Add(data, mode), text
	l.landed.Revised = append(l.landed.Revised, entry)
	return nil
}

// dropDependents drops the kept entries that cannot land without a dropped one, as a/b cannot while a stays a file.
// Otherwise a rename could lose its old path and never reach its new one.
func (l *landing) dropDependents() {
	for again := true; again; {
		left := l.left(false)
		again = false
		for _, entry := range l.entries {
			if !l.dropped[entry.Path] && (left[entry.Path] || left[entry.From]) {
				l.drop(entry)
				again = true
			}
		}
	}
	l.landed.Revised = slices.DeleteFunc(l.landed.Revised, func(file change.File) bool { return slices.Contains(l.landed.Dropped, file.Path) })
}

// left tells, by path, which changes do not land.
func (l *landing) left(withBuildOutput bool) map[string]bool {
	isEntry := map[string]bool{}
	for _, entry := range l.entries {
		isEntry[entry.Path] = true
	}
	// A folder cannot go if something in it stays, and is not made just for things that do not land.
	left, holdsLeft, holdsLanding := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, p := range slices.Backward(l.changed) {
		_, revised := l.revised[p.Path]
		left[p.Path] = l.dropped[p.Path] || outermost(l.droppedTrees, p.Path) != "" ||
			holdsLeft[p.Path] && p.Before.Mode.IsDir() && !p.After.Mode.IsDir() ||
			holdsLeft[p.Path] && !holdsLanding[p.Path] && !p.Before.Exists() && !isEntry[p.Path]
		if left[p.Path] || revised && !p.After.Exists() {
			holdsLeft[path.Dir(p.Path)] = true
		} else {
			holdsLanding[path.Dir(p.Path)] = true
		}
	}
	for _, p := range l.changed {
		switch folder := find(l.changed, path.Dir(p.Path)); {
		case folder != nil && left[folder.Path] && !folder.Before.Mode.IsDir():
			left[p.Path] = true // the file in whose place its folder was to be stays
		case p.Build != "" && !withBuildOutput: // but it goes with a folder that is deleted
			left[p.Path] = folder == nil || folder.After.Mode.IsDir() || left[folder.Path]
		}
	}
	return left
}

// pairs returns copies of the pairs that are to land.
func (l *landing) pairs(withBuildOutput bool) (pairs []*pair) {
	left := l.left(withBuildOutput)
	for _, p := range l.changed {
		if left[p.Path] {
			continue
		}
		landing := *p
		if after, revised := l.revised[p.Path]; revised {
			landing.After, landing.upperInfo = after, nil
		}
		pairs = append(pairs, &landing)
	}
	return pairs
}

func (l *landing) write(ctx context.Context, store *checkpoint.Store, mark checkpoint.Mark, withBuildOutput bool) error {
	pairs := l.pairs(withBuildOutput)
	if len(pairs) == 0 {
		return nil
	}
	for _, p := range pairs {
		if err := p.ready(); err != nil {
			return fmt.Errorf("%s: %w", p.Path, err)
		}
	}
	inPlaceOnce(pairs)
	l.set.Changes = changesOf(pairs)
	recorded, err := store.LandCopy(ctx, mark, checkpoint.Copy{Set: l.set, Sources: l.sources(pairs), Landed: func() {
		for _, p := range slices.Concat(pairs, l.same) {
			if p.upperInfo != nil && !p.upperInfo.IsDir() {
				_ = os.Remove(p.upper) // one that stays goes with the copy
			}
		}
	}})
	l.landed.Changes = change.Ordinary(recorded)
	return err
}

// ready makes the last checks of a pair that is to land, and readies its file in the copy.
func (p *pair) ready() (err error) {
	switch {
	case p.stale:
		return change.ErrChanged
	case p.Group() == "" && !p.bulk && isFile(p.realInfo) && change.IsBeingWritten(p.real):
		return change.ErrInUse
	case p.IsGit(repo.Index) && p.Before.Stored() && p.stagedIn(p.real) == p.staged:
		// An editor's `git status` may have refreshed it during the review.
		if p.Before.Hash, p.Before.Size, err = hashOf(p.real); err != nil {
			return change.ErrChanged
		}
	}
	if !isFile(p.upperInfo) {
		return nil
	}
	if p.Git != "" && strings.Contains(p.Path, "/objects/pack/") { // git synced it, which the seal only pretends to do
		err = syncFile(p.upper)
	}
	return errors.Join(err, removeMarks(p.upper))
}

func syncFile(name string) error {
	file, err := openUnnoticed(name)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
