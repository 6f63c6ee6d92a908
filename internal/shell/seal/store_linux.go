package seal

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"rein/internal/crash"

	"golang.org/x/sys/unix"
)

// keptSlots is how many sets of cache layers outlast rein, for all repositories together.
const keptSlots = 8

// Store keeps copies and cache layers in a folder. A folder in it that is in use is locked, so several reins can share it.
type Store struct {
	dir    string
	limits Limits
	first  sync.Once
	work   sync.WaitGroup

	mu      sync.Mutex
	copies  map[*os.File]func()      // how to discard each
	closing map[chan struct{}]func() // the cells that are about to give up a slot
	left    []string                 // what commands have left at the top of their temporary folders
}

// NewStore returns a store. It touches nothing until it is used.
func NewStore(dir string, limits Limits) *Store {
	var machine unix.Sysinfo_t
	_ = unix.Sysinfo(&machine)
	return &Store{
		dir: dir, limits: limits.orDefaults(int64(machine.Totalram) * int64(machine.Unit)),
		copies: map[*os.File]func(){}, closing: map[chan struct{}]func(){},
	}
}

// open returns the store's folder, which it makes if need be.
func (s *Store) open() (string, error) {
	s.first.Do(func() {
		s.dir = resolveLinks("", s.dir, nil)
		s.background(s.sweep)
	})
	return s.dir, errors.Join(os.MkdirAll(s.dir+"/copies", 0o700), os.MkdirAll(s.dir+"/caches", 0o700))
}

// Close removes the copies that are left. Every cell must have ended or been closed.
func (s *Store) Close() {
	s.hurry()
	s.mu.Lock()
	for _, discard := range s.copies {
		s.background(discard)
	}
	s.mu.Unlock()
	s.work.Wait()
}

func (s *Store) background(work func()) {
	s.work.Go(func() {
		defer crash.Guard()
		work()
	})
}

// newCopy makes a folder for a copy. discard removes it after a call of before.
func (s *Store) newCopy(before func()) (dir string, discard func(), err error) {
	var held *os.File
	for held == nil { // another rein's sweep may take it first
		if dir, err = os.MkdirTemp(s.dir+"/copies", ""); err != nil {
			return "", nil, err
		}
		if held, err = lock(dir); err != nil {
			return "", nil, err
		}
	}
	remove := sync.OnceFunc(func() {
		before()
		removeAll(dir)
		held.Close()
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.copies, held)
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	s.copies[held] = remove
	return dir, func() { s.background(remove) }, nil
}

// takeSlot locks a folder for the layers over a repository's caches. Two mounts cannot share an upper folder,
// so commands side by side get different slots; one after the other, they get the same.
func (s *Store) takeSlot(repository string) (*os.File, error) {
	for _, closed := range s.hurry() {
		<-closed
	}
	for n := 0; ; n++ {
		dir := fmt.Sprintf("%s/caches/%s-%d", s.dir, digest(repository), n)
		if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
		if slot, err := lock(dir); slot != nil || err != nil {
			_ = os.Chtimes(dir, time.Unix(0, 0), time.Now()) // marks it as not yet listed, and as the last one used
			return slot, err
		}
	}
}

// takeDown runs work in the background after a lull, and then closes done. hurry ends the lull.
func (s *Store) takeDown(done chan struct{}, work func()) {
	lull, hurry := context.WithTimeout(context.Background(), Lull)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closing[done] = hurry
	s.background(func() {
		<-lull.Done()
		hurry()
		work()
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.closing, done)
		close(done)
	})
}

// hurry takes down the cells that have ended, without their lull. Their slots are free once the channels are closed.
func (s *Store) hurry() (closing []chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for done, hurry := range s.closing {
		hurry()
		closing = append(closing, done)
	}
	return closing
}

// tidy takes the marks of deletion from a cache's layer, which would keep a part of the user's own cache
// out of sight for good. It reports whether the layer is known to be within its limit.
func (s *Store) tidy(dir string) bool {
	size, whole := diskUse(dir, func(path string, info fs.FileInfo) {
		if info.IsDir() {
			_ = unix.Lremovexattr(path, "user.overlay.opaque")
		} else if info.Mode()&fs.ModeCharDevice != 0 {
			_ = os.Remove(path)
		}
	})
	return whole && size <= s.limits.Caches
}

// sweep removes the copies that a killed rein left, and the slots that have gone unused the longest.
func (s *Store) sweep() {
	for kind, keep := range map[string]int{"copies": 0, "caches": keptSlots} {
		entries, _ := os.ReadDir(filepath.Join(s.dir, kind))
		used := map[fs.DirEntry]time.Time{}
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil {
				used[entry] = info.ModTime()
			}
		}
		slices.SortFunc(entries, func(a, b fs.DirEntry) int { return used[b].Compare(used[a]) })
		for _, entry := range entries[min(keep, len(entries)):] {
			if held, _ := lock(filepath.Join(s.dir, kind, entry.Name())); held != nil {
				removeAll(held.Name())
				held.Close()
			}
		}
	}
}

// lock returns the folder locked, or nil if someone else has it or has just removed it.
func lock(dir string) (*os.File, error) {
	file, err := os.Open(dir)
	if err == nil {
		if err = unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB); err == nil {
			_, err = os.Stat(dir)
		}
		if err == nil {
			return file, nil
		}
		file.Close()
	}
	if errors.Is(err, unix.EWOULDBLOCK) || errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return nil, err
}

// unlock frees the lock outright. Close alone would not, while a process that rein is just starting shares the file.
func unlock(file *os.File) {
	_ = unix.Flock(int(file.Fd()), unix.LOCK_UN)
	file.Close()
}

// removeAll also gets into folders that their owner may not write to, as Go's module cache and an overlay make them.
func removeAll(dir string) {
	if os.RemoveAll(dir) != nil {
		diskUse(dir, func(path string, info fs.FileInfo) {
			if info.IsDir() {
				_ = os.Chmod(path, 0o700)
			}
		})
		_ = os.RemoveAll(dir)
	}
}

// diskUse returns the bytes that a file or folder takes, and whether it could see all of it.
// It shows visit, unless nil, each entry before it looks inside. It leaves times of access alone, which tell what a command listed.
func diskUse(path string, visit func(path string, info fs.FileInfo)) (size int64, whole bool) {
	info, err := os.Lstat(path)
	if err != nil {
		return 0, errors.Is(err, fs.ErrNotExist)
	}
	if visit != nil {
		visit(path, info)
	}
	size, whole = max(blocks(info), 512), true // an empty file costs too
	if !info.IsDir() {
		return size, true
	}
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_NOATIME|unix.O_CLOEXEC, 0)
	if err != nil {
		return size, errors.Is(err, fs.ErrNotExist)
	}
	for _, name := range namesFrom(fd) {
		inner, seen := diskUse(path+"/"+name, visit)
		size, whole = size+inner, whole && seen
	}
	return size, whole
}

func blocks(info fs.FileInfo) int64 {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return stat.Blocks * 512
	}
	return 0
}

func digest(path string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(path))) }
