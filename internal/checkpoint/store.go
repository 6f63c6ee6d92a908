package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/semaphore"

	"rein/internal/change"
	"rein/internal/stored"
	"rein/internal/textfile"
)

const format = 2

var errClosed = errors.New("the undo store is closed")

// limits bound what is covered and what is kept.
type limits struct {
	file           int64 // bytes of one file
	entries, bytes int64 // of the workspace
	past           int64 // bytes of contents that only past steps need
	journal        int64 // bytes
	kept           int64 // bytes of the contents that restores have overwritten or removed
	moved          int64 // see maxMoved
}

// Store is one workspace's undo data. It is safe for concurrent use, by several processes too.
type Store struct {
	dir       string
	workspace workspace
	blobs     *blobs
	journal   journal
	kept      journal // lists what restores have overwritten or removed
	warnings  warnings

	// Only tests change these.
	limits    limits
	slack     time.Duration // how far a file's time may be from the clock's or a heartbeat's
	unwatched bool          // do without inotify

	ctx    context.Context // ends at Close
	cancel context.CancelFunc

	scanDue    atomic.Bool // this turn's full scan has yet to start
	background atomic.Bool // no command waits for that scan, so it keeps to one core

	// The locks, in the order in which they are taken. The first two are semaphores so that a context can end the wait.
	scanMu   *semaphore.Weighted // held by a full scan, and to open a command; so the two never share the snapshot
	mu       *semaphore.Weighted // guards recorder and fileLock
	fileLock *flock.Flock        // keeps other processes from writing the journal and from claiming a recorder

	recorder *recorder // nil until the first use
}

// Open returns the store of the workspace at root, which is an absolute path with no symlinks. It touches no file.
func Open(stateDir, root string) *Store {
	dir := filepath.Join(stateDir, "undo")
	contents := &blobs{dir: dir, loose: looseFiles(filepath.Join(dir, "kept")), reserve: reserve{name: filepath.Join(dir, "reserve")}}
	s := &Store{
		dir:       dir,
		workspace: workspace{root: root, blobs: contents},
		blobs:     contents,
		journal:   journal{name: filepath.Join(dir, "journal.jsonl"), blobs: contents},
		kept:      journal{name: filepath.Join(dir, "kept.jsonl"), blobs: contents},
		limits:    limits{file: 32 << 20, entries: 250_000, bytes: 4 << 30, past: 1 << 30, journal: 2 << 20, kept: 8 << 30, moved: maxMoved},
		slack:     2 * heartbeat,
		scanMu:    semaphore.NewWeighted(1),
		mu:        semaphore.NewWeighted(1),
		fileLock:  flock.New(filepath.Join(dir, "lock")),
	}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.scanDue.Store(true)
	return s
}

// Close stops all work at once. A step that is still open is finished by the next run.
func (s *Store) Close() {
	s.cancel()
	for _, lock := range []*semaphore.Weighted{s.scanMu, s.mu} {
		_ = lock.Acquire(context.Background(), 1) // fails only if the context ends
		defer lock.Release(1)
	}
	s.closeFiles()
}

// Content returns the bytes of a file's version, or a symlink's target. A folder and a missing path have none.
func (s *Store) Content(v change.Version) (content []byte, err error) {
	switch {
	case v.Moved != "":
		return nil, errors.New("too large to show")
	case v.Uncovered && !v.Mode.IsDir():
		return nil, errors.New("undo does not cover this file, so its content was not saved")
	case !v.Stored():
		return []byte(v.Link), nil
	}
	err = s.withStore(s.ctx, func() (err error) {
		content, err = s.blobs.read(v.Hash)
		return err
	})
	return content, err
}

// withLock runs do with a lock held, unless ctx ends first or the store is closed.
// If the disk is full it gives up the reserve and runs do again, so a do that fails must leave nothing half done.
func (s *Store) withLock(ctx context.Context, lock *semaphore.Weighted, do func() error) error {
	if err := lock.Acquire(ctx, 1); err != nil {
		return err
	}
	defer lock.Release(1)
	if s.ctx.Err() != nil {
		return errClosed
	}
	err := do()
	if s.blobs.reserve.releaseIf(err) {
		return do()
	}
	return err
}

// withStore runs do with mu held, the store's files open, and no interrupted write or step left to clear up.
func (s *Store) withStore(ctx context.Context, do func() error) error {
	return s.withLock(ctx, s.mu, func() error {
		if s.recorder == nil {
			if err := s.openFiles(ctx); err != nil {
				s.closeFiles()
				return err
			}
		}
		if s.mayBeWriting() { // it waits for a living writer, and clears up after a dead one
			if err := s.withFileLock(s.recoverWrite); err != nil {
				return err
			}
		}
		if err := s.recorder.endInterrupted(ctx); err != nil {
			return err
		}
		return do()
	})
}

// withFileLock runs do while no other process writes the journal. The caller holds mu. Calls may nest.
func (s *Store) withFileLock(do func() error) error {
	if s.fileLock.Locked() {
		return do()
	}
	if _, err := s.fileLock.TryLockContext(s.ctx, 2*time.Millisecond); err != nil {
		return err
	}
	return errors.Join(do(), s.fileLock.Unlock())
}

// openFiles claims the first free recorder, and clears up after processes that were killed.
func (s *Store) openFiles(ctx context.Context) error {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	return s.withFileLock(func() (err error) {
		current, err := s.checkFormat()
		if err != nil {
			return err
		}
		for id := 0; s.recorder == nil; id++ {
			if s.recorder, err = s.claimRecorder(strconv.Itoa(id)); err != nil {
				return err
			}
		}
		if err := s.blobs.open(s.recorder.id); err != nil {
			return err
		}
		if err := s.recoverFormat1(); err != nil {
			return err
		}
		if !current {
			if err := stored.Replace(filepath.Join(s.dir, "format"), fmt.Appendln(nil, format)); err != nil {
				return err
			}
		}
		if err := s.recorder.loadSteps(); err != nil {
			return err
		}
		if isHomeOrDisk(s.workspace.root) {
			s.recorder.stopCoveringCommands("is a home folder or a whole disk")
		}
		_, err = s.recoverKilled(ctx)
		return err
	})
}

func (s *Store) closeFiles() {
	if s.recorder != nil {
		s.blobs.close()
		s.recorder.close()
		s.recorder = nil
	}
}

func isHomeOrDisk(dir string) bool {
	home, err := os.UserHomeDir()
	return dir == filepath.Dir(dir) || err == nil && textfile.SameFile(home, dir)
}

// checkFormat refuses a store of a later format. One that is new or of format 1 is not current.
func (s *Store) checkFormat() (current bool, err error) {
	found, err := s.readFormat()
	switch {
	case errors.Is(err, fs.ErrNotExist):
		s.deleteAbandonedStores()
		return false, stored.Replace(filepath.Join(s.dir, "workspace"), []byte(s.workspace.root))
	case err != nil, found == "1":
		return false, err
	case found != strconv.Itoa(format):
		return false, fmt.Errorf("%w, or delete that folder", stored.OtherFormat(s.dir, found, format))
	}
	return true, nil
}

func (s *Store) readFormat() (string, error) {
	data, err := os.ReadFile(filepath.Join(s.dir, "format"))
	return strings.TrimSpace(string(data)), err
}

// unused reports whether nothing has ever been saved, so that a reader need not create the store.
func (s *Store) unused() bool {
	_, err := os.Stat(s.dir)
	return errors.Is(err, fs.ErrNotExist)
}

// namesWith lists the files in dir that have an extension, without it.
func namesWith(dir, extension string) (names []string, err error) {
	files, err := os.ReadDir(dir)
	for _, file := range files {
		if name, ok := strings.CutSuffix(file.Name(), extension); ok {
			names = append(names, name)
		}
	}
	return names, err
}

func openPrivate(name string) (*os.File, error) {
	return os.OpenFile(name, os.O_RDWR|os.O_CREATE, 0o600)
}
