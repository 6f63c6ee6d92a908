//go:build linux || darwin

package checkpoint

import (
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"rein/internal/watch"
)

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
// to ask by the name alone costs less than half of what the whole path does.
func stillHolds(dir *os.File, name string, old *entry) bool {
	var stat unix.Stat_t
	return unix.Fstatat(int(dir.Fd()), name, &stat, unix.AT_SYMLINK_NOFOLLOW) == nil && stampOfStat(&stat) == old.stamp &&
		stat.Size == old.Size && fs.FileMode(stat.Mode) == unix.S_IFREG|old.Mode
}

func stampOfStat(stat *unix.Stat_t) uint64 {
	return stampOf(time.Unix(stat.Ctim.Unix()), time.Unix(stat.Mtim.Unix()), stat.Ino)
}
