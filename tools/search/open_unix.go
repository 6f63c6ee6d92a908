//go:build unix

package search

import (
	"io"
	"syscall"
)

// descriptor is a file without the upkeep of an os.File, which adds a sixth to the CPU time of a search.
type descriptor int

// openListed opens what a walk saw as a regular file. If that has changed since, it neither follows a link nor waits.
func openListed(path string) (io.ReadCloser, error) {
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	return descriptor(fd), err
}

func (d descriptor) Read(buffer []byte) (int, error) {
	n, err := syscall.Read(int(d), buffer)
	if n == 0 && err == nil {
		err = io.EOF
	}
	return max(n, 0), err
}

func (d descriptor) Close() error { return syscall.Close(int(d)) }
