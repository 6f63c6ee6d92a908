package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

const (
	format = 1
	// warmDelay lets a run that ends at once skip the snapshot, and keeps the first request ahead of it.
	warmDelay = 30 * time.Millisecond
)

var errClosed = errors.New("the undo store is closed")

// Store is one workspace's undo data. It is safe for concurrent use, by several processes too.
type Store struct {
	disk
	dir       string
	statePath string // the state folder relative to the workspace, which scans pass over
	journal   journal
	gaps      gaps
	limits    limits
	slack     time.Duration // how far a file's time may be from the clock's or a heartbeat's
	unwatched bool

	ctx    context.Context // ends at Close
	cancel context.CancelFunc

	warmMu sync.Mutex
	warm   *warming // the latest

	turn     chan struct{} // a lock for the fields below, which a context can give up on
	lock     *flock.Flock  // keeps other processes from the journal and from claiming a slot
	own      *recorder     // nil until the first use
	treeBusy bool          // a warming has the recorder's tree and watcher
}

// warming is one background scan.
type warming struct {
	hurry, done chan struct{}
	urge        func() // closes hurry
	err         error
}

// Open returns the store of a workspace, which is an absolute path with no symlinks. It touches no file.
func Open(stateDir, workspace string) *Store {
	s := &Store{dir: filepath.Join(stateDir, "undo"), limits: defaultLimits, slack: 2 * heartbeat, turn: make(chan struct{}, 1)}
	s.disk = disk{root: workspace, blobs: &blobs{dir: s.dir}}
	s.journal = journal{name: filepath.Join(s.dir, "journal.jsonl"), blobs: s.blobs}
	s.lock = flock.New(filepath.Join(s.dir, "lock"))
	s.gaps.seen = map[string]bool{}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	return s
}

// Warm snapshots the workspace in the background, and prunes the store. Call it when a turn starts.
func (s *Store) Warm() { s.warming(true) }

// Warmed is closed when the latest snapshot has ended, and so its [Store.Gaps] are known.
func (s *Store) Warmed() <-chan struct{} { return s.warming(false).done }

// warming returns the latest background scan. It starts one if there has been none that worked, or if again is set.
func (s *Store) warming(again bool) *warming {
	s.warmMu.Lock()
	defer s.warmMu.Unlock()
	if s.warm != nil {
		select {
		case <-s.warm.done:
			if !again && s.warm.err == nil {
				return s.warm
			}
		default:
			return s.warm
		}
	}
	w := &warming{hurry: make(chan struct{}), done: make(chan struct{})}
	w.urge, s.warm = sync.OnceFunc(func() { close(w.hurry) }), w
	go func() {
		defer close(w.done)
		select {
		case <-time.After(warmDelay):
		case <-w.hurry:
		case <-s.ctx.Done():
		}
		w.err = s.snapshot(w.hurry)
	}()
	return w
}

// snapshot walks the whole workspace without holding up writes. Each turn has one, in case the watcher missed something.
func (s *Store) snapshot(hurry <-chan struct{}) error {
	var r *recorder
	err := s.use(s.ctx, false, func() error {
		if s.own.command() == nil {
			r, s.treeBusy = s.own, true
		}
		return nil
	})
	if r == nil {
		return err
	}
	if !r.off && r.tree.folders == nil {
		err = r.tree.load(s.ctx, r.slot+".index", s.blobs)
	}
	r.forgetTracked()
	if r.dirty["."] = true; err == nil {
		err = cmp.Or(r.sync(s.ctx, nil, hurry), r.tree.compact())
	}
	if err != nil {
		r.tree.close() // the next snapshot loads it again
	}
	s.turn <- struct{}{}
	defer s.leave()
	if s.treeBusy = false; err == nil && len(r.steps) == 0 {
		if err := s.locked(s.prune); err != nil && s.ctx.Err() == nil {
			s.gaps.say("Old undo data could not be pruned: %v.", err)
		}
	}
	return err
}

// Close stops all work at once. A step that is still open is finished by the next run.
func (s *Store) Close() {
	s.cancel()
	s.warmMu.Lock()
	w := s.warm
	s.warmMu.Unlock()
	if w != nil {
		<-w.done
	}
	s.turn <- struct{}{}
	defer s.leave()
	s.release()
}

func (s *Store) release() {
	if s.own != nil {
		s.blobs.close()
		s.own.close()
		s.own = nil
	}
}

func (s *Store) enter(ctx context.Context) error {
	select {
	case s.turn <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	if s.ctx.Err() != nil {
		s.leave()
		return errClosed
	}
	return nil
}

func (s *Store) leave() { <-s.turn }

// use runs do alone, with the store open and nothing left of a kill. With needTree it waits for the snapshot.
func (s *Store) use(ctx context.Context, needTree bool, do func() error) error {
	for {
		if needTree {
			w := s.warming(false)
			w.urge()
			select {
			case <-w.done:
			case <-ctx.Done():
				return ctx.Err()
			}
			if w.err != nil {
				return w.err
			}
		}
		if err := s.enter(ctx); err != nil {
			return err
		}
		if !needTree || s.own != nil && !s.treeBusy && (s.own.off || s.own.tree.folders != nil) {
			break
		}
		s.leave()
		s.Warm()
	}
	defer s.leave()
	if s.own == nil {
		if err := s.open(ctx); err != nil {
			s.release()
			return err
		}
	}
	if err := s.own.finishCut(ctx); err != nil {
		return err
	}
	return do()
}

// locked runs do while no other process writes the journal. Calls may nest.
func (s *Store) locked(do func() error) error {
	if s.lock.Locked() {
		return do()
	}
	if _, err := s.lock.TryLockContext(s.ctx, 2*time.Millisecond); err != nil {
		return err
	}
	return errors.Join(do(), s.lock.Unlock())
}

// open claims the first free slot and clears up after processes that were killed.
func (s *Store) open(ctx context.Context) error {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	stateDir, err := filepath.EvalSymlinks(filepath.Dir(s.dir))
	if err != nil {
		return err
	}
	if rel, err := filepath.Rel(s.root, stateDir); err == nil {
		s.statePath = filepath.ToSlash(rel)
	}
	return s.locked(func() (err error) {
		err = s.checkFormat()
		for slot := 0; s.own == nil && err == nil; slot++ {
			s.blobs.name = strconv.Itoa(slot)
			s.own, err = s.claim(s.blobs.name)
		}
		if err != nil {
			return err
		}
		if err := s.blobs.open(); err != nil {
			return err
		}
		if err := s.own.loadSteps(ctx); err != nil {
			return err
		}
		if home, err := os.UserHomeDir(); s.root == filepath.Dir(s.root) || err == nil && sameFile(home, s.root) {
			s.own.giveUp("Undo covers only the file tools here, not commands: the workspace is a home folder or a whole disk.")
		}
		_, err = s.recover(ctx)
		return err
	})
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func (s *Store) checkFormat() error {
	name := filepath.Join(s.dir, "format")
	data, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		s.sweep()
		return cmp.Or(replaceFile(filepath.Join(s.dir, "workspace"), []byte(s.root)), replaceFile(name, fmt.Appendln(nil, format)))
	}
	if found := strings.TrimSpace(string(data)); err == nil && found != strconv.Itoa(format) {
		return fmt.Errorf("the undo data in %s has format %q, and this rein reads format %d: upgrade rein, or delete that folder", s.dir, found, format)
	}
	return err
}

// claim returns the recorder of a slot, or nil if a living process holds it.
func (s *Store) claim(slot string) (*recorder, error) {
	r := &recorder{Store: s, slot: filepath.Join(s.dir, slot), dirty: map[string]bool{}, held: map[string]*node{}}
	r.claim, r.watcher.off = flock.New(r.slot+".lock"), s.unwatched
	r.forgetTracked()
	free, err := r.claim.TryLock()
	if !free {
		return nil, err
	}
	if r.open, err = openPrivate(r.slot + ".open"); err != nil {
		return nil, errors.Join(err, r.claim.Close())
	}
	return r, nil
}

// eachDeadSlot calls do for the other slots that no process holds, and returns the rest.
func (s *Store) eachDeadSlot(do func(*recorder) error) (living []string, err error) {
	files, err := os.ReadDir(s.dir)
	for _, file := range files {
		slot, ok := strings.CutSuffix(file.Name(), ".lock")
		if !ok || slot == s.blobs.name || err != nil {
			continue
		}
		var r *recorder
		if r, err = s.claim(slot); r == nil {
			living = append(living, filepath.Join(s.dir, slot))
			continue
		}
		r.watcher.off = true
		err = do(r)
		r.close()
	}
	return living, err
}

// recover tidies up after a killed restore and records the steps that killed processes had open.
// It returns the slots of the other living processes. The caller holds the lock.
func (s *Store) recover(ctx context.Context) (living []string, err error) {
	if err := s.tidyLast(); err != nil {
		return nil, err
	}
	return s.eachDeadSlot(func(r *recorder) error {
		if err := r.loadSteps(ctx); err != nil {
			return err
		}
		return r.finishCut(ctx)
	})
}

// unused reports whether nothing has ever been saved, so that a reader need not create the store.
func (s *Store) unused() bool {
	_, err := os.Stat(s.dir)
	return errors.Is(err, fs.ErrNotExist)
}

// Content returns the bytes of a file's version, or a symlink's target. A folder and a missing path have none.
func (s *Store) Content(v Version) (content []byte, err error) {
	switch {
	case v.Uncovered && !v.Mode.IsDir():
		return nil, errors.New("undo does not cover this file, so its content was not saved")
	case !v.stored():
		return []byte(v.Link), nil
	}
	err = s.use(s.ctx, false, func() (err error) {
		content, err = s.blobs.read(v.Hash)
		return err
	})
	return content, err
}
