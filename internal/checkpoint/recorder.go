package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"rein/internal/ignore"
)

// recorder charges changes to the steps that are open.
type recorder struct {
	*Store
	slot  string // the path of its slot's files, without the ending
	claim *flock.Flock
	open  *os.File

	tree    tree
	watcher watcher
	dirty   map[string]bool        // paths for the next scan to visit
	rejudge bool                   // which folders are covered may be out of date
	off     bool                   // the workspace is too large for commands to be covered
	tracked func() map[string]bool // asks git, once a turn and only if some folder is ignored

	scanned     time.Time // when the last scan began
	journalSize int64     // at that time

	steps []*Step
	held  map[string]*node // the paths of open writes, which scans leave to them, as last recorded
}

// command returns the newest open step that may change anything, if there is one.
func (r *recorder) command() *Step {
	for _, step := range slices.Backward(r.steps) {
		if step.Command {
			return step
		}
	}
	return nil
}

// begin opens a step. A write names its path.
func (r *recorder) begin(ctx context.Context, step *Step, path string) error {
	// What has changed so far belongs to a command that is still running, or else to the user.
	if running := r.command(); running != nil || path == "" {
		if err := r.sync(ctx, running, nil); err != nil {
			return err
		}
	}
	step.Command = path == "" && !r.off
	taken := map[string]*node{}
	// The path itself, and the folders that it lacks.
	for at := path; at != "" && at != "."; at = parent(at) {
		n, held := r.held[at]
		if !held {
			var err error
			if n, err = r.look(ctx, at, nil, anySize); err != nil {
				return err
			}
		}
		if at != path && n.version().Exists() {
			break
		}
		taken[at] = n
		step.Held = append(step.Held, Change{Path: at, Before: n.version(), inPlace: n != nil && n.linked})
	}
	r.steps = append(r.steps, step)
	if err := r.saveSteps(); err != nil {
		r.steps = r.steps[:len(r.steps)-1]
		return err
	}
	maps.Copy(r.held, taken)
	return nil
}

// finish records what a step has changed and closes it. If it fails, it can be called again.
func (r *recorder) finish(ctx context.Context, step *Step) error {
	owner := step
	if !step.Command {
		owner = r.command()
	}
	if owner != nil {
		if err := r.sync(ctx, owner, nil); err != nil {
			return err
		}
	}
	var changes []Change
	found := map[string]*node{}
	for _, c := range step.Held {
		now, err := r.look(ctx, c.Path, nil, anySize)
		if err != nil {
			return err
		}
		found[c.Path], changes = now, append(changes, changeOf(c.Path, r.held[c.Path], now))
	}
	if err := r.record(step, Net(changes)); err != nil {
		return err
	}
	r.steps = slices.DeleteFunc(r.steps, func(open *Step) bool { return open == step })
	for path, now := range found {
		r.held[path] = now
		if !slices.ContainsFunc(r.steps, func(open *Step) bool { return open.holds(path) }) {
			delete(r.held, path)
		}
	}
	return r.saveSteps()
}

// record writes changes to the journal as a step's.
func (r *recorder) record(step *Step, changes []Change) error {
	groups := map[bool][]Change{}
	for _, c := range changes {
		disputed := !step.cut.IsZero() && !c.After.Mode.IsDir() && r.changedAfter(c.Path, step.cut.Add(r.slack))
		groups[disputed] = append(groups[disputed], c)
	}
	for disputed, group := range groups {
		err := r.locked(func() error {
			return r.journal.append(&record{Kind: kindStep, Mark: step.Mark, Write: !step.Command, Late: !step.cut.IsZero(), Disputed: disputed}, group)
		})
		if err != nil {
			return err
		}
	}
	step.changes = append(step.changes, changes...)
	return nil
}

func (r *recorder) changedAfter(path string, t time.Time) bool {
	info, err := os.Lstat(r.abs(path))
	if err != nil {
		return false
	}
	_, _, changed := identity(info)
	return changed.After(t)
}

// sync brings the tree up to date and charges what has changed to a step. Without one, the changes are the user's.
func (r *recorder) sync(ctx context.Context, step *Step, hurry <-chan struct{}) error {
	if r.off {
		return nil
	}
	started, journalSize := time.Now(), r.journal.size()
	r.watcher.drain(r.dirty)
	s, err := r.detect(ctx, newCrew(hurry), step != nil)
	if errors.Is(err, errTooLarge) {
		r.giveUp("Undo covers only the file tools here, not commands: the workspace holds over %d files or %d GB.", r.limits.entries, r.limits.bytes>>30)
		return nil
	}
	if err == nil {
		err = cmp.Or(s.readFiles(), r.blobs.flush())
	}
	if err == nil && step != nil {
		changes := r.changesOf(s.updates)
		if len(changes) > 0 && r.journal.size() != r.journalSize {
			changes = r.journal.withoutWrites(r.scanned, changes)
		}
		err = r.record(step, changes)
	}
	if err == nil {
		err = r.tree.commit(s.updates)
	}
	if err != nil {
		return err // what was dirty stays so
	}
	r.gaps.publish(r.limits.file)
	r.scanned, r.journalSize, r.dirty = started, journalSize, map[string]bool{}
	for _, path := range s.linked {
		r.dirty[path] = true
	}
	return nil
}

// detect walks the dirty paths, and everything if what it finds there has effects elsewhere.
func (r *recorder) detect(ctx context.Context, crew *crew, inStep bool) (*scan, error) {
	s := &scan{recorder: r, ctx: ctx, crew: crew, inStep: inStep}
	err := s.walk(r.dirty)
	newLink := false
	for _, u := range s.updates {
		_, name := split(u.path)
		r.rejudge = r.rejudge || name == ignore.FileName
		newLink = newLink || u.now != nil && u.now.linked && (u.old == nil || !u.old.linked || u.old.inode != u.now.inode)
	}
	if err == nil && !r.dirty["."] && (newLink || r.rejudge && !inStep) {
		r.dirty["."] = true
		return r.detect(ctx, crew, inStep)
	}
	if errors.Is(err, errTooLarge) && inStep { // what the step did to the older files can still be recorded
		s, r.rejudge = &scan{recorder: r, ctx: ctx, crew: crew, inStep: true, frugal: true}, true
		return s, s.walk(r.dirty)
	}
	r.rejudge = r.rejudge && (inStep || err != nil)
	return s, err
}

// changesOf leaves out the updates that only refresh a stamp or that an open write answers for.
func (r *recorder) changesOf(updates []update) (changes []Change) {
	covered := map[uint64]bool{}
	for _, u := range updates {
		if u.old.version().stored() {
			covered[u.old.inode] = true
		}
	}
	for _, u := range updates {
		c := changeOf(u.path, u.old, u.now)
		if _, held := r.held[u.path]; held || c.Before.same(c.After) {
			continue
		}
		// A file that was moved in from an uncovered place is not new, and this may be its only copy.
		if u.old == nil && c.After.stored() && !u.now.linked && !covered[u.now.inode] {
			c.Before.Uncovered = bornBefore(r.abs(u.path), r.scanned.Add(-r.slack))
		}
		changes = append(changes, c)
	}
	return changes
}

func (r *recorder) forgetTracked() {
	r.tracked = sync.OnceValue(func() map[string]bool { return trackedFolders(r.ctx, r.root) })
}

// giveUp stops covering commands for the rest of this run.
func (r *recorder) giveUp(format string, a ...any) {
	r.gaps.say(format, a...)
	r.off = true
	r.watcher.close()
	r.tree.close()
}

func (r *recorder) close() {
	r.watcher.close()
	r.tree.close()
	r.open.Close()
	r.claim.Close()
}
