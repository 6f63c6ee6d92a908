//go:build unix

package textfile

import (
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// replaceable reports whether a new file can stand in for this one, which is not so if it has a second name.
func replaceable(file *os.File) bool {
	var stat unix.Stat_t
	return unix.Fstat(int(file.Fd()), &stat) == nil && stat.Nlink == 1
}

// copyAttributes gives a file the owner and mode of another and, as far as it may, its extended attributes, which hold ACLs.
func copyAttributes(to, from *os.File) error {
	info, err := from.Stat()
	if err != nil {
		return err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && to.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		return os.ErrPermission
	}
	buffer := make([]byte, 64<<10)
	if size, err := unix.Flistxattr(int(from.Fd()), buffer); err == nil && size > 0 {
		for name := range strings.SplitSeq(string(buffer[:size-1]), "\x00") {
			if size, err := unix.Fgetxattr(int(from.Fd()), name, buffer); err == nil {
				_ = unix.Fsetxattr(int(to.Fd()), name, buffer[:size], 0)
			}
		}
	}
	return to.Chmod(info.Mode())
}
