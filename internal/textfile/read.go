package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"syscall"
)

const (
	// MaxSize is the size of the largest file that is held in memory, and so can be changed.
	MaxSize   = 32 << 20
	blockSize = 256 << 10
)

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
	case info.Mode()&^fs.ModeIrregular&fs.ModeType != 0: // Windows calls files in cloud folders irregular
		return nil, nil, ErrSpecial
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	return file, info, err
}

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

// Scanner reads files of any size in flat memory, one after the other.
type Scanner struct {
	Codec  Codec
	buffer []byte
}

// Scan gives visit the text in blocks of whole lines, until it returns false. Only a line longer than
// [MaxSize] is split. A block is valid during the call, and last says that no more follow.
func (s *Scanner) Scan(file io.Reader, visit func(block []byte, last bool) bool) error {
	if s.buffer == nil {
		s.buffer = make([]byte, blockSize)
	}
	// A short first read spares most of a binary file.
	filled, err := io.ReadFull(file, s.buffer[:blockSize/4])
	mark, set, binary := sniff(s.buffer[:filled])
	if binary != nil {
		return binary
	}
	if set.Encoding != nil {
		head := bytes.NewReader(slices.Clone(s.buffer[len(mark):filled]))
		file, filled, err = set.NewDecoder().Reader(io.MultiReader(head, file)), 0, nil
	} else if mark != nil {
		filled = copy(s.buffer, s.buffer[len(mark):filled])
	}
	var legacy charset
	for {
		if err == nil {
			var n int
			n, err = io.ReadFull(file, s.buffer[filled:min(filled+blockSize, len(s.buffer))])
			filled += n
		}
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			return err
		}
		last, end := err != nil, filled
		if !last {
			fresh := max(0, filled-blockSize-blockSize/4) // earlier bytes hold no line end
			if i := bytes.LastIndexByte(s.buffer[fresh:filled], '\n'); i >= 0 {
				end = fresh + i + 1
			} else if filled < MaxSize {
				if filled == len(s.buffer) {
					s.buffer = append(s.buffer, make([]byte, filled)...)
				}
				continue
			}
		}
		if mark == nil && s.Codec.legacy.Encoding != nil && !isUTF8(s.buffer[:end]) {
			legacy = s.Codec.legacy
		}
		block, failure := legacy.decode(s.buffer[:end])
		if failure != nil || !visit(block, last) || last {
			return failure
		}
		filled = copy(s.buffer, s.buffer[end:filled])
	}
}

// SameFile reports whether two paths lead to one existing file or folder.
func SameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
