package llm

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
)

// maxEvent bounds one event of a stream, or a whole answer that was not streamed.
const maxEvent = 16 << 20

const byteOrderMark = "\uFEFF"

// eventReader splits what a server answers with a 200 into JSON objects. An answer that was not streamed is one event.
//
// The services' own libraries would not do: they take a web page or an answer that was not streamed for an empty
// stream, and lose a last line that has no line end.
type eventReader struct {
	source  *bufio.Reader
	line    []byte
	stray   []byte // lines that belong to no event
	started bool   // an event has been returned
	drained bool   // the source has no more lines
}

func newEventReader(body io.Reader) *eventReader { return &eventReader{source: bufio.NewReader(body)} }

// next returns an event, which is valid until the next call, or io.EOF after the last.
func (r *eventReader) next() ([]byte, error) {
	for !r.drained {
		line, err := r.readLine()
		if err != nil {
			return nil, err
		}
		field, value, _ := bytes.Cut(line, []byte(":"))
		switch string(field) {
		case "", "event", "id", "retry": // keep-alives, and names that the data repeats
		case "data":
			if event, err := r.data(bytes.TrimSpace(value)); event != nil || err != nil {
				return event, err
			}
		default:
			r.stray = append(append(r.stray, line...), ' ')
			if len(r.stray) > maxEvent {
				return nil, tooLarge("the server's answer", maxEvent)
			}
		}
	}
	return r.leftover()
}

// data returns the event in the value of a data line, or nil if there is none.
func (r *eventReader) data(value []byte) ([]byte, error) {
	switch {
	case string(value) == "[DONE]":
		return nil, io.EOF
	case r.drained && !json.Valid(value):
		return nil, io.ErrUnexpectedEOF
	case bytes.HasPrefix(value, []byte("{")):
		r.started = true
		return value, nil
	case bytes.HasPrefix(value, []byte("[")): // Gemini puts an error in a list
		return nil, &refusal{body: value}
	}
	return nil, nil
}

// leftover makes sense of the stray lines: they are an answer that was not streamed, or else an error or a web page.
func (r *eventReader) leftover() ([]byte, error) {
	stray := r.stray
	r.stray = nil
	switch {
	case len(stray) == 0:
		return nil, io.EOF
	case r.started || stray[0] != '{':
		return nil, &refusal{body: stray[:min(len(stray), maxErrorBody)]}
	}
	return stray, nil
}

// readLine returns a trimmed line. A bufio.Scanner would not say whether the last one was complete.
func (r *eventReader) readLine() ([]byte, error) {
	r.line = r.line[:0]
	for {
		part, err := r.source.ReadSlice('\n')
		r.line = append(r.line, part...)
		r.drained = errors.Is(err, io.EOF)
		switch {
		case len(r.line) > maxEvent:
			return nil, tooLarge("an event from the server", maxEvent)
		case err == nil || r.drained:
			return bytes.TrimSpace(bytes.TrimPrefix(r.line, []byte(byteOrderMark))), nil
		case !errors.Is(err, bufio.ErrBufferFull):
			return nil, err
		}
	}
}
