package seal

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"rein/internal/crash"

	"golang.org/x/sys/unix"
)

const (
	// tick is how often a running command is measured.
	tick = 50 * time.Millisecond
	// patience is how long a command may do nothing after a try at the network before it counts as stuck.
	// npm and pip take a second to start, so the user is asked within two seconds.
	patience = 600 * time.Millisecond
	// retryWindow is how long after such a try a pause counts as waiting to try again.
	retryWindow = 2400 * time.Millisecond
	// reserve is the free disk space that a command may not eat into, whatever its limit.
	reserve = 256 << 20
)

// meter stops a command that goes past a limit, or is stuck on a wall.
type meter struct {
	*Cell
	limits  Limits
	printed func() int64

	freeAtStart int64
	free        int64       // on the disk, at the last walk
	used        int64       // by the copy, at the last walk
	unnamed     int64       // in open files with no name, at the last walk
	nextWalk    time.Time   // walks take at most a twentieth of the time
	retrySince  time.Time   // the first tick within retryWindow of a try at the network
	worked      []time.Time // the ticks since then at which it was working
	output      int64       // printed until the last tick
	lastOutput  time.Time
}

func newMeter(c *Cell, printed func() int64) *meter {
	free := freeSpace(c.folder)
	return &meter{Cell: c, printed: printed, limits: c.store.limits, nextWalk: time.Now().Add(4 * tick), free: free, freeAtStart: free}
}

// watch measures in the background until stop is called.
func (m *meter) watch() (stop func()) {
	done := make(chan struct{})
	go func() {
		defer crash.Guard()
		ticker := time.NewTicker(tick)
		defer ticker.Stop()
		for {
			select {
			case <-done:
				return
			case <-ticker.C:
				if m.measure() {
					m.Stop()
				}
			}
		}
	}()
	return func() { done <- struct{}{} }
}

// measure reports whether the command must be stopped.
func (m *meter) measure() bool {
	tried := m.observer.poll()
	use := usageOf(m.observer.root+"/proc", time.Since(tried) < retryWindow)
	// Others use the disk too, so a fall in its free space is only a reason to look.
	if free := freeSpace(m.folder); time.Now().After(m.nextWalk) || m.free-free > min(m.limits.Disk-m.used, free-reserve) {
		start := time.Now()
		m.free, m.unnamed = free, unnamedBytes(m.observer.root+"/proc")
		m.used = m.layerBytes()
		if m.observer.usedCaches.Load() { // what earlier commands left is within the caches' own limit
			m.used += max(0, m.folderBytes(m.slot.Name())-m.limits.Caches)
		}
		m.nextWalk = time.Now().Add(max(4*tick, 20*time.Since(start)))
	}
	return m.pastLimit(use) || m.stuck(time.Now(), tried, use.working)
}

// finish looks once more, since a command may go past a limit and end between two ticks.
func (m *meter) finish() {
	m.used = m.layerBytes()
	m.pastLimit(usage{})
}

func (m *meter) layerBytes() (size int64) {
	for _, layer := range m.copy.Layers {
		size += m.folderBytes(layer.Upper)
	}
	return size
}

// folderBytes returns a folder's size. If the command has made it unreadable, all the space that the disk has lost counts.
func (m *meter) folderBytes(dir string) int64 {
	size, whole := diskUse(dir, nil)
	if !whole {
		return max(size, m.freeAtStart-freeSpace(dir))
	}
	return size
}

func (m *meter) pastLimit(use usage) bool {
	var temp unix.Statfs_t
	_ = unix.Statfs(m.observer.root, &temp)
	var limit string
	switch {
	case use.threads > m.limits.Processes:
		limit = fmt.Sprintf("%d processes", m.limits.Processes)
	case m.used+m.unnamed > m.limits.Disk:
		limit = size(m.limits.Disk) + " of disk"
	case m.used+m.unnamed > reserve/4 && m.free < reserve:
		limit = "the disk's free space"
	case use.memory+m.unnamed+m.observer.sharedMemory.Load()+int64((temp.Blocks-temp.Bfree)*uint64(temp.Bsize)) > m.limits.Memory:
		limit = size(m.limits.Memory) + " of memory"
	default:
		return false
	}
	m.observer.meet(Limit, limit)
	return true
}

// stuck reports whether the command has done next to nothing since it tried the network, as one that waits to try again does.
// One that prints more than its complaint, or works and pauses later, has got over it.
// It goes by the clock, since a busy machine skips ticks.
func (m *meter) stuck(now, tried time.Time, working bool) bool {
	if output := m.printed(); output != m.output {
		m.output, m.lastOutput = output, now
	}
	if now.Sub(tried) > retryWindow {
		m.retrySince, m.worked = time.Time{}, nil
		return false
	}
	m.retrySince = cmp.Or(m.retrySince, now)
	m.worked = slices.DeleteFunc(m.worked, func(at time.Time) bool { return now.Sub(at) > patience })
	if working {
		m.worked = append(m.worked, now)
	}
	isIdle := !working && len(m.worked) <= int(patience/tick)/4
	return now.Sub(m.retrySince) >= patience && isIdle && m.lastOutput.Sub(tried) < patience/2
}

// usage is what a command's processes use at one moment.
type usage struct {
	threads int
	memory  int64
	working bool // one of them runs, or waits only for a processor or the disk
}

func usageOf(proc string, askWorking bool) (use usage) {
	for _, dir := range processes(proc) {
		status, _ := os.ReadFile(dir + "/status")
		number := func(name string) (n int) {
			_, rest, _ := strings.Cut(string(status), "\n"+name+":")
			_, _ = fmt.Sscan(rest, &n)
			return n
		}
		use.threads += number("Threads")
		use.memory += int64(number("RssAnon")+number("RssShmem")+number("VmSwap")) << 10
		if askWorking && !use.working {
			threads, _ := filepath.Glob(dir + "/task/*/stat")
			for _, thread := range threads {
				stat, _ := os.ReadFile(thread)
				use.working = use.working || bytes.Contains(stat, []byte(") R ")) || bytes.Contains(stat, []byte(") D "))
			}
		}
	}
	return use
}

// unnamedBytes adds up the open files that no folder lists: deleted ones, and those in memory.
func unnamedBytes(proc string) (size int64) {
	seen := map[uint64]bool{}
	for _, dir := range processes(proc) {
		files, _ := filepath.Glob(dir + "/fd/*")
		for _, file := range files {
			var stat syscall.Stat_t
			if syscall.Stat(file, &stat) == nil && stat.Nlink == 0 && !seen[stat.Ino] {
				seen[stat.Ino] = true
				size += stat.Blocks * 512
			}
		}
	}
	return size
}

func freeSpace(dir string) int64 {
	var disk unix.Statfs_t
	_ = unix.Statfs(dir, &disk)
	return int64(disk.Bavail * uint64(disk.Bsize))
}

func size(bytes int64) string {
	if bytes >= 1<<30 {
		return fmt.Sprintf("%d GB", (bytes+1<<29)>>30)
	}
	return fmt.Sprintf("%d MB", bytes>>20)
}
