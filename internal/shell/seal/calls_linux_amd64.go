package seal

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_X86_64

// archCalls are the older calls that only this processor has.
func archCalls() []call {
	return []call{
		{number: unix.SYS_OPEN, action: opens, path: 1, detail: 2},
		{number: unix.SYS_CREAT, action: truncates, path: 1},
		{number: unix.SYS_MKDIR, action: creates, path: 1},
		{number: unix.SYS_MKNOD, action: creates, path: 1},
		{number: unix.SYS_SYMLINK, action: creates, path: 2},
		{number: unix.SYS_LINK, action: creates, path: 2, path2: 1},
		{number: unix.SYS_UNLINK, action: removes, path: 1},
		{number: unix.SYS_RMDIR, action: removes, path: 1},
		{number: unix.SYS_RENAME, action: renames, path: 1, path2: 2},
		{number: unix.SYS_RENAMEAT, action: renames, dir: 1, path: 2, dir2: 3, path2: 4},
		{number: unix.SYS_CHMOD, action: changesMetadata, path: 1},
		{number: unix.SYS_UTIME, action: changesMetadata, path: 1},
		{number: unix.SYS_UTIMES, action: changesMetadata, path: 1},
		{number: unix.SYS_SHMGET, action: sharesMemory},
		{number: unix.SYS_CHOWN, action: changesOwner, detail: 2},
		{number: unix.SYS_LCHOWN, action: changesOwner, detail: 2},
	}
}
