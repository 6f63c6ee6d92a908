package tools

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"rein/internal/secret"
	"rein/internal/textfile"
	"rein/internal/words"
)

// maxLineShown is how many bytes of a line are shown, unless it is asked for alone.
const maxLineShown = 2000

// lineWindow lists a range of a text's lines with their numbers.
type lineWindow struct {
	out          *listing
	secrets      *secret.Keeper // nil for text that is masked already
	first, limit int
	line         int // the number of the line that comes next
	rest         int // the first line that was left for another call, or 0
	cut          bool
}

func newLineWindow(out *listing, first, limit int) *lineWindow {
	if limit == 0 {
		limit = math.MaxInt
	}
	return &lineWindow{out: out, first: first, limit: limit, line: 1}
}

// feed takes the next block of the text, and reports whether more is wanted.
func (w *lineWindow) feed(block []byte, last bool) bool {
	if ends := bytes.Count(block, []byte{'\n'}); !last && w.line+ends < w.first {
		w.line += ends
		return true
	}
	at := 0
	for line := range bytes.Lines(block) {
		endless := !last && line[len(line)-1] != '\n' // it is longer than a block can be
		if w.line >= w.first && (w.line-w.first >= w.limit || !w.show(block, at, line, endless)) {
			w.rest = w.line
			return false
		}
		w.line, at = w.line+1, at+len(line)
		if endless { // finding its end could take many seconds
			w.rest = w.line
			return false
		}
	}
	return true
}

// show adds the line that starts at a place in block.
func (w *lineWindow) show(block []byte, at int, line []byte, endless bool) bool {
	line = textfile.WithoutEnding(line)
	room := maxLineShown
	if w.limit == 1 {
		room = listingRoom - 100
	}
	text := strconv.Itoa(w.line) + "\t" + w.secrets.MaskPart(block, at, at+min(len(line), room+utf8.UTFMax))
	text = strings.ToValidUTF8(text, "\uFFFD") // before the cut, because this can make it longer
	if len(text) > room || len(line) > room {
		size := fmt.Sprintf("%d bytes", len(line))
		if endless {
			size = fmt.Sprintf("over %d MB", textfile.MaxSize>>20)
		}
		text, w.cut = fmt.Sprintf("%s… [cut; the line has %s]", Clip(text, room), size), true
	}
	return w.out.add(text)
}

// stream reads a file that is too large to hold, only as far as the window reaches.
func (w *lineWindow) stream(ctx context.Context, codec textfile.Codec, file io.Reader) (Result, error) {
	scanner := textfile.Scanner{Codec: codec}
	err := scanner.Scan(file, func(block []byte, last bool) bool { return ctx.Err() == nil && w.feed(block, last) })
	if err = errors.Join(err, ctx.Err()); err != nil {
		return Result{}, err
	}
	return w.finish("")
}

// finish says what was left out, and how to get it.
func (w *lineWindow) finish(ofTotal string) (Result, error) {
	switch {
	case w.out.lines == 0 && w.first > 1:
		return Result{}, fmt.Errorf("offset %d is past its end; it has %s", w.first, words.Count(w.line-1, "line"))
	case w.out.lines == 0:
		w.out.note("The file is empty.")
	case w.cut && w.limit == 1:
		w.out.note("grep shows any part of a long line.")
	case w.cut:
		w.out.note("To see more of a cut line, read it alone with limit 1, or grep it.")
	}
	if w.rest > 0 {
		w.out.note("Lines %d-%d%s. Continue with offset %d.", w.first, w.rest-1, ofTotal, w.rest)
	}
	return w.out.result(words.Count(w.out.lines, "line")), nil
}
