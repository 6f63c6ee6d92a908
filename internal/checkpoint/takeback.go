package checkpoint

import (
	"maps"
	"path"
	"slices"

	"rein/internal/change"
	"rein/internal/paths"
)

// stepChanges is a step's record with its lists read.
type stepChanges struct {
	record
	covered, ignored []change.Change
}

// takeBack sets r to reverse the chosen steps. It returns ErrNothing, and keeps their IDs, if they certainly
// left everything as it was. That is never certain of a command, which may have acted where rein does not look.
func (r *Restore) takeBack(records []record, chosen func(record) bool) error {
	records = slices.DeleteFunc(slices.Clone(records), func(rec record) bool { return !chosen(rec) })
	var err error
	if r.touches, err = r.store.journal.reversedTouches(records...); err != nil {
		return err
	}
	var steps []stepChanges
	var ids []string
	for _, rec := range records {
		step, err := r.store.journal.readStep(rec)
		if err != nil {
			return err
		}
		steps, ids = append(steps, step), append(ids, rec.ID)
	}
	if len(steps) == 0 {
		return ErrNothing
	}
	r.began, r.turn, r.steps = steps[0].Time, steps[0].turn(), append(ids, r.steps...)
	r.findEditsBetween(steps)

	net := mergeCovered(steps)
	spared := findOnlyCopies(steps, net)
	r.wanted = make([]change.Change, 0, len(net))
	for _, c := range net {
		if copied, stays := spared.copies[c.Path]; stays {
			c.Before = copied
		}
		if !c.Before.Same(c.After) || r.editedBetween[c.Path] {
			r.wanted = append(r.wanted, c.Reversed())
		}
	}
	r.duringJob, r.superseded = changedDuringJobs(steps), supersededVersions(steps)
	r.stepNotes = slices.Concat(spared.notes(), ignoredNotes(steps, net), gitNotes(steps), jobNotes(steps))
	if slices.ContainsFunc(steps, func(step stepChanges) bool { return step.Unscanned }) {
		r.stepNotes = append(r.stepNotes, noteUnscanned)
	}
	if len(r.wanted)+len(r.touches) == 0 && !slices.ContainsFunc(steps, func(step stepChanges) bool { return !step.Write }) {
		return ErrNothing
	}
	return nil
}

// narrowTo keeps the wanted changes at or below some paths, and those to the folders above them that follow from these.
func (r *Restore) narrowTo(tops []string) {
	chosen, holdsChosen, holdsOther := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, c := range slices.Backward(r.wanted) {
		named := slices.ContainsFunc(tops, func(top string) bool { return paths.Contains(top, c.Path) })
		needed := c.After.Mode.IsDir() && !c.Before.Mode.IsDir() || !c.After.Exists() && !holdsOther[c.Path]
		if chosen[c.Path] = named || holdsChosen[c.Path] && needed; chosen[c.Path] {
			holdsChosen[path.Dir(c.Path)] = true
		} else {
			holdsOther[path.Dir(c.Path)] = true
		}
	}
	isOther := func(c change.Change) bool { return !chosen[c.Path] }
	r.wanted, r.superseded = slices.DeleteFunc(r.wanted, isOther), slices.DeleteFunc(r.superseded, isOther)
	maps.DeleteFunc(r.editedBetween, func(rel string, _ bool) bool { return !chosen[rel] })
	r.partial, r.stepNotes, r.touches = true, nil, nil
}

func mergeCovered(steps []stepChanges) []change.Change {
	var lists [][]change.Change
	for _, step := range steps {
		lists = append(lists, step.covered)
	}
	return change.Merge(lists...)
}

// findEditsBetween notes the paths that the user changed between two of the steps.
func (r *Restore) findEditsBetween(steps []stepChanges) {
	original, latest := map[string]change.Version{}, map[string]change.Change{}
	for _, step := range steps {
		for _, c := range step.covered {
			previous, seen := latest[c.Path]
			if !seen {
				original[c.Path] = c.Before
			}
			// Nothing of the user's is lost if the step found what the last one left, or what is to be put back.
			follows := !seen || c.Before.Same(previous.After) || c.Before.Same(original[c.Path]) ||
				mayBeSameFile(previous.After, c.Before) || r.store.isRefreshedIndex(c, previous.After, c.Before)
			// The same change is recorded twice if a kill falls between the journal and the index.
			repeated := step.Late && c == previous
			if step.Disputed || !follows && !repeated {
				r.editedBetween[c.Path] = true
			}
			latest[c.Path] = c
		}
	}
}

// mayBeSameFile compares two versions of which one step knew only the time, and another only the hash.
func mayBeSameFile(a, b change.Version) bool {
	return (a.Moved != "" && b.Stored() || a.Stored() && b.Moved != "") && a.Mode == b.Mode && a.Size == b.Size
}

// supersededVersions returns the changes that replaced what an earlier command left, oldest first. That version may be
// a save that the user made while the command ran, and once the steps are undone nothing else leads to it.
func supersededVersions(steps []stepChanges) (changes []change.Change) {
	byCommand := map[string]change.Version{}
	for _, step := range steps {
		for _, c := range step.covered {
			if left, found := byCommand[c.Path]; found && left.Stored() && left.Hash != c.After.Hash {
				changes = append(changes, change.Change{Path: c.Path, Before: left, After: c.After})
			}
			delete(byCommand, c.Path)
			if !step.Write {
				byCommand[c.Path] = c.After
			}
		}
	}
	return changes
}

// ignoredNotes names what the steps changed in ignored folders, but for what a file tool wrote there, which is covered.
func ignoredNotes(steps []stepChanges, covered []change.Change) []string {
	var lists [][]change.Change
	for _, step := range steps {
		lists = append(lists, step.ignored)
	}
	var left []string
	for _, c := range change.Merge(lists...) {
		if _, isCovered := change.Index(covered, c.Path); !isCovered && c.Before != c.After {
			left = append(left, c.Path)
		}
	}
	if len(left) == 0 {
		return nil
	}
	return []string{noteIgnored + firstFew(left) + "."}
}

func gitNotes(steps []stepChanges) (notes []string) {
	net := map[string]gitChange{}
	for _, step := range steps {
		for _, c := range step.Git {
			if first, seen := net[c.Folder]; seen {
				c.Before = first.Before
			}
			net[c.Folder] = c
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(net)) {
		if note := net[folder].note(); note != "" {
			notes = append(notes, note)
		}
	}
	return notes
}
