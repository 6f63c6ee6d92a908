package checkpoint

import (
	"os"
	"syscall"
	"time"
)

func changeTime(stat *syscall.Stat_t) time.Time { return time.Unix(stat.Ctimespec.Unix()) }

// bornBefore goes by the last change, which sees a moved folder's files only: copies here can inherit a time of birth.
func bornBefore(name string, t time.Time) bool {
	info, err := os.Lstat(name)
	return err == nil && changeTime(info.Sys().(*syscall.Stat_t)).Before(t)
}
