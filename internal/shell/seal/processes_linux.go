package seal

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// listers report on the machine's processes and ports. In the seal they find none, and say so as if it were true.
const listers = "ps pgrep pkill pidof killall pstree top lsof fuser ss netstat"

// seeLister judges a program that is about to run. Test runners list their own children, which they do see.
func (o *observer) seeLister(n *notice, program string) {
	name := filepath.Base(program)
	if !slices.Contains(strings.Fields(listers), name) || withinAny(o.Layers, program) || !exists(program) {
		return
	}
	o.ranLister = true
	arguments := o.arguments(n)
	if !slices.Contains(arguments, "--ppid") && (name != "pgrep" && name != "pkill" || !slices.Contains(arguments, "-P")) {
		o.add(Unsupported, "see other programs with "+name)
	}
}

// seeProcessList notices a program that has listed /proc by itself: that looks up process 1, which is the helper.
func (o *observer) seeProcessList(root int) {
	if fd, err := openIfAsked(root, "proc/1"); err == nil {
		unix.Close(fd)
		if !o.ranLister {
			o.add(Unsupported, "see other programs in /proc")
		}
	}
}

// processes returns the folders of the command's processes in the seal's /proc, without looking up process 1.
func processes(proc string) (dirs []string) {
	const secondProcess = 260 // where it is in the listing: after 256 places for other files, self and thread-self
	fd, err := unix.Open(proc, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	_, _ = unix.Seek(fd, secondProcess, io.SeekStart)
	for _, pid := range namesFrom(fd) {
		dirs = append(dirs, proc+"/"+pid)
	}
	return dirs
}
