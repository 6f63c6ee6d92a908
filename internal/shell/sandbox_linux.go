package shell

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync"

	"rein/internal/crash"

	landlock "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// abi is the kernel's version of Landlock, 0 if it has none.
var abi = sync.OnceValue(func() int {
	version, _ := landlock.LandlockGetABIVersion()
	return max(version, 0)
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
func restrictions(version int, network bool) landlock.RulesetAttr {
	attr := landlock.RulesetAttr{HandledAccessFS: landlock.AccessFSWriteFile | landlock.AccessFSRefer |
		landlock.AccessFSRemoveDir | landlock.AccessFSRemoveFile | landlock.AccessFSMakeDir | landlock.AccessFSMakeReg |
		landlock.AccessFSMakeSock | landlock.AccessFSMakeFifo | landlock.AccessFSMakeSym | makeDevice}
	if version >= 3 {
		attr.HandledAccessFS |= landlock.AccessFSTruncate
	}
	if version >= 4 && !network {
		attr.HandledAccessNet = landlock.AccessNetBindTCP | landlock.AccessNetConnectTCP
	}
	return attr
}

// makeDevice is allowed nowhere: a device made in the workspace would open a whole disk.
const makeDevice = landlock.AccessFSMakeChar | landlock.AccessFSMakeBlock

// startConfined starts cmd so that it can write only to /dev/null and the folders.
func startConfined(cmd *exec.Cmd, folders []folder, network bool) error {
	if err := Sandbox(); err != nil {
		return err
	}
	attr := restrictions(abi(), network)
	ruleset, err := landlock.LandlockCreateRuleset(&attr, 0)
	if err != nil {
		return fmt.Errorf("sandbox: %w", err)
	}
	defer unix.Close(ruleset)
	allow(ruleset, os.DevNull, landlock.AccessFSWriteFile)
	for _, folder := range folders {
		access := attr.HandledAccessFS &^ makeDevice
		if !allow(ruleset, folder.path, access) && folder.create && os.MkdirAll(folder.path, 0o755) == nil {
			allow(ruleset, folder.path, access)
		}
	}
	return onThrowawayThread(func() error {
		if err := errors.Join(unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), landlock.LandlockRestrictSelf(ruleset, 0)); err != nil {
			return fmt.Errorf("sandbox: %w", err)
		}
		return cmd.Start()
	})
}

// allow reports whether it could. A path that it cannot add just stays closed.
func allow(ruleset int, path string, access uint64) bool {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer unix.Close(fd)
	if stat := new(unix.Stat_t); unix.Fstat(fd, stat) == nil && stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		access &= landlock.AccessFSWriteFile | landlock.AccessFSTruncate // the other rights are refused for a file
	}
	return landlock.LandlockAddPathBeneathRule(ruleset, &landlock.PathBeneathAttr{AllowedAccess: access, ParentFd: fd}, 0) == nil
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
