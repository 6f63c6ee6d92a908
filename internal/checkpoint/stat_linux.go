package checkpoint

import (
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func changeTime(stat *syscall.Stat_t) time.Time { return time.Unix(stat.Ctim.Unix()) }

// bornBefore reports whether a file is known to have been created, under whatever name, before t.
func bornBefore(name string, t time.Time) bool {
	var stat unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, name, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_BTIME, &stat)
	known := err == nil && stat.Mask&unix.STATX_BTIME != 0 && stat.Btime.Sec > 0
	return known && time.Unix(stat.Btime.Sec, int64(stat.Btime.Nsec)).Before(t)
}
