//go:build unix

package secret

import (
	"time"

	"golang.org/x/sys/unix"
)

// folderFlags keep a folder that has just become a FIFO from blocking whoever opens it.
const folderFlags = unix.O_DIRECTORY | unix.O_NONBLOCK

// stampOf goes by the time of the last change of any kind, which no program can set back as tar and rsync do the other.
func stampOf(name string) (stamp, error) {
	var stat unix.Stat_t
	err := unix.Stat(name, &stat)
	return stamp{changed: time.Unix(stat.Ctim.Unix()), size: stat.Size, inode: stat.Ino}, err
}
