package seal

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

// mountKind is what the helper puts at a path.
type mountKind int

const (
	link         mountKind = iota // a symbolic link to Text
	folder                        // an empty folder
	emptyOverlay                  // Upper over an empty folder, since an overlay remembers every name that is looked up in it
	blank                         // an empty folder over whatever is there
	publicFolder                  // the real folder, read-only, as a user with no rights of their own sees it
	shownFolder                   // the real folder, read-only
	kernelFolder                  // a real folder in /sys, read-only
	shownFile                     // the real file, read-only
	overlay                       // the real folder, with changes going to Upper
	keptFolder                    // Upper itself, for a cache that has no real folder
	textFile                      // a read-only file that holds Text
	standIn                       // a stand-in for a hidden file or folder, if that is in sight
)

// mount is one step in building the command's files.
type mount struct {
	Kind        mountKind
	Path        string // with no link in it
	Text        string
	Upper, Work string
}

// nobody is the user and group that owns nothing.
const nobody = 65534

// standInText is not empty, since git would commit an empty file without reading it, and rein notices the reading.
const standInText = "# rein hides this file from sealed commands.\n"

// builder makes the command's files, in the helper.
type builder struct {
	root   string // becomes /
	parts  string // holds stand-ins and texts, and is out of sight
	memory string // holds all that the command writes outside its copy and its caches
	count  int    // of the parts
}

// makeRoot makes what every command has: an empty root in memory, /proc and /dev.
func (b *builder) makeRoot(s setup) error {
	b.parts = filepath.Join(s.Folder, "parts")
	b.memory = filepath.Join(b.parts, "memory")
	b.root = filepath.Join(b.parts, "root")
	const plain = unix.MS_NOSUID | unix.MS_NODEV
	proc, dev := b.root+"/proc", b.root+"/dev"
	err := inOrder(
		func() error { return unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, "") },
		func() error {
			return unix.Mount("tmpfs", b.parts, "tmpfs", plain|unix.MS_STRICTATIME, "mode=755,size=64m")
		},
		func() error {
			return errors.Join(os.Mkdir(b.root, 0o755), os.Mkdir(b.memory, 0o755), os.Mkdir(b.parts+"/empty", 0), os.Chmod(b.parts+"/empty", 0o555))
		},
		func() error {
			return unix.Mount("tmpfs", b.memory, "tmpfs", plain, fmt.Sprint("mode=755,size=", s.Limits.Memory+1<<20))
		},
		func() error { return b.mountHollow(append(s.Hollow, "/proc", "/dev/pts")) },
		func() error { return unix.Mount("proc", proc, "proc", plain|unix.MS_NOEXEC, "") },
		// In a user namespace of its own, the command would have capabilities again.
		func() error { return os.WriteFile(proc+"/sys/user/max_user_namespaces", []byte("0"), 0) },
		// When memory runs out, the kernel ends the command before any program of the user's.
		func() error { return os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0) },
		func() error { return readOnly(proc) },
		func() error { return unix.Mount("devpts", dev+"/pts", "devpts", unix.MS_NOSUID, "ptmxmode=666") },
	)
	if err != nil {
		return fmt.Errorf("mounting a root: %w", err)
	}
	return nil
}

func inOrder(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) mount(m mount) error {
	switch m.Kind {
	case link:
		return b.at(filepath.Dir(m.Path), true, func(dir string) error { return os.Symlink(m.Text, dir+"/"+filepath.Base(m.Path)) })
	case folder:
		return b.at(m.Path, true, func(string) error { return nil })
	case blank:
		return b.at(m.Path, true, func(target string) error {
			return unix.Mount("tmpfs", target, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=755,size=16m")
		})
	case shownFile, kernelFolder:
		return b.bind(m.Path, m.Path, m.Kind == kernelFolder, true)
	case keptFolder:
		return b.bind(m.Upper, m.Path, true, false)
	case textFile:
		part := b.newPart()
		if err := os.WriteFile(part, []byte(m.Text), 0o600); err != nil {
			return err
		}
		return b.bind(part, m.Path, false, true)
	case standIn:
		return b.hide(m.Path)
	case publicFolder, shownFolder, overlay, emptyOverlay:
	}
	return b.overlay(m)
}

// overlay also serves for read-only folders: unlike a bind mount, it cuts off the sockets and pipes in them.
func (b *builder) overlay(m mount) error {
	// Landing tells a copied file from a new one by its time of access, so reading must not renew that.
	folders, flags := []string{m.Path, b.parts + "/empty"}, uintptr(unix.MS_RDONLY|unix.MS_NOATIME)
	options := "lowerdir=%s:%s"
	if m.Upper != "" {
		// Without volatile, unmounting would sync the whole disk.
		folders, flags, options = []string{m.Path, m.Upper, m.Work}, unix.MS_NOATIME, "lowerdir=%s,upperdir=%s,workdir=%s,volatile,index=off,xino=off"
	}
	if m.Kind == emptyOverlay {
		folders[0], flags = b.memory+"/empty", unix.MS_RELATIME
		if err := markUnlisted(m.Upper); err != nil {
			return err
		}
	}
	var names []any // by number, since a path may hold a comma or a colon
	for _, path := range folders {
		fd, err := openExactly(path)
		if err != nil {
			return err
		}
		defer unix.Close(fd)
		names = append(names, fdPath(fd))
	}
	return b.at(m.Path, true, func(target string) error {
		if m.Kind == publicFolder && os.Getuid() == 0 {
			// An overlay lets through only what its mounter may read: so root does not get /etc/shadow.
			if err := errors.Join(unix.Setgroups(nil), actAs(nobody, nobody)); err != nil {
				return err
			}
			defer actAs(0, os.Getgid()) //nolint:errcheck // the next mount would fail
		}
		return unix.Mount("overlay", target, "overlay", flags|unix.MS_NOSUID|unix.MS_NODEV, fmt.Sprintf(options, names...)+",userxattr")
	})
}

// mountHollow mounts the root. Its folders are made beforehand, so that their names count as not yet looked up.
func (b *builder) mountHollow(folders []string) error {
	m := mount{Kind: emptyOverlay, Path: "/", Upper: b.memory + "/root", Work: b.memory + "/work"}
	err := errors.Join(os.Mkdir(b.memory+"/empty", 0o755), os.Mkdir(m.Work, 0o700))
	for _, dir := range folders {
		err = errors.Join(err, os.Mkdir(m.Upper+dir, 0o755), markUnlisted(m.Upper+dir))
	}
	return errors.Join(err, b.overlay(m))
}

// markUnlisted gives a folder a time of access that listing it would change.
func markUnlisted(dir string) error {
	return unix.UtimesNano(dir, []unix.Timespec{{}, {Nsec: unix.UTIME_OMIT}})
}

// actAs changes whose files this thread may use.
func actAs(user, group int) error {
	_, _ = unix.Setfsgid(group), unix.Setfsuid(user) // they never report a failure
	nowUser, _ := unix.SetfsuidRetUid(-1)
	nowGroup, _ := unix.SetfsgidRetGid(-1)
	if nowUser != user || nowGroup != group {
		return fmt.Errorf("cannot act as user %d", user)
	}
	return nil
}

// hide puts a stand-in over path. A file's stand-in starts with an access time of zero, so a later one shows that it was read.
func (b *builder) hide(path string) error {
	info, err := os.Lstat(b.root + path)
	switch {
	case errors.Is(err, os.ErrNotExist) || errors.Is(err, os.ErrPermission) || errors.Is(err, unix.ENOTDIR):
		return nil
	case err != nil:
		return err
	case info.IsDir():
		return b.bind(b.parts+"/empty", path, true, true)
	}
	part := b.newPart()
	times := []unix.Timespec{{}, unix.NsecToTimespec(info.ModTime().UnixNano())}
	if err := errors.Join(os.WriteFile(part, []byte(standInText), 0o600), unix.UtimesNano(part, times)); err != nil {
		return err
	}
	return b.bind(part, path, false, false)
}

func (b *builder) newPart() string {
	b.count++
	return filepath.Join(b.parts, strconv.Itoa(b.count))
}

func (b *builder) bind(source, path string, isDir, locked bool) error {
	return b.at(path, isDir, func(target string) error {
		if err := unix.Mount(source, target, "", unix.MS_BIND, ""); err != nil || !locked {
			return err
		}
		return readOnly(b.root + path)
	})
}

func readOnly(mountPoint string) error {
	return unix.MountSetattr(unix.AT_FDCWD, mountPoint, 0, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY | unix.MOUNT_ATTR_NOSUID})
}

// at calls use with a name for path in the new root, which it makes if need be.
// It follows no link: an earlier command may have left one in a cache, and it would lead to the real files.
func (b *builder) at(path string, isDir bool, use func(target string) error) error {
	fd, err := openExactly(b.root + path)
	if errors.Is(err, unix.ENOENT) && path != "/" {
		err = b.at(filepath.Dir(path), true, func(dir string) error {
			if isDir {
				return unix.Mkdir(dir+"/"+filepath.Base(path), 0o755)
			}
			return unix.Mknod(dir+"/"+filepath.Base(path), unix.S_IFREG|0o600, 0)
		})
		if err == nil {
			fd, err = openExactly(b.root + path)
		}
	}
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	return use(fdPath(fd))
}

func openExactly(path string) (int, error) {
	return unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
}

func fdPath(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }

// leaveMachine takes the machine's files out of the namespace, and leaves only the parts, with the new root in them.
// Unmounting waits for every processor, which takes milliseconds on a busy machine, so it is done ahead of the command.
func (b *builder) leaveMachine() error {
	defer func() { b.parts, b.root = "/", "/root" }()
	return inOrder(
		func() error { return errors.Join(unix.Chdir(b.parts), os.Mkdir("proc", 0o755)) },
		func() error { // for fdPath
			return unix.Mount("proc", "proc", "proc", unix.MS_RDONLY|unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, "")
		},
		func() error { return unix.PivotRoot(".", ".") },
		func() error { return unix.Unmount(".", unix.MNT_DETACH) },
	)
}

// enter puts the new root over the parts, as switch_root does.
func (b *builder) enter() error {
	return inOrder(
		func() error { return unix.Chdir(b.root) },
		func() error { return unix.Mount(".", "/", "", unix.MS_MOVE, "") },
		func() error { return unix.Chroot(".") },
	)
}
