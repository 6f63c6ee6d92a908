package rehearsal

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const markPrefix = "user.overlay."

// isOpaque reports whether an upper folder hides the real one, because the command deleted that and made another.
func isOpaque(folder string) bool {
	value := make([]byte, 1)
	_, err := unix.Lgetxattr(folder, markPrefix+"opaque", value)
	return err == nil && value[0] == 'y'
}

// removeMarks takes the overlay's own attributes from a file in the copy.
func removeMarks(name string) error {
	size, err := unix.Llistxattr(name, nil)
	if size <= 0 {
		return err
	}
	keys := make([]byte, size)
	if _, err = unix.Llistxattr(name, keys); err != nil {
		return err
	}
	info, err := os.Lstat(name)
	if err != nil {
		return err
	}
	if info.Mode()&0o200 == 0 && os.Chmod(name, info.Mode()|0o200) == nil {
		defer os.Chmod(name, info.Mode()) //nolint:errcheck // it has just worked
	}
	for key := range strings.SplitSeq(string(keys), "\x00") {
		if strings.HasPrefix(key, markPrefix) {
			err = errors.Join(err, unix.Lremovexattr(name, key))
		}
	}
	return err
}

// isCopiedUp reports whether a file in the copy began as a copy of a real file that has several names.
//
// The overlay marks the origin of every copy but those. What gives them away is that a copy gets the real file's time of
// access, which is then older than the file itself, and that nothing in the seal or in this package renews that time.
func isCopiedUp(name string) bool {
	var stat unix.Statx_t
	if _, err := unix.Lgetxattr(name, markPrefix+"origin", nil); err == nil ||
		unix.Statx(unix.AT_FDCWD, name, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_ATIME|unix.STATX_BTIME, &stat) != nil {
		return false
	}
	return stat.Mask&unix.STATX_BTIME == 0 || stat.Atime.Sec < stat.Btime.Sec || stat.Atime.Sec == stat.Btime.Sec && stat.Atime.Nsec < stat.Btime.Nsec
}

// openUnnoticed opens a file for reading, and leaves its time of access alone if the user may.
func openUnnoticed(name string) (*os.File, error) {
	const flags = unix.O_NOFOLLOW | unix.O_NONBLOCK
	file, err := os.OpenFile(name, flags|unix.O_NOATIME, 0)
	if errors.Is(err, unix.EPERM) {
		return os.OpenFile(name, flags, 0)
	}
	return file, err
}

// changedSince goes by the one time that no program can set. A time to come says only that a clock is wrong.
func changedSince(info fs.FileInfo, since time.Time) bool {
	changed := time.Unix(info.Sys().(*syscall.Stat_t).Ctim.Unix())
	return changed.After(since) && !changed.After(time.Now())
}

// sharedInode returns a file's inode if it has several names, and otherwise 0.
func sharedInode(info fs.FileInfo) uint64 {
	if !isFile(info) || info.Sys().(*syscall.Stat_t).Nlink < 2 {
		return 0
	}
	return info.Sys().(*syscall.Stat_t).Ino
}
