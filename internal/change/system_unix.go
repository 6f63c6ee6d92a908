//go:build linux || darwin

package change

import (
	"io/fs"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// canReplace says that a new file can take an old one's place and lose nothing.
const canReplace = true

func hasOtherNames(info fs.FileInfo) bool { return info.Sys().(*syscall.Stat_t).Nlink > 1 }

func ownerOf(info fs.FileInfo) (user, group int) {
	stat := info.Sys().(*syscall.Stat_t)
	return int(stat.Uid), int(stat.Gid)
}

func makeFIFO(name string) error { return unix.Mkfifo(name, 0o600) }

// isOwn reports whether the user may change a file's mode.
func isOwn(info fs.FileInfo) bool {
	return os.Geteuid() == 0 || int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid()
}

// checkWritable asks the system, which also knows of ACLs, immutable files and read-only disks.
func checkWritable(name string) error { return unix.Access(name, unix.W_OK) }

func attributesOfPath(name string, info fs.FileInfo) *attributes {
	list := func(buffer []byte) (int, error) { return unix.Llistxattr(name, buffer) }
	get := func(key string, buffer []byte) (int, error) { return unix.Lgetxattr(name, key, buffer) }
	return readAttributes(info, list, get)
}

func attributesOfFile(file *os.File) *attributes {
	info, err := file.Stat()
	if err != nil {
		return nil
	}
	list := func(buffer []byte) (int, error) { return unix.Flistxattr(int(file.Fd()), buffer) }
	get := func(key string, buffer []byte) (int, error) { return unix.Fgetxattr(int(file.Fd()), key, buffer) }
	return readAttributes(info, list, get)
}

func readAttributes(info fs.FileInfo, list func([]byte) (int, error), get func(string, []byte) (int, error)) *attributes {
	a := &attributes{}
	a.User, a.Group = ownerOf(info)
	keys, _ := readSized(list)
	for key := range strings.FieldsFuncSeq(string(keys), func(r rune) bool { return r == 0 }) {
		if value, err := readSized(func(buffer []byte) (int, error) { return get(key, buffer) }); err == nil {
			if a.Extended == nil {
				a.Extended = map[string][]byte{}
			}
			a.Extended[key] = value
		}
	}
	return a
}

// readSized uses a system call that, given no buffer, says how large one must be.
func readSized(read func([]byte) (int, error)) ([]byte, error) {
	size, err := read(nil)
	if err != nil || size == 0 {
		return nil, err
	}
	buffer := make([]byte, size)
	if size, err = read(buffer); err != nil {
		return nil, err
	}
	return buffer[:size], nil
}

// giveTo sets all that the user may, and fails if that does not include the owner.
func (a *attributes) giveTo(file *os.File) (err error) {
	if a == nil {
		return nil
	}
	if file.Chown(a.User, a.Group) != nil {
		err = fs.ErrPermission
		_ = file.Chown(-1, a.Group)
	}
	for key, value := range a.Extended {
		_ = unix.Fsetxattr(int(file.Fd()), key, value, 0)
	}
	return err
}
