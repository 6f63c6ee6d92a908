//go:build linux || darwin

package checkpoint

import (
	"io/fs"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"rein/internal/watch"
)

// openFlags keep a file that has just become a link or a FIFO from misleading or blocking whoever opens it.
// They also spare package os four system calls a file. With no other flag, the file is opened for reading.
const openFlags = unix.O_NOFOLLOW | unix.O_NONBLOCK

// identity returns a file's inode, whether it has other names, and when it last changed in any way.
func identity(info fs.FileInfo) (inode uint64, linked bool, changed time.Time) {
	stat := info.Sys().(*syscall.Stat_t)
	return stat.Ino, stat.Nlink > 1, changeTime(stat)
}

// folderStamp changes when a name comes or goes in an open folder. It is 0 where that cannot be relied on.
func folderStamp(dir *os.File) uint64 {
	var stat unix.Stat_t
	var system unix.Statfs_t
	if fd := int(dir.Fd()); unix.Fstat(fd, &stat) != nil || unix.Fstatfs(fd, &system) != nil || !watch.IsLocal(&system) {
		return 0
	}
	return stampOfStat(&stat)
}

// stillHolds reports whether a saved file in an open folder is as its entry says. Most of a walk is spent here:
// with the open folder, the kernel need not resolve the whole path for each file.
func stillHolds(dir *os.File, name string, old *entry) bool {
	var stat unix.Stat_t
	return unix.Fstatat(int(dir.Fd()), name, &stat, unix.AT_SYMLINK_NOFOLLOW) == nil && stampOfStat(&stat) == old.stamp &&
		stat.Size == old.Size && fs.FileMode(stat.Mode) == unix.S_IFREG|old.Mode
}

func stampOfStat(stat *unix.Stat_t) uint64 {
	return stampOf(time.Unix(stat.Ctim.Unix()), time.Unix(stat.Mtim.Unix()), stat.Ino)
}
