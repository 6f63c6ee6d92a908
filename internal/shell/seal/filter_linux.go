package seal

import (
	"errors"
	"unsafe"

	"golang.org/x/sys/unix"
)

// writeFlags are those with which an open can change something.
const writeFlags = unix.O_WRONLY | unix.O_RDWR | unix.O_CREAT | unix.O_TRUNC

// x32 is set in the numbers of amd64's calls with 32-bit pointers.
const x32 = 0x40000000

// notice is the kernel's struct seccomp_notif: a system call that waits for rein.
type notice struct {
	id     uint64
	thread uint32
	_      uint32
	number uint32
	arch   uint32
	_      uint64
	args   [6]uint64
}

// arg returns an argument, counted from 1.
func (n *notice) arg(i int) uint64 { return n.args[i-1] }

// foreign reports whether the call is a 32-bit program's, whose numbers mean other things.
func (n *notice) foreign() bool { return n.arch != auditArch || n.number >= x32 }

// noticeReply is the kernel's struct seccomp_notif_resp.
type noticeReply struct {
	id    uint64
	_     int64
	errno int32
	flags uint32
}

// filter returns the seccomp program for a sealed command.
func filter(watchReads bool) []unix.SockFilter {
	const (
		equals, hasBits, atLeast = unix.BPF_JEQ, unix.BPF_JSET, unix.BPF_JGE
		number, arch             = 0, 4 // offsets in struct seccomp_data
	)
	load := func(offset int) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: uint32(offset)}
	}
	loadArg := func(i int) unix.SockFilter { return load(8 + 8*i) }
	// skip leaves out so many instructions if the test holds, and so many if not.
	skip := func(test uint16, value uint32, ifSo, ifNot int) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | test, K: value, Jt: uint8(ifSo), Jf: uint8(ifNot)}
	}
	answer := func(value uint32) unix.SockFilter { return unix.SockFilter{Code: unix.BPF_RET, K: value} }
	allow, tell := answer(unix.SECCOMP_RET_ALLOW), answer(unix.SECCOMP_RET_USER_NOTIF)
	refuse := answer(unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS))

	program := []unix.SockFilter{load(arch), skip(equals, auditArch, 0, 2), load(number), skip(atLeast, x32, 0, 1), tell}
	on := func(number uint32, then ...unix.SockFilter) {
		program = append(append(program, skip(equals, number, 0, len(then))), then...)
	}
	for _, c := range calls() {
		switch {
		case c.action == refused:
			on(c.number, refuse)
		case c.action == opens && !watchReads:
			on(c.number, loadArg(c.detail), skip(hasBits, writeFlags, 0, 1), tell, allow)
		case c.action == connects: // a send has an address only now and then
			on(c.number, loadArg(c.detail), skip(equals, 0, 1, 0), tell, allow)
		case c.action == makesSocket: // a virtual machine's sockets to its host belong to no network namespace
			on(c.number, loadArg(1), skip(equals, unix.AF_VSOCK, 0, 1), refuse, skip(equals, unix.AF_UNIX, 1, 0), tell, allow)
		default:
			on(c.number, tell)
		}
	}
	return append(program, allow)
}

// installFilter confines this thread and what it starts, and returns the file on which the notices come.
func installFilter(watchReads bool) (int, error) {
	instructions := filter(watchReads)
	program := unix.SockFprog{Len: uint16(len(instructions)), Filter: &instructions[0]}
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	listener, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return 0, errno
	}
	return int(listener), nil
}

// listen passes each call to see before it runs, until the cell's last process has gone.
func listen(listener int, see func(*notice)) {
	defer unix.Close(listener)
	// Linux 6.6 and later can hand over on the same processor, which is faster.
	_ = unix.IoctlSetInt(listener, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	for {
		ready := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
		if _, err := unix.Poll(ready, -1); errors.Is(err, unix.EINTR) {
			continue
		} else if err != nil || ready[0].Revents&unix.POLLHUP != 0 {
			return
		}
		var n notice
		if ready[0].Revents&unix.POLLIN == 0 {
			continue
		}
		if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(listener), unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&n))); errno != 0 {
			continue // a signal has reached the caller
		}
		see(&n)
		v := noticeReply{id: n.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
		if n.foreign() {
			v.flags, v.errno = 0, -int32(unix.ENOSYS)
		}
		for errno := unix.EINTR; errno == unix.EINTR; {
			_, _, errno = unix.Syscall(unix.SYS_IOCTL, uintptr(listener), unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&v)))
		}
	}
}
