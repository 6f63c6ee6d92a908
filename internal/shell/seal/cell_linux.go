package seal

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
	"rein/internal/repo"
	"rein/internal/textfile"
	"rein/internal/watch"
)

// Cell is a seal that is ready for one command. Call Close, or else Start and then Wait.
type Cell struct {
	store  *Store
	layout *layout
	mounts watch.Mounts  // the machine's
	folder string        // the copy's
	slot   *os.File      // the locked folder that holds the layers over its caches
	late   []mount       // those inside the repository
	layers []fs.FileInfo // the real folders, as they were mounted
	copy   Copy
	dir    string // where the command starts

	helper   *os.Process
	control  *os.File
	requests *gob.Encoder
	replies  *gob.Decoder
	output   *os.File
	observer *observer

	stopped  atomic.Bool
	closed   sync.Once
	released chan struct{} // closed when nothing is mounted any more
}

// Prepare makes the namespaces and the mounts. An overlay remembers each name that is looked up in it, so nothing may look
// inside the repository before the command starts. watchReads is needed to hide a folder, and slows every open down.
func (s *Store) Prepare(view View, watchReads bool) (*Cell, error) {
	dir, err := s.open()
	if err != nil {
		return nil, err
	}
	view.Private = append(slices.Clip(view.Private), dir)
	c := &Cell{store: s, released: make(chan struct{})}
	if c.mounts, err = watch.OpenMounts(); err != nil {
		return nil, err
	}
	table, _ := os.ReadFile(watch.MountTable)
	if c.layout, err = newLayout(view, string(table)); err == nil {
		c.folder, c.copy.discard, err = s.newCopy(func() {
			<-c.released
			c.keepWarm()
		})
	}
	if err != nil {
		c.mounts.Close()
		return nil, err
	}
	if err := c.prepare(watchReads); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Stale reports whether the machine's mounts, or the repository's own folder, have changed since the cell was prepared.
func (c *Cell) Stale() bool {
	for i, then := range c.layers {
		if now, err := os.Stat(c.layout.Layers[i]); err != nil || !os.SameFile(now, then) || now.Mode() != then.Mode() || !isOwn(now) {
			return true
		}
	}
	return c.mounts.Changed()
}

func (c *Cell) prepare(watchReads bool) (err error) {
	if err := errors.Join(os.Mkdir(c.folder+"/parts", 0o700), c.startHelper()); err != nil {
		return err
	}
	if err := c.requests.Encode(request{Setup: &setup{Folder: c.folder, Hollow: slices.Sorted(maps.Keys(c.layout.hollow)), Limits: c.store.limits, WatchReads: watchReads}}); err != nil {
		return err
	}
	if c.slot, err = c.store.takeSlot(c.layout.Layers[0]); err != nil {
		return err
	}
	var early []mount
	for i, m := range c.layout.mounts {
		if err := c.makeUpper(&m, c.folder+"/"+strconv.Itoa(i)); err != nil {
			return err
		}
		if m.Kind == textFile && withinAny(c.layout.Layers, m.Path) {
			c.late = append(c.late, m)
		} else {
			early = append(early, m)
		}
	}
	for i, dir := range c.layout.Layers {
		info, err := os.Stat(dir)
		if err = errors.Join(err, copyAttributes(dir, c.upper(i))); err != nil {
			return err
		}
		c.layers = append(c.layers, info)
	}
	if err := errors.Join(c.observe(), c.answer()); err != nil {
		return withFix(err)
	}
	if err := c.ask(request{Mounts: early}); err != nil {
		removeAll(c.slot.Name()) // what an earlier command left there may be the cause
		return err
	}
	return nil
}

// makeUpper makes the folders where a mount's changes go: a layer's in the copy, a cache's in the slot.
func (c *Cell) makeUpper(m *mount, name string) error {
	if m.Kind != overlay && m.Kind != keptFolder && m.Kind != emptyOverlay {
		return nil
	}
	m.Upper = c.slot.Name() + "/" + digest(m.Path)
	if i := slices.Index(c.layout.Layers, m.Path); i >= 0 {
		m.Upper = c.upper(i)
	}
	if m.Kind != keptFolder {
		m.Work = name
		if err := os.Mkdir(m.Work, 0o700); err != nil {
			return err
		}
	}
	return os.MkdirAll(m.Upper, 0o755)
}

func (c *Cell) upper(layer int) string { return c.folder + "/upper" + strconv.Itoa(layer) }

func (c *Cell) startHelper() error {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	theirs := os.NewFile(uintptr(pair[1]), "control")
	defer theirs.Close()
	c.control = os.NewFile(uintptr(pair[0]), "control")
	c.requests, c.replies = gob.NewEncoder(c.control), gob.NewDecoder(c.control)
	reader, writer, err := os.Pipe()
	if err != nil {
		return err
	}
	defer writer.Close()
	c.output = reader
	c.helper, err = os.StartProcess("/proc/self/exe", []string{helperName}, &os.ProcAttr{
		Dir:   "/",
		Env:   []string{"GOMAXPROCS=1", "GOGC=off"},
		Files: []*os.File{controlFD: theirs, outputFD: writer},
		Sys: &syscall.SysProcAttr{
			Setsid: true,
			Cloneflags: unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWNET | unix.CLONE_NEWIPC |
				unix.CLONE_NEWUTS | unix.CLONE_NEWCGROUP,
			UidMappings: ownIDs("uid", os.Getuid()), GidMappings: ownIDs("gid", os.Getgid()), GidMappingsEnableSetgroups: os.Getuid() == 0,
			AmbientCaps: []uintptr{
				unix.CAP_SYS_ADMIN, unix.CAP_SYS_CHROOT, unix.CAP_NET_ADMIN, unix.CAP_SYS_RESOURCE, unix.CAP_SETPCAP,
				unix.CAP_DAC_OVERRIDE, unix.CAP_DAC_READ_SEARCH, unix.CAP_FOWNER, unix.CAP_FSETID, unix.CAP_CHOWN,
			},
		},
	})
	if err != nil {
		return withFix(fmt.Errorf("making namespaces: %w", errors.Unwrap(err)))
	}
	return nil
}

// ownIDs keeps every user or group the same inside the seal. The kernel lets an ordinary user keep only their own.
func ownIDs(kind string, own int) (ids []syscall.SysProcIDMap) {
	if os.Getuid() != 0 {
		return []syscall.SysProcIDMap{{ContainerID: own, HostID: own, Size: 1}}
	}
	table, _ := os.ReadFile("/proc/self/" + kind + "_map")
	for line := range strings.Lines(string(table)) {
		var first, outside, size int
		if _, err := fmt.Sscan(line, &first, &outside, &size); err == nil {
			ids = append(ids, syscall.SysProcIDMap{ContainerID: first, HostID: first, Size: size})
		}
	}
	return ids
}

// withFix adds the likely remedy to a failure to get or to use namespaces.
func withFix(err error) error {
	if setting, _ := os.ReadFile("/proc/sys/kernel/apparmor_restrict_unprivileged_userns"); strings.HasPrefix(string(setting), "1") {
		return fmt.Errorf("AppArmor withholds user namespaces (%w): install rein's .deb, or give rein an AppArmor profile with `userns,`", err)
	}
	return fmt.Errorf("this system withholds user namespaces (%w): start a container with --security-opt for seccomp=unconfined, "+
		"apparmor=unconfined and systempaths=unconfined; elsewhere, set the sysctl user.max_user_namespaces above 0", err)
}

// observe starts to watch the command's system calls. The helper sends the file for that with a zero byte, before its
// first answer. If it failed, the answer comes first, and is left for the caller to read.
func (c *Cell) observe() error {
	socket, rights := int(c.control.Fd()), make([]byte, unix.CmsgSpace(4))
	first := []byte{1}
	if _, _, err := unix.Recvfrom(socket, first, unix.MSG_PEEK); err != nil || first[0] != 0 {
		return err
	}
	_, n, _, _, err := unix.Recvmsg(socket, first, rights, unix.MSG_CMSG_CLOEXEC)
	messages, _ := unix.ParseSocketControlMessage(rights[:n])
	if err != nil || len(messages) != 1 {
		return errors.Join(errors.New("no file to watch system calls on"), err)
	}
	listener, err := unix.ParseUnixRights(&messages[0])
	if err != nil {
		return err
	}
	c.observer = newObserver(c.layout, c.helper.Pid, c.slot.Name())
	c.store.background(func() { listen(listener[0], c.observer.see) })
	return nil
}

func (c *Cell) ask(r request) error {
	if err := c.requests.Encode(r); err != nil {
		return err
	}
	return c.answer()
}

func (c *Cell) answer() error {
	var r reply
	if err := c.replies.Decode(&r); err != nil {
		return fmt.Errorf("the helper ended: %w", err)
	}
	if r.Error != "" {
		return errors.New(r.Error)
	}
	return nil
}

// Start hides what must be hidden and starts the command. It returns its output, which the caller closes.
func (c *Cell) Start(command Command) (*os.File, error) {
	c.copy.Started, c.dir = time.Now(), command.Dir
	c.copy.Index, _, _ = textfile.Open(filepath.Join(repo.GitDir(c.layout.Layers[0]), "index"))
	c.takeWarm()
	var err error
	for i, dir := range c.layout.Layers {
		c.copy.Layers = append(c.copy.Layers, Layer{Real: dir, Upper: c.upper(i)})
		err = errors.Join(err, copyAttributes(dir, c.upper(i)))
	}
	var hidden []string
	for _, path := range command.Hidden {
		hidden = append(hidden, resolveLinks("", path, nil))
	}
	slices.Sort(hidden)
	hidden, command.Hidden = slices.Compact(hidden), nil
	for _, path := range c.observer.begin(hidden, c.store.leftEarlier()) {
		c.late = append(c.late, mount{Kind: standIn, Path: path})
	}
	c.observer.awaitsShell.Store(command.Plain == nil)
	if err == nil {
		err = c.ask(request{Mounts: c.late, Command: &command})
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c.output, nil
}

// copyAttributes gives an upper folder the mode, group and time of the real one, which it stands for.
func copyAttributes(dir, upper string) error {
	var stat unix.Stat_t
	if err := unix.Stat(dir, &stat); err != nil {
		return err
	}
	return errors.Join(unix.Chown(upper, -1, int(stat.Gid)), unix.Chmod(upper, stat.Mode&0o7777), unix.UtimesNano(upper, []unix.Timespec{stat.Atim, stat.Mtim}))
}

// Stop ends the command and all that it started. It does not wait.
func (c *Cell) Stop() {
	c.stopped.Store(true)
	_ = c.helper.Kill()
}

// Wait returns when the command and all that it started have ended. printed tells how much output there is so far.
func (c *Cell) Wait(printed func() int64) Result {
	meter := newMeter(c, printed)
	stopWatching := meter.watch()
	var end reply
	err := c.replies.Decode(&end)
	stopWatching()
	if err == nil {
		c.copy.Replaced = c.observer.finish(end.LastPID)
		meter.finish()
	}
	c.release()
	if err != nil {
		c.store.hurry()
		<-c.released
		end.Status = 128 + int(unix.SIGKILL)
		if !c.stopped.Load() {
			c.observer.meet(Unsupported, "go on once the seal's first process has ended")
		}
	}
	c.copy.Walls = c.observer.met()
	if slices.ContainsFunc(c.copy.Walls, func(w Wall) bool { return w.Kind == Limit }) {
		c.copy.Layers = nil
		c.copy.Discard()
	}
	return Result{Status: end.Status, Stopped: err != nil, Leftovers: end.Leftovers, Copy: &c.copy}
}

// Close lets go of a cell that has run nothing.
func (c *Cell) Close() {
	c.output.Close()
	c.release()
	c.copy.Discard()
}

// release takes the namespaces down in the background.
func (c *Cell) release() {
	c.closed.Do(func() {
		c.store.takeDown(c.released, func() {
			c.mounts.Close()
			c.control.Close()
			if c.helper != nil {
				_ = c.helper.Kill()
				_, _ = c.helper.Wait()
			}
			if c.observer != nil && c.observer.usedCaches.Load() && !c.store.tidy(c.slot.Name()) {
				removeAll(c.slot.Name())
			}
			unlock(c.slot)
		})
	})
}
