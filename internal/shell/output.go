package shell

import (
	"bytes"
	"cmp"
	"sync"

	"rein/internal/textfile"
)

// How much of a command's output is kept.
const (
	headSize = 8 << 10
	tailSize = 20 << 10
)

// Output is what a command printed, control codes and all. Tail follows Head, after Omitted bytes that were dropped.
type Output struct {
	Head, Tail string
	Omitted    int64
}

// buffer keeps the head and the tail of what is written to it. Of a line that is redrawn, as
// a progress bar is, it keeps the last state, after a carriage return.
type buffer struct {
	codec textfile.Codec

	mu         sync.Mutex
	head, tail []byte
	total      int64
	line       int64 // bytes since the last newline
	returned   bool  // the last of them is a carriage return
}

func (b *buffer) add(data []byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for len(data) > 0 {
		if b.returned && data[0] != '\r' && data[0] != '\n' && data[0] != 0 { // UTF-16 has a NUL within its CRLF
			b.total -= b.line
			b.head, b.tail, b.line = b.head[:min(int64(len(b.head)), b.total)], b.tail[:max(0, int64(len(b.tail))-b.line)], 0
			b.keep([]byte{'\r'})
		}
		end := cmp.Or(bytes.IndexByte(data, '\r')+1, len(data))
		b.keep(data[:end])
		b.returned, data = data[end-1] == '\r', data[end:]
	}
}

func (b *buffer) keep(data []byte) {
	b.total += int64(len(data))
	if b.line += int64(len(data)); bytes.IndexByte(data, '\n') >= 0 { // the search forwards is much the faster
		b.line = int64(len(data) - 1 - bytes.LastIndexByte(data, '\n'))
	}
	n := min(len(data), headSize-len(b.head))
	b.head, data = append(b.head, data[:n]...), data[max(n, len(data)-tailSize):]
	if len(b.tail)+len(data) > 2*tailSize { // twice the size, so that a byte is moved at most once
		b.tail = append(b.tail[:0], b.tail[len(b.tail)+len(data)-tailSize:]...)
	}
	b.tail = append(b.tail, data...)
}

func (b *buffer) size() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.total
}

// take empties the buffer. While more may come, half a character stays behind for the next time.
func (b *buffer) take(more bool) Output {
	b.mu.Lock()
	defer b.mu.Unlock()
	tail := b.tail[max(0, len(b.tail)-tailSize):]
	out := Output{Head: string(b.head), Tail: string(tail), Omitted: b.total - int64(len(b.head)+len(tail))}
	if out.Omitted == 0 {
		out.Head, out.Tail = "", out.Head+out.Tail
	}
	rest := ""
	if more {
		out.Tail, rest = b.codec.CutHalfCharacter(out.Tail)
	}
	b.head, b.tail, b.total, b.line = append(b.head[:0], rest...), b.tail[:0], int64(len(rest)), int64(len(rest))
	out.Head, out.Tail = b.codec.Mixed(out.Head), b.codec.Mixed(out.Tail)
	return out
}
