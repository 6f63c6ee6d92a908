package seal

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_AARCH64

// archCalls are the calls that not every processor has.
func archCalls() []call {
	return []call{
		{number: unix.SYS_SHMGET, action: sharesMemory},
		{number: unix.SYS_RENAMEAT, action: renames, dir: 1, path: 2, dir2: 3, path2: 4},
	}
}
