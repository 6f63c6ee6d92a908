package checkpoint

import (
	"bytes"
	"encoding/binary"
	"errors"
	"path"
	"sync"

	"golang.org/x/sys/unix"
)

const watchedEvents = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE | unix.IN_MODIFY | unix.IN_ATTRIB | unix.IN_CLOSE_WRITE |
	unix.IN_MOVE_SELF | unix.IN_DELETE_SELF | unix.IN_ONLYDIR | unix.IN_DONT_FOLLOW | unix.IN_EXCL_UNLINK

// addWatch is replaced in a test, which must not use up the watches of the whole machine.
var addWatch = unix.InotifyAddWatch

// watcher says which paths may have changed. The kernel queues an event before the call that caused it returns,
// so the queue is read only when a scan starts.
type watcher struct {
	mu      sync.Mutex
	off     bool
	fd      int
	folders map[int32]string // by watch; nil until the first
	buffer  []byte
}

// watch is called before a folder is listed.
func (w *watcher) watch(name, folder string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.off {
		return
	}
	if w.folders == nil {
		fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
		if w.off = err != nil; w.off {
			return
		}
		w.fd, w.folders, w.buffer = fd, map[int32]string{}, make([]byte, 16<<10)
	}
	id, err := addWatch(w.fd, name, watchedEvents)
	_, known := w.folders[int32(id)]
	switch {
	case errors.Is(err, unix.ENOENT), errors.Is(err, unix.ENOTDIR), errors.Is(err, unix.EACCES): // its parent reports what becomes of it
	case err != nil, !known && !local(name):
		w.close()
	default:
		w.folders[int32(id)] = folder
	}
}

// working is false once the watcher has given up.
func (w *watcher) working() bool { return !w.off }

// local reports whether every change to a folder goes through this kernel, unlike one on a network or a virtual machine's host.
func local(name string) bool {
	const zfs = 0x2fc12fc1
	var stat unix.Statfs_t
	if unix.Statfs(name, &stat) != nil {
		return true // it has just gone
	}
	switch uint32(stat.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC,
		unix.BCACHEFS_SUPER_MAGIC, unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, zfs:
		return true
	}
	return false
}

// drain adds to dirty the paths that have had events, or "." if any may have been missed.
func (w *watcher) drain(dirty map[string]bool) {
	for len(w.folders) > 0 {
		n, err := unix.Read(w.fd, w.buffer)
		if errors.Is(err, unix.EAGAIN) {
			return
		} else if err != nil {
			break
		}
		for events := w.buffer[:n]; len(events) > 0; {
			id, mask := int32(binary.NativeEndian.Uint32(events)), binary.NativeEndian.Uint32(events[4:])
			end := unix.SizeofInotifyEvent + int(binary.NativeEndian.Uint32(events[12:]))
			if folder, ok := w.folders[id]; ok {
				dirty[path.Join(folder, string(bytes.TrimRight(events[unix.SizeofInotifyEvent:end], "\x00")))] = true
			}
			if mask&unix.IN_Q_OVERFLOW != 0 {
				dirty["."] = true
			} else if mask&unix.IN_IGNORED != 0 {
				delete(w.folders, id)
			}
			events = events[end:]
		}
		if n < len(w.buffer)/2 { // the queue was emptied; a busy writer must not keep the loop going
			return
		}
	}
	dirty["."] = true
}

// close gives the watches back. That takes the kernel milliseconds, which nobody need wait for.
func (w *watcher) close() {
	if w.folders != nil {
		go unix.Close(w.fd)
	}
	w.off, w.folders = true, nil
}
