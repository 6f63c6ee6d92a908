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

	"rein/internal/llm"
	"rein/internal/textfile"
	"rein/internal/words"
)

const (
	maxLineShown = 2000 // bytes of a line, unless it is asked for alone
)

type readFileArgs struct {
	Path   string `json:"path"`
	Offset int    `json:"offset,omitempty" jsonschema:"first line, from 1"`
	Limit  int    `json:"limit,omitempty" jsonschema:"lines"`
}

func (f fileTools) readFile() Tool {
	return Define("read_file", "Read a text file as numbered lines, or view an image.", func(args readFileArgs) (*Action, error) {
		if args.Offset < 0 || args.Limit < 0 {
			return nil, errors.New("offset and limit cannot be negative; lines count from 1")
		}
		action, target, err := f.action(Read, args.Path)
		if err != nil {
			return nil, err
		}
		action.Run = func(ctx context.Context, _ Grant) (Result, error) {
			result, err := f.read(ctx, target, args)
			if errors.Is(err, textfile.ErrFolder) {
				err = fmt.Errorf("%w; use list_dir", err)
			}
			if err != nil {
				return Result{}, target.failure("read", err)
			}
			return result, nil
		}
		return action, nil
	}).SideBySide()
}

func (f fileTools) read(ctx context.Context, target fileTarget, args readFileArgs) (Result, error) {
	if err := f.unmoved(target); err != nil {
		return Result{}, err
	}
	file, info, err := textfile.Open(target.Real)
	if err != nil {
		return Result{}, err
	}
	defer file.Close()
	var out listing
	window := newLineWindow(&out, max(1, args.Offset), args.Limit)
	if info.Size() > textfile.MaxSize {
		return window.stream(ctx, f.Codec, file)
	}
	data, err := textfile.ReadAll(file, info.Size())
	if err != nil {
		return Result{}, err
	}
	doc, err := f.Codec.Decode(data)
	if err != nil {
		return readImage(data)
	}
	window.feed([]byte(doc.Text), true)
	out.noteForeign(doc)
	total := strings.Count(doc.Text, "\n")
	if doc.Text != "" && !strings.HasSuffix(doc.Text, "\n") {
		total++
	}
	result, err := window.finish(fmt.Sprintf(" of %d", total))
	if err == nil {
		f.seen.read(target.Real, data, window.first, window.rest)
	}
	return result, err
}

// readImage returns a binary file as an image, if it is one that models take.
func readImage(data []byte) (Result, error) {
	image, err := llm.NewImage(data)
	if errors.Is(err, llm.ErrNoImage) {
		return Result{}, textfile.ErrBinary
	} else if err != nil {
		return Result{}, err
	}
	summary := fmt.Sprintf("%s, %d KB", image.MediaType, (len(data)+999)/1000)
	return Result{Text: "[" + summary + "]", Summary: summary, Images: []llm.Image{image}}, nil
}

// lineWindow lists a range of a text's lines with their numbers.
type lineWindow struct {
	out          *listing
	first, limit int
	line         int  // the number of the line that comes next
	inLine       bool // the last block ended within a line
	rest         int  // the first line that was left for another call, or 0
	cut          bool
	scratch      []byte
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
	for line := range bytes.Lines(block) {
		if w.line >= w.first && !w.inLine && (w.line-w.first >= w.limit || !w.show(line)) {
			w.rest = w.line
			return false
		}
		if w.inLine = !last && line[len(line)-1] != '\n'; !w.inLine {
			w.line++
		}
	}
	return true
}

func (w *lineWindow) show(line []byte) bool {
	line = bytes.TrimSuffix(bytes.TrimSuffix(line, []byte{'\n'}), []byte{'\r'})
	room := maxLineShown
	if w.limit == 1 {
		room = listingRoom - 100
	}
	w.scratch = append(strconv.AppendInt(w.scratch[:0], int64(w.line), 10), '\t')
	w.scratch = append(w.scratch, line[:min(len(line), room+utf8.UTFMax)]...)
	text := string(w.scratch)
	if !utf8.ValidString(text) { // mended here, because that can make it longer
		text = strings.ToValidUTF8(text, "\uFFFD")
	}
	if len(text) > room || len(line) > room {
		text, w.cut = fmt.Sprintf("%s… [cut; the line has %d bytes]", Clip(text, room), len(line)), true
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
