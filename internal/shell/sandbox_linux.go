package shell

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"unsafe"

	"rein/internal/crash"

	"golang.org/x/sys/unix"
)

// abi is the kernel's version of Landlock, 0 if it has none.
var abi = sync.OnceValue(func() int {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return int(version)
})

// Sandbox returns nil if this system can confine commands, or else why it cannot.
func Sandbox() error {
	// Version 1 forbids moving a file to another folder even inside the workspace, which git and most builds do.
	if abi() < 2 {
		return errors.New("the sandbox needs Linux 5.19 or later with Landlock turned on")
	}
	return nil
}

// restrictions returns all that this version of Landlock can forbid of writing and, without network, of TCP.
func restrictions(version int, network bool) unix.LandlockRulesetAttr {
	attr := unix.LandlockRulesetAttr{Handled_access_fs: unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_REFER |
		unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE | unix.LANDLOCK_ACCESS_FS_MAKE_DIR |
		unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SOCK | unix.LANDLOCK_ACCESS_FS_MAKE_FIFO |
		unix.LANDLOCK_ACCESS_FS_MAKE_SYM | makeDevice}
	if version >= 3 {
		attr.Handled_access_fs |= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	if version >= 4 && !network {
		attr.Handled_access_net = unix.LANDLOCK_ACCESS_NET_BIND_TCP | unix.LANDLOCK_ACCESS_NET_CONNECT_TCP
	}
	return attr
}

// makeDevice is allowed nowhere: a device made in the workspace would open a whole disk.
const makeDevice = unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK

// startConfined starts cmd so that it can write only to /dev/null and the folders.
func startConfined(cmd *exec.Cmd, folders []folder, network bool) error {
	if err := Sandbox(); err != nil {
		return err
	}
	attr := restrictions(abi(), network)
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return fmt.Errorf("sandbox: %w", errno)
	}
	defer unix.Close(int(ruleset))
	allow(ruleset, os.DevNull, unix.LANDLOCK_ACCESS_FS_WRITE_FILE)
	for _, folder := range folders {
		access := attr.Handled_access_fs &^ makeDevice
		if !allow(ruleset, folder.path, access) && folder.create && os.MkdirAll(folder.path, 0o755) == nil {
			allow(ruleset, folder.path, access)
		}
	}
	return onThrowawayThread(func() error {
		if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
			return fmt.Errorf("sandbox: %w", err)
		}
		if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
			return fmt.Errorf("sandbox: %w", errno)
		}
		return cmd.Start()
	})
}

// allow reports whether it could. A path that it cannot add just stays closed.
func allow(ruleset uintptr, path string, access uint64) bool {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer unix.Close(fd)
	if stat := new(unix.Stat_t); unix.Fstat(fd, stat) == nil && stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		access &= unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE // the other rights are refused for a file
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: access, Parent_fd: int32(fd)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	return errno == 0
}

// onThrowawayThread runs work on a thread that ends with it, so that only work and its children are confined.
func onThrowawayThread(work func() error) error {
	result := make(chan error)
	go func() {
		defer crash.Guard()
		runtime.LockOSThread()
		if unix.Gettid() == os.Getpid() { // the main thread cannot end: hold it, so that the next try gets another
			defer runtime.UnlockOSThread()
			result <- onThrowawayThread(work)
			return
		}
		result <- work()
	}()
	return <-result
}
