package watch

import (
	"bytes"
	"encoding/binary"
	"errors"
	"path"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

const (
	nameEvents = unix.IN_CREATE | unix.IN_MOVED_TO | unix.IN_ATTRIB | unix.IN_MOVE_SELF | unix.IN_DELETE_SELF
	allEvents  = nameEvents | unix.IN_DELETE | unix.IN_MOVED_FROM | unix.IN_MODIFY | unix.IN_CLOSE_WRITE
	addFlags   = unix.IN_MASK_ADD | unix.IN_ONLYDIR | unix.IN_DONT_FOLLOW | unix.IN_EXCL_UNLINK

	// maxEvents bounds what is kept for a watcher that seldom takes its events.
	maxEvents = 16384
)

// shared is the one inotify queue of the process. A user has only so many watches, for editors and dev servers too,
// and in one queue a folder costs one watch however many watchers it has.
var shared queue

type queue struct {
	mu       sync.Mutex // guards the watchers' fields too
	watchers []*Watcher // the files are open while there are any
	inotify  int
	mounts   Mounts // inotify says nothing when a disk is mounted over a folder
	buffer   []byte
}

// Add watches a folder, whose events will carry the label, and reports whether it could. Call it before listing the folder.
// If the folder is missing or may not be read, its parent reports what becomes of it. After any other failure the watcher closes.
func (w *Watcher) Add(folder, label string) bool {
	shared.mu.Lock()
	defer shared.mu.Unlock()
	if w.closed || w.folders == nil && shared.join(w) != nil {
		w.closed = true
		return false
	}
	id, err := unix.InotifyAddWatch(shared.inotify, folder, w.mask()|addFlags)
	if errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.EACCES) {
		return false
	}
	_, known := w.folders[int32(id)]
	w.folders[int32(id)] = label
	if err != nil || w.Limit > 0 && len(w.folders) > w.Limit || !known && !mayBeLocal(folder) {
		shared.leave(w)
	}
	return !w.closed
}

// Working is false once the watcher has closed.
func (w *Watcher) Working() bool {
	shared.mu.Lock()
	defer shared.mu.Unlock()
	return !w.closed
}

// Take returns the events since the last call. Unless they are complete, anything may have changed.
func (w *Watcher) Take() (events map[Event]bool, complete bool) {
	shared.mu.Lock()
	defer shared.mu.Unlock()
	if len(w.folders) == 0 {
		return nil, false
	}
	shared.read()
	events, complete = w.events, !w.missed
	w.events, w.missed = map[Event]bool{}, false
	return events, complete
}

// Close gives the watches back.
func (w *Watcher) Close() {
	shared.mu.Lock()
	defer shared.mu.Unlock()
	shared.leave(w)
}

func (w *Watcher) mask() uint32 {
	if w.NamesOnly {
		return nameEvents
	}
	return allEvents
}

func (w *Watcher) receive(id int32, mask uint32, name string) {
	label, watched := w.folders[id]
	switch {
	case mask&unix.IN_Q_OVERFLOW != 0:
		w.missed = true
	case mask&unix.IN_IGNORED != 0:
		delete(w.folders, id)
	case !watched || mask&w.mask() == 0:
	case len(w.events) == maxEvents:
		w.missed = true
	default:
		w.events[Event{Path: path.Join(label, name), Folder: name == "" || mask&unix.IN_ISDIR != 0}] = true
	}
}

func (q *queue) join(w *Watcher) (err error) {
	if len(q.watchers) == 0 {
		if q.inotify, err = unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC); err != nil {
			return err
		}
		q.mounts, _ = OpenMounts()
		q.buffer = make([]byte, 16<<10)
	}
	q.watchers = append(q.watchers, w)
	w.folders, w.events = map[int32]string{}, map[Event]bool{}
	return nil
}

func (q *queue) leave(w *Watcher) {
	folders := w.folders
	w.closed, w.folders, w.events = true, nil, nil
	if folders == nil {
		return
	}
	q.watchers = slices.DeleteFunc(q.watchers, func(other *Watcher) bool { return other == w })
	if len(q.watchers) == 0 {
		q.mounts.Close()
		go unix.Close(q.inotify) // it takes the kernel milliseconds, which nobody need wait for
		return
	}
	for id := range folders {
		if !slices.ContainsFunc(q.watchers, func(other *Watcher) bool { return other.folders[id] != "" }) {
			_, _ = unix.InotifyRmWatch(q.inotify, uint32(id)) // it may have gone with its folder
		}
	}
}

// read hands what the kernel has queued to the watchers.
func (q *queue) read() {
	if q.mounts.Changed() {
		q.deliver(0, unix.IN_Q_OVERFLOW, "")
	}
	for {
		n, err := unix.Read(q.inotify, q.buffer)
		if err != nil {
			if !errors.Is(err, unix.EAGAIN) {
				q.deliver(0, unix.IN_Q_OVERFLOW, "")
			}
			return
		}
		for events := q.buffer[:n]; len(events) > 0; {
			id, mask := binary.NativeEndian.Uint32(events), binary.NativeEndian.Uint32(events[4:])
			end := unix.SizeofInotifyEvent + int(binary.NativeEndian.Uint32(events[12:]))
			q.deliver(int32(id), mask, string(bytes.TrimRight(events[unix.SizeofInotifyEvent:end], "\x00")))
			events = events[end:]
		}
		if n < len(q.buffer)/2 { // the queue was emptied; a busy writer must not keep the loop going
			return
		}
	}
}

func (q *queue) deliver(id int32, mask uint32, name string) {
	for _, w := range q.watchers {
		w.receive(id, mask, name)
	}
}

func mayBeLocal(folder string) bool {
	var system unix.Statfs_t
	return unix.Statfs(folder, &system) != nil || IsLocal(&system) // after an error, it has just gone
}

// IsLocal reports whether every change to a file system goes through this kernel, and shows in the times of its folders.
// That is not so on a network, on a virtual machine's host or on FAT.
func IsLocal(system *unix.Statfs_t) bool {
	const zfs = 0x2fc12fc1
	switch uint32(system.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC,
		unix.BCACHEFS_SUPER_MAGIC, unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, zfs:
		return true
	}
	return false
}
