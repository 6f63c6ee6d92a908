package shell

import (
	"bytes"
	"cmp"
)

// A progress bar redraws its line with carriage returns, and would crowd all else out of what is kept. So the buffer,
// like a terminal, keeps only a line's last state: "10%\r20%\n" leaves "\r20%\n". But if a command ends
// without printing any newline, its lines end in carriage returns, and "one\rtwo\r" is kept whole.

func (b *buffer) add(data []byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for len(data) > 0 {
		if b.afterReturn && data[0] != '\r' && data[0] != '\n' && data[0] != 0 { // UTF-16 has a NUL within its CRLF
			b.redraw()
		}
		end := cmp.Or(bytes.IndexByte(data, '\r')+1, len(data))
		b.keep(data[:end])
		b.afterReturn, data = data[end-1] == '\r', data[end:]
	}
}

func (b *buffer) keep(data []byte) {
	b.last.add(data)
	b.line += int64(len(data))
	if bytes.IndexByte(data, '\n') >= 0 { // the search forwards is much the faster
		b.line, b.hasNewline = int64(len(data)-1-bytes.LastIndexByte(data, '\n')), true
	}
	if !b.hasNewline {
		b.all.add(data)
	}
}

// redraw leaves of the current line only a carriage return.
func (b *buffer) redraw() {
	b.overwritten += max(0, b.line-1)
	b.last.drop(b.line)
	b.last.add([]byte{'\r'})
	b.line = 1
}
