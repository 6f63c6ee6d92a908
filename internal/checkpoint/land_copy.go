package checkpoint

import (
	"context"
	"fmt"
	"path"
	"slices"

	"rein/internal/change"
	"rein/internal/parallel"
)

// ToBeMoved is the Moved of a version that [Store.LandCopy] has yet to give a name.
const ToBeMoved = "?"

// Copy is what a command changed in a copy of the workspace.
type Copy struct {
	// Set has every path that changes, folders too, sorted and with exact modes. It holds only the contents that have
	// no source. A file that is known by its time, and not by its hash, is marked ToBeMoved.
	Set     change.Set
	Sources map[string]string // by path, the file or folder in the copy that is its new version
	// Landed is called once the workspace has the sources, to take away their names in the copy.
	Landed func()
}

// LandCopy makes a command's changes real, wholly or not at all, and records them as one step. It returns them as recorded.
// If a path no longer holds its Before, it fails with [change.ErrChanged].
func (s *Store) LandCopy(ctx context.Context, mark Mark, made Copy) (recorded []change.Change, err error) {
	err = s.asStep(ctx, func() (_ []change.Change, err error) {
		recorded, err = s.landCopy(ctx, mark, made)
		return recorded, err
	})
	return recorded, err
}

func (s *Store) landCopy(ctx context.Context, mark Mark, made Copy) (recorded []change.Change, err error) {
	s.blobs.reserve.recheck()
	changes, isFolder := slices.Clone(made.Set.Changes), s.workspace.realFolders()
	for _, c := range changes {
		folder := path.Dir(c.Path)
		if _, changing := change.Index(changes, folder); !changing && !isFolder(folder) {
			return nil, fmt.Errorf("%s: %w", folder, change.ErrChanged)
		}
	}
	folders := nameMovedFiles(changes)
	if err := parallel.Each(ctx, len(changes), func(i int) error { return s.saveSides(ctx, &changes[i], &made) }); err != nil {
		return nil, err
	}
	job := change.Job{Name: "write", Changes: s.withReadOnlyFolders(changes), Sources: made.Sources, CopiesNothing: TooLarge(changes), MovedFolders: folders}
	err = s.write(job, func(written []change.Change) (_ []record, err error) {
		recorded = slices.DeleteFunc(written, func(c change.Change) bool { return c.Before == c.After })
		step := record{Kind: kindStep, Mark: mark, Write: true}
		step.OnlyBuild = !slices.ContainsFunc(recorded, func(c change.Change) bool { return c.Build == "" })
		step.Changes, err = putList(s.blobs, recorded)
		return []record{step}, err
	})
	if err != nil {
		return nil, err
	}
	made.Landed()
	_ = s.trimMovedFiles() // if this fails, the next turn tries again
	return recorded, nil
}

// saveSides puts in the store what is there and what will be, but for the files that are moved.
func (s *Store) saveSides(ctx context.Context, c *change.Change, made *Copy) error {
	if c.Before.Exists() && !c.Before.Uncovered {
		e, err := s.workspace.read(ctx, c.Path)
		if err != nil {
			return noCheckpoint(err)
		}
		if !e.version().Same(c.Before) {
			return fmt.Errorf("%s: %w", c.Path, change.ErrChanged)
		}
		if c.Before = e.version(); c.After.Exists() && c.After.Mode.Type() == c.Before.Mode.Type() {
			c.After.Attrs = c.Before.Attrs
		}
	}
	return s.saveNew(ctx, c.After, &made.Set, made.Sources[c.Path])
}
