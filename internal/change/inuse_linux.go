package change

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// mayBeOpen is false only if no other descriptor for the file exists.
func mayBeOpen(file *os.File) bool { return tryLease(file, unix.F_WRLCK) != nil }

// isBeingWritten is true only if some program is known to have the file open for writing.
func isBeingWritten(file *os.File) bool {
	var disk unix.Statfs_t
	if !errors.Is(tryLease(file, unix.F_RDLCK), unix.EAGAIN) || unix.Fstatfs(int(file.Fd()), &disk) != nil {
		return false
	}
	switch uint32(disk.Type) {
	case unix.NFS_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC: // these refuse for the server's reasons too
		return false
	}
	return true
}

// tryLease takes a lease and gives it up. The kernel refuses one while others have the file open in a way that conflicts.
func tryLease(file *os.File, kind int) error {
	_, err := unix.FcntlInt(file.Fd(), unix.F_SETLEASE, kind)
	if err == nil {
		_, _ = unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_UNLCK) // closing the file ends it too
	}
	return err
}

// isRunning reports whether the file is an executable in use, which the kernel lets nobody write.
func isRunning(file *os.File) bool {
	if !isProgram(file) {
		return false
	}
	again, err := os.OpenFile(fmt.Sprint("/proc/self/fd/", file.Fd()), os.O_WRONLY, 0)
	if err == nil {
		again.Close()
	}
	return errors.Is(err, unix.ETXTBSY)
}
