package shell

import (
	"sync"
	"unicode/utf8"
)

// How much of a command's output is kept.
const (
	headSize = 8 << 10
	tailSize = 20 << 10
)

// Output is raw bytes that a command printed. Tail follows Head, after Omitted bytes that were dropped.
type Output struct {
	Head, Tail string
	Omitted    int64
}

// buffer keeps the head and the tail of what is written to it.
type buffer struct {
	mu         sync.Mutex
	head, tail []byte
	total      int64
}

func (b *buffer) add(data []byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.total += int64(len(data))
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
	for i := len(out.Tail) - 1; more && i >= max(0, len(out.Tail)-utf8.UTFMax); i-- {
		if !utf8.FullRuneInString(out.Tail[i:]) {
			out.Tail, rest = out.Tail[:i], out.Tail[i:]
			break
		}
	}
	b.head, b.tail, b.total = append(b.head[:0], rest...), b.tail[:0], int64(len(rest))
	return out
}
