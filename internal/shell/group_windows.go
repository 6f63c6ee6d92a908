package shell

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// maxArgument is 0 because Git's bash unquotes its arguments by rules of its own.
const maxArgument = 0

// group is a job object. Windows ends its processes when the handle closes, as it does however rein ends.
type group windows.Handle

func startGroup(cmd *exec.Cmd, launch func() error) (group, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
		err = launch()
	}
	if err != nil {
		_ = windows.CloseHandle(job)
		return 0, err
	}
	// This fails only if the process has already exited.
	_ = cmd.Process.WithHandle(func(process uintptr) { _ = windows.AssignProcessToJobObject(job, windows.Handle(process)) })
	return group(job), nil
}

func (group) settle() {}

func (g group) end() bool {
	var accounts struct { // JOBOBJECT_BASIC_ACCOUNTING_INFORMATION
		_      [4]int64
		_      [2]uint32
		active uint32
		_      uint32
	}
	job := windows.Handle(g)
	_ = windows.QueryInformationJobObject(job, windows.JobObjectBasicAccountingInformation,
		uintptr(unsafe.Pointer(&accounts)), uint32(unsafe.Sizeof(accounts)), nil)
	_ = windows.CloseHandle(job)
	return accounts.active > 0
}

func holdWatchdog() (release func()) { return func() {} }

// findBash looks beside git, since the bash on PATH is usually WSL's, which sees another file system.
func findBash() (string, error) {
	roots := []string{filepath.Join(os.Getenv("ProgramFiles"), "Git"), filepath.Join(os.Getenv("LocalAppData"), "Programs", "Git")}
	if git, err := exec.LookPath("git"); err == nil {
		roots = append([]string{filepath.Join(git, "..", ".."), filepath.Join(git, "..", "..", "..")}, roots...)
	}
	for _, root := range roots {
		if path, err := exec.LookPath(filepath.Join(root, "bin", "bash.exe")); err == nil && filepath.IsAbs(path) {
			return path, nil
		}
	}
	return "", errors.New("commands need Git's bash: install it with `winget install Git.Git` or from https://git-scm.com/download/win")
}
