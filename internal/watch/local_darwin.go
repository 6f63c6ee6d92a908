package watch

import "golang.org/x/sys/unix"

// IsLocal reports whether every change to a file system goes through this kernel, and shows in the times of its folders.
func IsLocal(system *unix.Statfs_t) bool {
	return unix.ByteSliceToString(system.Fstypename[:]) == "apfs"
}
