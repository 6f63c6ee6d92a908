package change

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"sync"
	"syscall"

	"rein/internal/parallel"
)

// ownerBits let the owner work in a folder.
const ownerBits fs.FileMode = 0o700

// IsReadOnlyFolder reports whether v is a folder that even its owner cannot work in.
// A job may write in one that it lists, if only as a change to itself.
func (v Version) IsReadOnlyFolder() bool { return v.Mode.IsDir() && v.Mode&ownerBits != ownerBits }

// isFile is also true of a new file whose mode is left to the system.
func (v Version) isFile() bool { return v.Exists() && v.Mode.IsRegular() }

// changesKind reports whether a folder takes the place of something else, or the other way round. No rename does that.
func (c Change) changesKind() bool {
	return c.Before.Exists() && c.After.Exists() && c.Before.Mode.IsDir() != c.After.Mode.IsDir()
}

func (c Change) removes() bool     { return c.Before.Exists() && !c.After.Exists() || c.changesKind() }
func (c Change) makesFolder() bool { return c.After.Mode.IsDir() && !c.Before.Mode.IsDir() }
func (c Change) writes() bool      { return c.After.Exists() && !c.After.Mode.IsDir() }
func (c Change) rewrites() bool    { return c.Before.isFile() && c.After.isFile() }
func (c Change) growth() int64     { return c.After.Size - c.Before.Size }

// NoSpace reports whether an error comes from a full disk or a quota.
func NoSpace(err error) bool {
	const windowsDiskFull = syscall.Errno(112)
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || runtime.GOOS == "windows" && errors.Is(err, windowsDiskFull)
}

// task is one change and how far it has come.
type task struct {
	Change
	temp    string // the name of its temporary file, in the same folder
	state   state
	touched bool // the path itself may have changed
}

type state int

const (
	pending   state = iota
	staged          // the new version is in the temporary file
	inPlace         // the file itself is to be overwritten
	postponed       // it waits for the removals, which make room or clear the way for its folder
	placed          // the new version is at its path
	movedAway       // it has gone with a folder that was moved
)

// run carries out one job.
type run struct {
	root       tree
	writer     Writer
	job        Job
	freesSpace bool // it is a restore that takes no more room than it gives back
	tasks      []*task
	syncNote   func() error
	copies     sync.Map // by source, a function that copies it once; see stageSource
}

func (w Writer) newRun(root tree, job Job) *run {
	r := &run{root: root, writer: w, job: job, syncNote: sync.OnceValue(w.syncNote)}
	var growth int64
	for _, c := range job.Changes {
		growth += c.growth()
	}
	r.freesSpace = job.Restores && growth <= 0
	for i, c := range job.Changes {
		t := &task{Change: c, temp: fmt.Sprint(tempPrefix, job.ID, "-", i, tempSuffix)}
		folder, listed := Index(job.Changes[:i], path.Dir(c.Path))
		if c.makesFolder() && (c.changesKind() || r.freesSpace && c.Git == "") || listed && r.tasks[folder].state == postponed {
			t.state = postponed
		}
		r.tasks = append(r.tasks, t)
	}
	return r
}

func (r *run) where(chosen func(*task) bool) []*task {
	return slices.DeleteFunc(slices.Clone(r.tasks), func(t *task) bool { return !chosen(t) })
}

func changesOf(tasks []*task) []Change {
	changes := make([]Change, len(tasks))
	for i, t := range tasks {
		changes[i] = t.Change
	}
	return changes
}

// A pass does one thing to the tasks that it is for.
type pass struct {
	isFor func(*task) bool
	order func([]*task, action) error
	do    action
}

// An action gets the folder that holds the task's path, and the path's name in it.
type action func(folder *os.Root, name string, t *task) error

// apply first does all that is slow or likely to fail, and only then changes what was there.
func (r *run) apply() error {
	writable := func(t *task) bool { return t.After.Mode&0o200 != 0 }
	for _, p := range []pass{
		// Get the new versions ready, and see that the old ones are as expected.
		{func(t *task) bool { return t.Before.IsReadOnlyFolder() }, r.downwards, unlockFolder},
		{func(t *task) bool { return t.state == pending && t.makesFolder() }, r.downwards, r.makeFolder},
		{func(t *task) bool { return t.state == pending && !r.freesSpace && r.job.skipsTemp(t.Change) }, r.inParallel, r.create},
		{func(t *task) bool { return t.state == pending && t.writes() }, r.inParallel, r.orPostpone(r.stage)},
		{func(t *task) bool { return t.Before.Exists() || t.state == staged }, r.inParallel, verify},

		// Put the new in place of the old.
		{func(t *task) bool { return r.job.MovedFolders[t.Path] != "" }, r.downwards, r.moveFolderOut},
		{func(t *task) bool { return t.Before.Moved != "" && t.state != movedAway }, r.inParallel, r.moveOut},
		{func(t *task) bool { return t.state == staged && t.goesFirst() && !t.changesKind() }, r.inParallel, r.moveIntoPlace},
		{func(t *task) bool { return t.state == inPlace && writable(t) }, r.inParallel, r.orPostpone(r.overwrite)},
		// One at a time, since two names of one read-only file would lock each other out.
		{func(t *task) bool { return t.state == inPlace && !writable(t) }, r.downwards, r.orPostpone(r.overwrite)},
		{func(t *task) bool { return t.removes() && t.state != movedAway }, r.upwards, remove},
		{func(t *task) bool { return t.state == staged }, r.inParallel, r.moveIntoPlace},

		// Do what had to wait for the removals, and give the folders their modes.
		{func(t *task) bool { return t.state == postponed && t.rewrites() }, r.smallestFirst, r.writeNow},
		{func(t *task) bool { return t.state == postponed && t.makesFolder() }, r.downwards, r.makeFolder},
		{func(t *task) bool { return t.state == postponed && t.writes() }, r.inParallel, r.writeNow},
		{func(t *task) bool { return t.After.Mode.IsDir() }, r.upwards, r.finishFolder},
	} {
		if err := p.order(r.where(p.isFor), p.do); err != nil {
			return err
		}
	}
	return nil
}

// orPostpone lets a job that frees space go on where the disk is full.
func (r *run) orPostpone(do action) action {
	return func(folder *os.Root, name string, t *task) error {
		err := do(folder, name, t)
		if !NoSpace(err) || !r.freesSpace {
			return err
		}
		t.state = postponed
		return nil
	}
}

// downwards goes through tasks in their order, in which a folder comes before what it holds.
func (r *run) downwards(tasks []*task, do action) error {
	var folder openFolder
	defer folder.close()
	for _, t := range tasks {
		err := folder.open(r.root, path.Dir(t.Path))
		if err == nil {
			err = do(folder.root, path.Base(t.Path), t)
		}
		if err != nil {
			return pathError(t.Path, err)
		}
	}
	return nil
}

func (r *run) upwards(tasks []*task, do action) error {
	slices.Reverse(tasks)
	return r.downwards(tasks, do)
}

// smallestFirst starts with the files that shrink most, which makes room for the others.
func (r *run) smallestFirst(tasks []*task, do action) error {
	slices.SortStableFunc(tasks, func(a, b *task) int { return cmp.Compare(a.growth(), b.growth()) })
	return r.downwards(tasks, do)
}

// inParallel works in batches, so that neighbouring tasks share an open folder. A write is never cancelled halfway.
func (r *run) inParallel(tasks []*task, do action) error {
	batches := slices.Collect(slices.Chunk(tasks, 32))
	return parallel.Each(context.Background(), len(batches), func(i int) error { return r.downwards(batches[i], do) })
}

// openFolder stays open from one task to the next, since most follow another in the same folder.
type openFolder struct {
	path string
	root *os.Root
}

func (f *openFolder) open(workspace tree, rel string) (err error) {
	if f.root == nil || f.path != rel {
		f.close()
		f.path = rel
		f.root, err = workspace.OpenRoot(workspace.at(rel))
	}
	return err
}

func (f *openFolder) close() {
	if f.root != nil {
		f.root.Close()
	}
}

// pathError names the user's path, and not the temporary file or the system call.
func pathError(rel string, err error) error {
	return fmt.Errorf("%s: %w", rel, Cause(err))
}

// Cause returns the system's own reason for an error, if it has one, such as "permission denied".
func Cause(err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno
	}
	return err
}
