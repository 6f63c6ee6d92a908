package checkpoint

import (
	"io/fs"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// openFlags keep a file that has just become a link or a FIFO from misleading or blocking whoever opens it.
// They also spare package os four system calls a file. Alone, they open for reading.
const openFlags = unix.O_NOFOLLOW | unix.O_NONBLOCK

// identity returns a file's inode, whether it has other names, and when it last changed in any way.
func identity(info fs.FileInfo) (inode uint64, linked bool, changed time.Time) {
	stat := info.Sys().(*syscall.Stat_t)
	return stat.Ino, stat.Nlink > 1, time.Unix(stat.Ctim.Unix())
}

// bornBefore reports whether a file is known to have been created, under whatever name, before t.
func bornBefore(name string, t time.Time) bool {
	var stat unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, name, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_BTIME, &stat)
	known := err == nil && stat.Mask&unix.STATX_BTIME != 0 && stat.Btime.Sec > 0
	return known && time.Unix(stat.Btime.Sec, int64(stat.Btime.Nsec)).Before(t)
}
