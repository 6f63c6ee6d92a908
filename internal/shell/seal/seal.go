// Package seal runs a command that nobody has approved: on a copy-on-write view of the repository, with no network,
// and with nothing else in sight but system folders and toolchains.
//
// A Cell is rein itself, started in new namespaces as a helper (helper_linux.go) that makes the mounts
// (layout_linux.go, mount_linux.go) and starts the command. The namespaces and the mounts are what holds the command.
// A Store (store_linux.go) keeps the copies and the layers over caches, and warm_linux.go the caches inside the repository.
//
// A [Wall] is a way in which the seal may have changed what the command did. rein watches from outside to learn of them:
//
//	observer_linux.go     is told of the system calls in calls_linux.go, through filter_linux.go
//	files_linux.go        judges those that name a file, and network_linux.go those that name an address
//	processes_linux.go    notices a command that looks for other programs
//	lookups_linux.go      finds afterwards what it looked for in vain, and temp_linux.go what it left in /tmp
//	scripts_linux.go      keeps the scripts that it ran, and complaints_linux.go reads its output
//	limits_linux.go       measures what it uses, and stops it
package seal

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"
)

// ErrNoSeal is in the error for a command that did not start because it could not be sealed.
var ErrNoSeal = errors.New("commands cannot be rehearsed")

// Lull is the delay before namespaces are made or taken down in the background.
// Done at once, that work would slow the step that is just sending its request.
const Lull = 10 * time.Millisecond

// Limits say how much a sealed command may use. A field that is zero has its default.
type Limits struct {
	Disk      int64 // bytes in the copy
	Memory    int64 // bytes, with the temporary folders
	Processes int   // with their threads
	Caches    int64 // bytes that are kept between commands
}

func (l Limits) orDefaults(machineMemory int64) Limits {
	return Limits{
		Disk:      cmp.Or(l.Disk, 8<<30),
		Memory:    cmp.Or(l.Memory, machineMemory/2),
		Processes: cmp.Or(l.Processes, 4096),
		Caches:    cmp.Or(l.Caches, 2<<30),
	}
}

// View is all that a sealed command sees of the files. Paths are absolute and may lead through links.
type View struct {
	Layers      []string          // folders that it works on a copy of
	System      []string          // read-only; root sees of them only what every user may read
	Shown       []string          // further read-only files and folders
	Caches      []string          // folders whose changes are kept for the next sealed command alone
	Empty       []string          // caches that start empty, whatever the real folder holds
	Temp        []string          // private and empty
	Scratch     []string          // beginnings of paths that tools keep for themselves, where a write or a look is no wall
	TempScratch []string          // the same, for names in any temporary folder
	Routine     []string          // out of sight, but many programs look for them and do well without
	Common      []string          // empty, so that a look for one thing in them can be told from a look for another
	Texts       map[string]string // read-only files that hold this in place of what they really do
	Private     []string          // never in sight, even inside a folder that is
	Home        string            // empty but for the above
}

// Command is what runs in a cell.
type Command struct {
	Path      string
	Args, Env []string
	Dir       string
	Input     string
	Plain     []string // if not nil, a program on the PATH and its arguments; Path runs only if that cannot be started
	Hidden    []string // files and folders that get a stand-in
}

// Result is how a sealed command ended.
type Result struct {
	Status    int
	Stopped   bool // it was stuck on a wall, went past a limit, or was told to stop
	Leftovers bool // it exited with processes still running
	Copy      *Copy
}

// withinAny reports whether a clean, absolute path is one of dirs or lies in one.
// It runs many times while a command's write waits, so it only compares text.
func withinAny(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool {
		rest, found := strings.CutPrefix(path, dir)
		return found && (rest == "" || rest[0] == '/' || dir == "/")
	})
}
