package seal

import (
	"errors"
	"slices"

	"golang.org/x/sys/unix"
)

// Supported returns nil on a system that may have a seal.
func Supported() error {
	if auditArch == 0 {
		return errors.New("the seal needs an amd64 or arm64 processor")
	}
	return nil
}

// action is what a system call does, as far as walls go.
type action int

const (
	opens action = iota
	creates
	removes
	renames
	truncates
	changesMetadata // a file's mode or times
	changesOwner
	executes
	makesSocket
	connects
	binds
	signals
	sharesMemory
	needsPrivilege
	refused // it would reach past the namespaces, or past the observer
)

// call describes a system call. Its numbers say which argument is what, from 1; 0 is for none.
type call struct {
	number      uint32
	action      action
	dir, path   int // path is also a socket's address
	dir2, path2 int // a rename's target, or the file that gets a further name
	detail      int // open's flags, an address's length, or the owner with the group after it
}

// calls lists the system calls that the observer is told of, and those that are refused.
func calls() []call {
	return slices.Concat(archCalls(), []call{
		{number: unix.SYS_OPENAT, action: opens, dir: 1, path: 2, detail: 3},
		{number: unix.SYS_MKDIRAT, action: creates, dir: 1, path: 2},
		{number: unix.SYS_MKNODAT, action: creates, dir: 1, path: 2},
		{number: unix.SYS_SYMLINKAT, action: creates, dir: 2, path: 3},
		{number: unix.SYS_LINKAT, action: creates, dir: 3, path: 4, dir2: 1, path2: 2},
		{number: unix.SYS_UNLINKAT, action: removes, dir: 1, path: 2},
		{number: unix.SYS_RENAMEAT2, action: renames, dir: 1, path: 2, dir2: 3, path2: 4},
		{number: unix.SYS_FCHMODAT, action: changesMetadata, dir: 1, path: 2},
		{number: unix.SYS_UTIMENSAT, action: changesMetadata, dir: 1, path: 2},
		{number: unix.SYS_TRUNCATE, action: truncates, path: 1},
		{number: unix.SYS_SETXATTR, action: changesMetadata, path: 1},
		{number: unix.SYS_FCHOWNAT, action: changesOwner, detail: 3},
		{number: unix.SYS_FCHOWN, action: changesOwner, detail: 2},
		{number: unix.SYS_EXECVE, action: executes, path: 1},
		{number: unix.SYS_SOCKET, action: makesSocket},
		{number: unix.SYS_CONNECT, action: connects, path: 2, detail: 3},
		{number: unix.SYS_SENDTO, action: connects, path: 5, detail: 6},
		{number: unix.SYS_BIND, action: binds, path: 2, detail: 3},
		{number: unix.SYS_KILL, action: signals},
		{number: unix.SYS_UNSHARE, action: needsPrivilege},
		{number: unix.SYS_MOUNT, action: needsPrivilege},
		{number: unix.SYS_CHROOT, action: needsPrivilege},
		{number: unix.SYS_SETGROUPS, action: needsPrivilege},
		// A refusal is ENOSYS, as on an older kernel, so programs fall back on the calls above.
		{number: unix.SYS_OPENAT2, action: refused},
		{number: unix.SYS_FCHMODAT2, action: refused},
		{number: unix.SYS_IO_URING_SETUP, action: refused},
		// The user's key ring, the kernel's log and its view of other processes.
		{number: unix.SYS_KEYCTL, action: refused},
		{number: unix.SYS_ADD_KEY, action: refused},
		{number: unix.SYS_REQUEST_KEY, action: refused},
		{number: unix.SYS_SYSLOG, action: refused},
		{number: unix.SYS_BPF, action: refused},
		{number: unix.SYS_PERF_EVENT_OPEN, action: refused},
	})
}
