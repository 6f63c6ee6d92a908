package watch

import (
	"errors"

	"golang.org/x/sys/unix"
)

// MountTable lists the mounts that this process sees.
const MountTable = "/proc/self/mountinfo"

// Mounts tells when something is mounted or unmounted. It is no os.File, since Go's own poller would consume the event.
type Mounts struct{ fd int }

// OpenMounts starts to watch. After an error, the result sees no change, and may still be closed.
func OpenMounts() (Mounts, error) {
	fd, err := unix.Open(MountTable, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	return Mounts{fd}, err // poll passes over -1
}

// Changed reports whether the mounts may have changed since OpenMounts or the last call.
func (m Mounts) Changed() bool {
	changed, err := unix.Poll([]unix.PollFd{{Fd: int32(m.fd), Events: unix.POLLPRI}}, 0)
	return changed > 0 || err != nil && !errors.Is(err, unix.EINTR) // a signal makes poll fail only if it has found nothing
}

// Close ends the watch.
func (m Mounts) Close() { unix.Close(m.fd) }
