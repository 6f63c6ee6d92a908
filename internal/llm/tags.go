package llm

import (
	"fmt"
	"slices"
	"strings"
)

// maxStarts bounds the places in one reply that are tried as the start of its calls.
const maxStarts = 100

// tagReader finds the calls that a model with native tool calling wrote as text. Qwen and Hermes models always
// write them so, and a server with no parser for their tags passes them on as the answer.
//
// Only calls that end the reply count, so the text is held back from the first tag until the reply is complete.
type tagReader struct {
	draft   *draft
	request Request

	position position
	partial  string          // what may be the start of a tag
	held     strings.Builder // all from the first tag on
	starts   []callStart
	name     string // of the first call, to show while it arrives
}

// callStart is a place in the held text where a call may start.
type callStart struct {
	at         int
	inSentence bool
}

func (r *tagReader) write(piece string) {
	text := r.partial + piece
	r.partial = ""
	for text != "" {
		if opens, maybe := opensCall(text); (opens || maybe) && len(r.starts) < maxStarts && !r.position.quoted() {
			if !opens {
				r.partial = text
				return
			}
			r.starts = append(r.starts, callStart{at: r.held.Len(), inSentence: r.position.inSentence()})
		}
		end := len(text)
		if next := strings.IndexByte(text[1:], '<'); next >= 0 {
			end = 1 + next
		}
		r.take(text[:end])
		text = text[end:]
	}
}

func (r *tagReader) take(text string) {
	r.position.advance(text)
	if len(r.starts) == 0 {
		r.draft.showText(text)
		return
	}
	before := r.held.Len()
	r.held.WriteString(text)
	if before < maxHead {
		r.name = writtenName(r.held.String())
	}
	if r.offers(r.name) {
		r.draft.emit(Delta{Kind: CallDelta, Text: r.name, Size: r.held.Len()})
	}
}

// finish turns the calls that end the reply into calls of the draft, and shows all else as text.
func (r *tagReader) finish() {
	held := r.held.String() + r.partial
	if len(r.draft.calls) > 0 { // the server has read the calls, so this is none
		r.draft.showText(held)
		return
	}
	read, missed := 0, ""
	for _, start := range r.starts {
		if start.at < read {
			continue
		}
		calls, rest := cutWrittenCalls(held[start.at:], r.request.Tools)
		read = len(held) - len(rest)
		offered := slices.IndexFunc(calls, func(call writtenCall) bool { return r.offers(call.name) })
		// After words, a call to a tool that does not exist is an example. Alone, it is a mistake to tell the model of.
		meant := offered >= 0 || len(calls) > 0 && start.at == 0 && isBlank(r.draft.text.String())
		last := isBlank(rest) || strings.HasPrefix(rest, responseTag) // a result that the model made up is dropped
		if meant && last && !start.inSentence && !slices.ContainsFunc(calls, r.isCopied) {
			r.draft.showText(held[:start.at])
			for _, call := range calls {
				r.open(call)
			}
			return
		}
		if offered >= 0 {
			missed = calls[offered].name
		}
	}
	r.draft.showText(held)
	if missed != "" {
		r.draft.emit(Delta{Kind: NoticeDelta, Text: fmt.Sprintf(missedNotice, missed)})
	}
}

const missedNotice = "The answer holds a call to %s as text. rein took it for a quotation, so it did not run. " +
	"If the model meant it, turn on the server's tool call parser or use --tool-calls text."

func (r *tagReader) open(written writtenCall) {
	call := r.draft.openCall("", written.name)
	call.args.WriteString(written.args)
	call.fault = written.fault
}

func (r *tagReader) offers(name string) bool {
	return slices.ContainsFunc(r.request.Tools, func(tool Tool) bool { return tool.Name == name })
}

// isCopied reports whether the model has read the call in a file, a page or the user's words. It compares
// line by line, since read_file numbers the lines.
func (r *tagReader) isCopied(call writtenCall) bool {
	return slices.ContainsFunc(r.request.Messages, func(m Message) bool {
		if m.Role == Assistant {
			return false
		}
		rest, found := m.Text, false
		for line := range strings.Lines(call.source) {
			if _, rest, found = strings.Cut(rest, strings.TrimSpace(line)); !found {
				break
			}
		}
		return found
	})
}
