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

	"rein/internal/textfile"

	"github.com/gofrs/flock"
	"golang.org/x/sync/semaphore"
)

const format = 1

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

	mu       *semaphore.Weighted // guards the fields below; unlike a mutex, a context can give up on it
	lock     *flock.Flock        // keeps other processes from the journal and from claiming a slot
	own      *recorder           // nil until the first use
	treeBusy bool                // a warming has the recorder's tree and watcher
}

// Open returns the store of a workspace, which is an absolute path with no symlinks. It touches no file.
func Open(stateDir, workspace string) *Store {
	s := &Store{dir: filepath.Join(stateDir, "undo"), limits: defaultLimits, slack: 2 * heartbeat, mu: semaphore.NewWeighted(1)}
	s.disk = disk{root: workspace, blobs: &blobs{dir: s.dir}}
	s.journal = journal{name: filepath.Join(s.dir, "journal.jsonl"), blobs: s.blobs}
	s.lock = flock.New(filepath.Join(s.dir, "lock"))
	s.gaps.seen = map[string]bool{}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	return s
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
	s.enterAnyway()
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

// enter takes mu, unless ctx ends first or the store is closed.
func (s *Store) enter(ctx context.Context) error {
	if err := s.mu.Acquire(ctx, 1); err != nil {
		return err
	}
	if s.ctx.Err() != nil {
		s.leave()
		return errClosed
	}
	return nil
}

// enterAnyway takes mu, even of a closed store.
func (s *Store) enterAnyway() { _ = s.mu.Acquire(context.Background(), 1) }

func (s *Store) leave() { s.mu.Release(1) }

// use runs do alone, with the store open and nothing left of a kill.
func (s *Store) use(do func() error) error {
	if err := s.enter(s.ctx); err != nil {
		return err
	}
	defer s.leave()
	if err := s.ready(s.ctx); err != nil {
		return err
	}
	return do()
}

// ready opens the store at its first use, and ends the steps that could not end. The caller has entered.
func (s *Store) ready(ctx context.Context) error {
	if s.own == nil {
		if err := s.open(ctx); err != nil {
			s.release()
			return err
		}
	}
	return s.own.finishCut(ctx)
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
		if home, err := os.UserHomeDir(); s.root == filepath.Dir(s.root) || err == nil && textfile.SameFile(home, s.root) {
			s.own.giveUp("Undo covers only the file tools here, not commands: the workspace is a home folder or a whole disk.")
		}
		_, err = s.recoverKilled(ctx)
		return err
	})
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
	err = s.use(func() (err error) {
		content, err = s.blobs.read(v.Hash)
		return err
	})
	return content, err
}
