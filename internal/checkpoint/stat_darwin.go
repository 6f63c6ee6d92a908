package checkpoint

import (
	"io/fs"
	"os"
	"syscall"
	"time"
)

const openFlags = syscall.O_NOFOLLOW | syscall.O_NONBLOCK

func identity(info fs.FileInfo) (inode uint64, linked bool, changed time.Time) {
	stat := info.Sys().(*syscall.Stat_t)
	return stat.Ino, stat.Nlink > 1, time.Unix(stat.Ctimespec.Unix())
}

// bornBefore goes by the last change, which sees a moved folder's files only: copies here can inherit a time of birth.
func bornBefore(name string, t time.Time) bool {
	info, err := os.Lstat(name)
	if err != nil {
		return false
	}
	_, _, changed := identity(info)
	return changed.Before(t)
}
