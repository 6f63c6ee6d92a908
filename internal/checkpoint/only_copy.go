package checkpoint

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"

	"rein/internal/change"
)

// onlyCopies finds the files that may hold all that is left of something that undo cannot bring back.
//
// After `gzip big.csv`, taking back the creation of big.csv.gz would destroy the data. Nothing says which file was made
// from which, so when a step destroys something uncovered, every file that commands have created until then stays:
// `tar czf d.tgz data` and `rm -rf data` may be two steps. What later steps create, and what file tools wrote, goes as usual.
type onlyCopies struct {
	net      []change.Change           // of all the steps, sorted by path
	known    map[string]bool           // the hashes of the contents that undo puts back, or that file tools wrote
	original map[string]change.Version // each path before the first step that changed it
	created  map[string]change.Version // the files that commands have created since the last loss, as they now are

	lost   map[string]bool
	copies map[string]change.Version // what is to be at a path instead of its original
}

func findOnlyCopies(steps []stepChanges, net []change.Change) *onlyCopies {
	o := &onlyCopies{
		net: net, known: map[string]bool{}, original: map[string]change.Version{}, created: map[string]change.Version{},
		lost: map[string]bool{}, copies: map[string]change.Version{},
	}
	for _, c := range net {
		if c.Before.Stored() {
			o.known[c.Before.Hash] = true
		}
	}
	for _, step := range steps {
		o.add(step)
	}
	return o
}

func (o *onlyCopies) add(step stepChanges) {
	all := slices.Concat(step.covered, step.ignored)
	for _, c := range all {
		if _, seen := o.original[c.Path]; !seen {
			o.original[c.Path] = c.Before
		}
	}
	for _, c := range step.covered {
		if step.Write && c.After.Stored() {
			o.known[c.After.Hash] = true
		}
		_, wasCreated := o.created[c.Path]
		if !c.After.Mode.IsRegular() || !c.After.Exists() {
			delete(o.created, c.Path)
		} else if wasCreated || !step.Write && o.isNewFile(c.Path) {
			o.created[c.Path] = c.After
		}
	}
	for _, c := range all {
		if !o.isLoss(c) {
			continue
		}
		o.lost[c.Path] = true
		if c.Before.Mode.IsDir() && IsBuildFolder(path.Base(c.Path)) {
			// `rm -rf .next` is routine, and no reason to leave what earlier steps made.
			for _, own := range step.covered {
				o.keep(own.Path)
			}
			continue
		}
		for rel := range o.created {
			o.keep(rel)
		}
	}
}

// isNewFile reports whether undo would remove a file at this path, rather than put another in its place.
func (o *onlyCopies) isNewFile(rel string) bool {
	was := o.original[rel]
	return !was.Exists() || was.Uncovered && was.Mode.IsDir()
}

// isLoss reports whether a change destroyed content of which undo has no copy.
func (o *onlyCopies) isLoss(c change.Change) bool {
	if !destroys(c) {
		return false
	}
	if !c.Before.Uncovered {
		return o.original[c.Path] == movedIn
	}
	// What the steps made themselves is no loss, unless they may have made it from something that is.
	return len(o.lost) > 0 || o.wasThereAtFirst(c.Path)
}

// destroys reports whether a file or a folder lost any content. Appending to a file, or changing its mode, loses none.
func destroys(c change.Change) bool {
	before, after := c.Before, c.After
	if !before.Exists() || before == movedIn || before.Moved != "" || !before.Mode.IsRegular() && !before.Mode.IsDir() {
		return false
	}
	sameContent := before.Hash != "" && before.Hash == after.Hash && before.Size == after.Size
	appended := before.Mode.IsRegular() && c.InPlace && after.Size > before.Size
	return !sameContent && !appended
}

func (o *onlyCopies) wasThereAtFirst(rel string) bool {
	for at := path.Dir(rel); at != "."; at = path.Dir(at) {
		if was, changed := o.original[at]; changed && !was.Exists() {
			return false
		}
	}
	was := o.original[rel]
	return was.Exists() && !was.Stored()
}

// keep makes a created file stay as it now is, even if a later step moves or deletes it. So do the folders above it.
func (o *onlyCopies) keep(rel string) {
	v, created := o.created[rel]
	delete(o.created, rel)
	if !created || o.known[v.Hash] { // then it is only a covered file, moved or copied
		return
	}
	o.copies[rel] = v
	for at := path.Dir(rel); at != "."; at = path.Dir(at) {
		if i, changed := change.Index(o.net, at); changed && !o.net[i].Before.Exists() {
			o.copies[at] = folderLike(o.net[i].After)
		}
	}
}

// folderLike returns v if it is a folder, and otherwise an ordinary one.
func folderLike(v change.Version) change.Version {
	if v.Mode.IsDir() {
		return v
	}
	return change.Version{Mode: fs.ModeDir | 0o755}
}

func (o *onlyCopies) notes() []string {
	files := slices.DeleteFunc(slices.Collect(maps.Keys(o.copies)), func(rel string) bool { return o.copies[rel].Mode.IsDir() })
	if len(files) == 0 {
		return nil
	}
	return []string{fmt.Sprintf(noteOnlyCopy, firstFew(slices.Collect(maps.Keys(o.lost))), firstFew(files))}
}
