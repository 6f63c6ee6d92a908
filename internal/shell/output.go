package shell

import (
	"slices"
	"sync"

	"rein/internal/secret"
	"rein/internal/textfile"
)

// How much of a command's output is kept.
const (
	headSize = 8 << 10
	tailSize = 20 << 10
	// More is held than is given out, so that a secret across a cut can be masked.
	headHeld, tailHeld = headSize + secret.Margin, tailSize + secret.Margin
)

// Output is what a command printed, control codes and all, with its secrets masked.
// Tail follows Head, after Omitted bytes that were dropped.
type Output struct {
	Head, Tail string
	Omitted    int64
	// Overwritten counts the further bytes that were dropped because a carriage return began their line anew.
	Overwritten int64
}

// buffer collects output. returns.go says what it keeps of lines with carriage returns.
type buffer struct {
	codec   textfile.Codec
	secrets *secret.Keeper

	mu          sync.Mutex
	last        ends // the last state of each line, after a carriage return if it was redrawn
	all         ends // every byte, until there is a newline
	hasNewline  bool
	overwritten int64
	line        int64  // bytes in last since its last newline
	afterReturn bool   // the last of them is a carriage return
	taken       []byte // the end of what was taken last, where a secret may have begun
}

func (b *buffer) size() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.last.total
}

// peek returns what is kept, unmasked, and leaves it there.
func (b *buffer) peek() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return string(b.last.head) + string(b.last.tail)
}

// take empties the buffer, once [Job.learn] has run. While more may come, half a character or the start of a secret stays behind for the next time.
func (b *buffer) take(more bool) (out Output) {
	b.mu.Lock()
	defer b.mu.Unlock()
	kept := &b.all
	if b.hasNewline || more {
		kept, out.Overwritten = &b.last, b.overwritten
	}
	text := slices.Concat(b.taken, kept.head, kept.tail)
	start, end := len(b.taken), len(text)
	if headEnd, tailStart, omitted := kept.cut(); omitted > 0 {
		out.Head, out.Omitted = b.secrets.MaskPart(text, start, start+headEnd), omitted
		start += tailStart
	}
	if more {
		whole := b.codec.WholeCharacters(string(text[start:]))
		end = max(start, min(start+len(whole), end-b.secrets.Unfinished(text)))
	}
	out.Head, out.Tail = b.codec.Mixed(out.Head), b.codec.Mixed(b.secrets.MaskPart(text, start, end))

	b.last.drop(b.last.total)
	b.all.drop(b.all.total)
	b.overwritten, b.line, b.taken = 0, 0, text[max(0, end-secret.Margin):end]
	b.keep(text[end:])
	return out
}

// ends keeps the head and the tail of what is added to it.
type ends struct {
	head, tail []byte
	total      int64
}

func (e *ends) add(data []byte) {
	e.total += int64(len(data))
	n := min(len(data), headHeld-len(e.head))
	e.head = append(e.head, data[:n]...)
	data = data[max(n, len(data)-tailHeld):]
	if len(e.tail)+len(data) > 2*tailHeld { // twice the size, so that a byte is moved at most once
		e.tail = append(e.tail[:0], e.tail[len(e.tail)+len(data)-tailHeld:]...)
	}
	e.tail = append(e.tail, data...)
}

// drop takes back the last n bytes.
func (e *ends) drop(n int64) {
	e.total -= n
	e.head = e.head[:min(int64(len(e.head)), e.total)]
	e.tail = e.tail[:max(0, int64(len(e.tail))-n)]
}

// cut returns where, in head and tail put together, the head that is given out ends and the tail starts,
// and how many bytes that leaves out.
func (e *ends) cut() (headEnd, tailStart int, omitted int64) {
	held := len(e.head) + len(e.tail)
	headEnd = min(len(e.head), headSize)
	tailStart = max(headEnd, held-tailSize)
	if int64(held) < e.total { // there is a gap between them
		tailStart = max(tailStart, len(e.head))
	}
	return headEnd, tailStart, e.total - int64(headEnd+held-tailStart)
}
