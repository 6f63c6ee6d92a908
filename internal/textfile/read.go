package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
)

// MaxSize is the size of the largest file that is held in memory, and so can be changed.
const MaxSize = 32 << 20

// Why a path cannot be read as a file.
var (
	ErrFolder   = errors.New("it is a folder")
	ErrSpecial  = errors.New("it is a device, pipe or socket, not a regular file")
	ErrTooLarge = fmt.Errorf("%w, the limit for changing a file", SizeError(MaxSize))
)

// SizeError says that a file has more bytes than this limit.
type SizeError int64

func (limit SizeError) Error() string {
	if limit%(1<<20) == 0 {
		return fmt.Sprintf("it is larger than %d MB", limit>>20)
	}
	return fmt.Sprintf("it is larger than %d bytes", int64(limit))
}

// Open opens a regular file for reading. Anything else is refused unopened, because opening it could block or act.
func Open(path string) (*os.File, fs.FileInfo, error) {
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return nil, nil, err
	case info.IsDir():
		return nil, nil, ErrFolder
	case !isRegular(info):
		return nil, nil, ErrSpecial
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	return file, info, err
}

// isRegular allows for Windows, which calls files in cloud folders irregular.
func isRegular(info fs.FileInfo) bool { return (info.Mode() &^ fs.ModeIrregular).IsRegular() }

// ReadFile returns the content of a regular file of at most limit bytes. It fails as [Open] does, or with a [SizeError].
// A link counts as special, so a caller that accepts one resolves it first.
func ReadFile(path string, limit int64) ([]byte, error) {
	file, info, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readUpTo(file, info.Size(), limit, SizeError(limit))
}

// ReadAll reads a file that is expected to hold size bytes, and fails with [ErrTooLarge] past [MaxSize].
func ReadAll(file io.Reader, size int64) ([]byte, error) {
	return readUpTo(file, size, MaxSize, ErrTooLarge)
}

func readUpTo(file io.Reader, size, limit int64, tooLarge error) ([]byte, error) {
	if size > limit {
		return nil, tooLarge
	}
	buffer := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	n, err := buffer.ReadFrom(io.LimitReader(file, limit+1))
	if n > limit {
		return nil, tooLarge
	}
	return buffer.Bytes(), err
}

// SameFile reports whether two paths lead to one existing file or folder.
func SameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
