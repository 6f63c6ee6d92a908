package checkpoint

import (
	"errors"
	"os"
	"sync"
	"syscall"

	"rein/internal/change"
)

const (
	reserveSize = 1 << 20
	// releasedBudget is how much content may be added between two scans while the reserve is given up.
	releasedBudget = 128 << 10
)

// reserve is a file that only takes up room. When the disk fills it is deleted, so that the step that filled it can
// still be recorded and undone. Until it is back, copies of the user's files may not use that room up.
type reserve struct {
	name string

	mu       sync.Mutex
	released bool  // the file is deleted, and the disk has no room for it
	spent    int64 // bytes of content since the last renewal
}

// renew makes the file again if the disk has room for it twice over. With less, the next write would only give it up again.
func (r *reserve) renew() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.released, r.spent = false, 0
	if _, err := os.Lstat(r.name); err == nil {
		return
	}
	err := os.WriteFile(r.name, make([]byte, 2*reserveSize), 0o600)
	if err = errors.Join(err, os.Truncate(r.name, reserveSize)); err != nil {
		_ = os.Remove(r.name)
		r.released = change.NoSpace(err)
	}
}

// recheck renews a reserve that was given up, since the user may have made room.
func (r *reserve) recheck() {
	r.mu.Lock()
	released := r.released
	r.mu.Unlock()
	if released {
		r.renew()
	}
}

// releaseIf gives the room up if err says that a disk is full, and reports whether it does.
func (r *reserve) releaseIf(err error) bool {
	if !change.NoSpace(err) {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	_ = os.Remove(r.name) // it may be gone already
	r.released = true
	return true
}

// admit fails as a full disk would if a content must not be added now.
func (r *reserve) admit(size int64) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.released {
		return nil
	}
	if r.spent+size > releasedBudget {
		return syscall.ENOSPC
	}
	r.spent += size
	return nil
}
