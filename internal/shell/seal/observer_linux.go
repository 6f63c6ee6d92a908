package seal

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// maxWalls is the most walls of one kind that a copy names.
const maxWalls = 5

// observer learns from a command's system calls which walls it meets. It stops nothing:
// a command that misleads it gains only a wrong answer about itself.
type observer struct {
	*layout
	helper       string // its folder in /proc
	root         string // the command's files, as rein reaches them
	slot         string // holds the layers over its caches
	calls        map[uint32]call
	awaitsShell  atomic.Bool // the next program is the command's own shell, whose text is no script
	usedCaches   atomic.Bool
	sharedMemory atomic.Int64 // the bytes of System V memory asked for, which no process need show as its own

	mu         sync.Mutex
	walls      []Wall
	lastTry    time.Time // at the network or a service
	hidden     []string
	standIns   []string         // those of them that would be in sight
	moves      map[string]*move // by their source
	remade     map[string]bool  // real folders that the command removed; one that it makes there can be renamed
	replaced   map[string]bool  // see [Copy.Replaced]
	bound      map[string]bool  // the addresses of its own servers
	listening  map[string]bool  // those of the machine's
	listed     time.Time
	hasSockets bool // without one, it cannot have tried the network
	noRoutes   int
	signaled   int // the highest process ID that it has signaled and that exists outside the seal
	ranLister  bool

	programs    map[string]bool // the names of those that the shell has run
	scripts     map[string]bool
	scriptBytes int
	left        map[string][]string // what it has written to at the top of a temporary folder; once it has ended, with the files in each
	leftEarlier map[string][]string // by temporary folder, the names that earlier commands left
}

func newObserver(l *layout, helper int, slot string) *observer {
	o := &observer{
		layout: l, slot: slot, helper: "/proc/" + strconv.Itoa(helper), calls: map[uint32]call{},
		moves: map[string]*move{}, remade: map[string]bool{}, replaced: map[string]bool{}, bound: map[string]bool{},
		programs: map[string]bool{}, scripts: map[string]bool{}, left: map[string][]string{},
	}
	o.root = o.helper + "/root"
	for _, c := range calls() {
		o.calls[c.number] = c
	}
	return o
}

// begin tells it what is known only when the command starts. It returns the hidden paths that need a stand-in.
func (o *observer) begin(hidden []string, leftEarlier map[string][]string) (standIns []string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.hidden, o.leftEarlier = hidden, leftEarlier
	shown := o.shown()
	o.standIns = slices.DeleteFunc(slices.Clone(hidden), func(path string) bool {
		return !withinAny(shown, path) && !o.hollow[path] && !o.inSight(path)
	})
	return o.standIns
}

// meet is add for a caller that does not hold mu.
func (o *observer) meet(kind WallKind, detail string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.add(kind, detail)
}

func (o *observer) add(kind WallKind, detail string) {
	if kind == Network || kind == LocalService {
		o.lastTry = time.Now()
	}
	others := 0
	for _, wall := range o.walls {
		if wall.Kind == kind {
			others++
		}
	}
	if wall := (Wall{kind, detail}); others < maxWalls && !slices.Contains(o.walls, wall) {
		o.walls = append(o.walls, wall)
	}
}

func (o *observer) met() []Wall {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clone(o.walls)
}

// name shortens a path in the repository.
func (o *observer) name(path string) string { return strings.TrimPrefix(path, o.Layers[0]+"/") }

// poll looks for the walls that no call announces, and returns when the network or a service was last tried.
func (o *observer) poll() time.Time {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.hasSockets {
		if count := noRoutes(o.helper); count > o.noRoutes {
			o.noRoutes = count
			o.add(Network, "")
		}
	}
	for _, path := range o.standIns {
		var stat unix.Stat_t
		if unix.Lstat(o.root+path, &stat) == nil && stat.Mode&unix.S_IFMT == unix.S_IFREG && stat.Atim.Sec != 0 {
			o.add(HiddenFile, o.name(path))
		}
	}
	return o.lastTry
}

// finish is for when the command has ended, and the helper has not.
func (o *observer) finish(lastPID int) (replaced map[string]bool) {
	o.poll()
	o.mu.Lock()
	defer o.mu.Unlock()
	o.seeLookups()
	o.findLeft()
	if o.signaled > lastPID { // it was none of its own, as in `kill $(cat server.pid)`
		o.add(Unsupported, "signal another program")
	}
	for _, source := range slices.Sorted(maps.Keys(o.moves)) {
		o.add(Unsupported, "rename "+o.name(source))
	}
	return maps.Clone(o.replaced)
}

func (o *observer) see(n *notice) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if n.foreign() {
		o.add(Unsupported, "run a 32-bit program")
		return
	}
	switch c := o.calls[n.number]; c.action {
	case makesSocket:
		o.hasSockets = true
	case connects, binds:
		o.seeAddress(n, c)
	case changesOwner:
		user, group := int(int32(n.arg(c.detail))), int(int32(n.arg(c.detail+1)))
		// An ordinary user cannot give a file to another user for real either.
		if user > 0 && os.Getuid() == 0 || group != -1 && group != os.Getgid() && (user == -1 || user == os.Getuid()) {
			o.add(Unsupported, "change a file's owner")
		}
	case signals:
		if pid := int(int32(n.arg(1))); pid > o.signaled && unix.Kill(pid, 0) == nil {
			o.signaled = pid
		}
	case sharesMemory:
		o.sharedMemory.Add(int64(min(n.arg(2), 1<<40)))
	case needsPrivilege:
		if n.number != unix.SYS_UNSHARE || n.arg(1)&^(unix.CLONE_FS|unix.CLONE_FILES) != 0 {
			o.add(Unsupported, "make namespaces or mounts, or become another user")
		}
	default:
		o.seePath(n, c)
	}
}

// read returns up to size bytes of the caller's memory.
func (o *observer) read(n *notice, address uint64, size int) []byte {
	data := make([]byte, size)
	local := []unix.Iovec{{Base: &data[0]}}
	local[0].SetLen(size)
	got, err := unix.ProcessVMReadv(int(n.thread), local, []unix.RemoteIovec{{Base: uintptr(address), Len: size}}, 0)
	if errors.Is(err, unix.EPERM) {
		o.add(Unsupported, "be watched on this system")
	}
	return data[:max(got, 0)]
}

// path returns the absolute path that a call names, with its links unresolved; or "".
func (o *observer) path(n *notice, dirArg, pathArg int) string {
	name, _, _ := bytes.Cut(o.read(n, n.arg(pathArg), unix.PathMax), []byte{0})
	return absolute(n, dirArg, string(name))
}

func absolute(n *notice, dirArg int, name string) string {
	if name == "" || filepath.IsAbs(name) {
		return name
	}
	start := fmt.Sprintf("/proc/%d/cwd", n.thread)
	if dirArg != 0 && int32(n.arg(dirArg)) != unix.AT_FDCWD {
		start = fmt.Sprintf("/proc/%d/fd/%d", n.thread, int32(n.arg(dirArg)))
	}
	dir, err := os.Readlink(start)
	if err != nil {
		return ""
	}
	return dir + "/" + name
}
