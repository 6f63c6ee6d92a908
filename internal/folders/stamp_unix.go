//go:build unix

package folders

import (
	"time"

	"golang.org/x/sys/unix"
)

// folderFlags keep a folder that has just become a FIFO from blocking whoever opens it.
const folderFlags = unix.O_DIRECTORY | unix.O_NONBLOCK

// StampOf goes by the time of the last change of any kind, which no program can set back as tar and rsync do the other.
func StampOf(name string) (Stamp, error) {
	var stat unix.Stat_t
	err := unix.Stat(name, &stat)
	return Stamp{Changed: time.Unix(stat.Ctim.Unix()), Size: stat.Size, Inode: stat.Ino}, err
}
