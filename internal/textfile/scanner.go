package textfile

import (
	"bytes"
	"errors"
	"io"
	"slices"
)

const (
	blockSize = 256 << 10
	headSize  = blockSize / 4 // a short first read spares most of a binary file
)

// Scanner reads files of any size in flat memory, one after the other.
type Scanner struct {
	Codec Codec

	file    io.Reader
	pending []byte // read, but not yet visited; its memory is reused
	ended   bool
}

// Scan gives visit the text in blocks of whole lines, until it returns false. Only a line longer than
// [MaxSize] is split. A block is valid during the call, and last says that no more follow.
func (s *Scanner) Scan(file io.Reader, visit func(block []byte, last bool) bool) error {
	marked, err := s.start(file)
	if err != nil {
		return err
	}
	var encoding charset
	for {
		end, err := s.readLines()
		if err != nil {
			return err
		}
		// The file counts as legacy from its first block that is not UTF-8.
		if !marked && s.Codec.legacy.Encoding != nil && !isUTF8(s.pending[:end]) {
			encoding = s.Codec.legacy
		}
		block, err := encoding.decode(s.pending[:end])
		if err != nil || !visit(block, s.ended) || s.ended {
			return err
		}
		s.drop(end)
	}
}

// start reads the head of a file, and reports whether it has a byte order mark. If so, what follows is read as UTF-8.
func (s *Scanner) start(file io.Reader) (marked bool, err error) {
	s.file, s.pending, s.ended = file, s.pending[:0], false
	if err := s.read(headSize); err != nil {
		return false, err
	}
	mark, named, err := sniff(s.pending)
	s.drop(len(mark))
	if named.Encoding != nil {
		s.file = named.NewDecoder().Reader(io.MultiReader(bytes.NewReader(slices.Clone(s.pending)), file))
		s.pending, s.ended = s.pending[:0], false
	}
	return mark != nil, err
}

// readLines reads on to a line's end, the file's end or [MaxSize], and returns how much of what is pending makes a block.
func (s *Scanner) readLines() (end int, err error) {
	for searched := 0; !s.ended && len(s.pending) < MaxSize; searched = len(s.pending) {
		// Read only what fills the block. To read a whole block after the leftover bytes was measured to be half as fast.
		if err := s.read(blockSize - len(s.pending)%blockSize); err != nil {
			return 0, err
		}
		// IndexByte is many times faster than LastIndexByte at finding nothing, as it does within a long line.
		if fresh := s.pending[searched:]; !s.ended && bytes.IndexByte(fresh, '\n') >= 0 {
			return searched + bytes.LastIndexByte(fresh, '\n') + 1, nil
		}
	}
	return len(s.pending), nil
}

// read adds count bytes to what is pending, or fewer at the file's end.
func (s *Scanner) read(count int) error {
	have := len(s.pending)
	if cap(s.pending) < have+count {
		// Large strides leave little garbage on the way to MaxSize.
		s.pending = append(make([]byte, 0, min(4*have+count, MaxSize)), s.pending...)
	}
	n, err := io.ReadFull(s.file, s.pending[have:have+count])
	s.pending = s.pending[:have+n]
	if s.ended = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF); s.ended {
		return nil
	}
	return err
}

func (s *Scanner) drop(count int) {
	if count > 0 {
		s.pending = append(s.pending[:0], s.pending[count:]...)
	}
}
