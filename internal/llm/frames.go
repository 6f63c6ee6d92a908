package llm

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// maxEvent bounds one event of a stream, or a whole answer that was not streamed.
const maxEvent = 16 << 20

func tooLarge(what string, limit int) *Error {
	return &Error{Cause: fmt.Sprintf("%s is larger than rein's limit of %d MiB", what, limit>>20), Fix: "ask for less at a time, or set max_tokens"}
}

// frames rewrites whatever a server answers with a 200 as a clean event stream: one JSON object an event,
// no keep-alives, nothing lost at the end. An answer that was not streamed becomes a single event.
// The libraries would take a web page, a bare error or a broken stream for a normal end.
type frames struct {
	source  *bufio.Reader
	line    []byte
	stray   []byte // lines that belong to no event
	ready   bytes.Buffer
	started bool
	err     error
}

func newFrames(body io.Reader) *frames { return &frames{source: bufio.NewReader(body)} }

func (f *frames) Read(p []byte) (int, error) {
	for f.ready.Len() == 0 {
		if f.err != nil {
			return 0, f.err
		}
		f.err = f.advance()
	}
	return f.ready.Read(p)
}

func (f *frames) advance() error {
	err := f.readLine()
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	line := bytes.TrimSpace(bytes.TrimPrefix(f.line, []byte("\uFEFF")))
	field, value, _ := bytes.Cut(line, []byte(":"))
	switch string(field) {
	case "", "event", "id", "retry":
	case "data":
		switch value = bytes.TrimSpace(value); {
		case string(value) == "[DONE]":
			return io.EOF
		case err != nil && !json.Valid(value):
			return io.ErrUnexpectedEOF
		case len(value) > 0 && value[0] == '{':
			f.emit(value)
		case len(value) > 0 && value[0] == '[':
			return &refusal{body: value}
		}
	default:
		if f.stray = append(append(f.stray, line...), ' '); len(f.stray) > maxEvent {
			return tooLarge("the server's answer", maxEvent)
		}
	}
	if err == nil || len(f.stray) == 0 {
		return err
	}
	if f.started || f.stray[0] != '{' {
		return &refusal{body: f.stray[:min(len(f.stray), maxErrorBody)]}
	}
	f.emit(f.stray)
	return io.EOF
}

func (f *frames) emit(object []byte) {
	f.started = true
	// The space after the brace hides error events from go-openai, which would drop their details.
	f.ready.WriteString("data: { ")
	f.ready.Write(object[1:])
	f.ready.WriteString("\n\n")
}

func (f *frames) readLine() error {
	for f.line = f.line[:0]; ; {
		part, err := f.source.ReadSlice('\n')
		if f.line = append(f.line, part...); len(f.line) > maxEvent {
			return tooLarge("an event from the server", maxEvent)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}
