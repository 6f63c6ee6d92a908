// Package markdown draws an answer in the terminal while it arrives. Blocks are recognised line by line, so
// nothing finished is read twice; goldmark parses the text inside them.
package markdown

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"rein/ui/theme"
)

// longestPiece bounds the text that is read again while it is unfinished. A longer line goes in parts.
const longestPiece = 4096

// Doc is a Markdown text that grows. How it is drawn does not depend on the pieces in which it came.
type Doc struct {
	theme   *theme.Theme
	unread  []byte
	ended   bool
	scanner scanner
	page    page
	drawn   []string // the last result of Lines; nil once it is stale
}

// New returns an empty Doc.
func New(th *theme.Theme) *Doc { return &Doc{theme: th, scanner: scanner{theme: th}} }

// Append adds text. It only stores it; Lines does the work.
func (d *Doc) Append(text string) {
	d.unread, d.ended, d.drawn = append(d.unread, text...), false, nil
}

// End says that the text is complete. Until then a marker in the last line, such as an open **, is taken
// to be half-arrived and is not shown.
func (d *Doc) End() {
	if !d.ended {
		d.ended, d.drawn = true, nil
	}
}

// Lines draws the text in lines of at most width cells. The slice belongs to the Doc: it must not be changed,
// and holds only until the next call.
func (d *Doc) Lines(width int) []string {
	width = max(width, 1)
	if width != d.page.width {
		d.page = page{theme: d.theme, width: width}
	} else if d.drawn != nil {
		return d.drawn
	}
	d.unread = d.scanner.read(d.unread)
	if t := d.scanner.table; t != nil {
		defer func(wanted []int) { t.wanted = wanted }(t.wanted) // the unfinished row may yet turn out otherwise
	}
	unfinished := d.scanner.preview(d.unread, d.ended)
	d.page.extend(d.scanner.blocks)
	d.drawn = d.page.preview(unfinished)
	return d.drawn
}

// CodeBlocks returns the code in each code block of text, without the last line break.
func CodeBlocks(text string) (code []string) {
	s := scanner{theme: new(theme.Theme), sourceOnly: true}
	rest := s.read([]byte(text))
	var blocks [][]string
	for _, b := range slices.Concat(s.blocks, s.preview(rest, true)) {
		switch last := len(blocks) - 1; {
		case b.kind != codeLine:
		case b.joins:
			blocks[last] = append(blocks[last], b.text)
		case b.index == 0:
			blocks = append(blocks, []string{b.text})
		default:
			blocks[last] = append(blocks[last], "\n", b.text)
		}
	}
	for _, parts := range blocks {
		code = append(code, strings.Join(parts, ""))
	}
	return code
}

// nextPiece measures the line that opens text, or the first part of a long one. It is 0 if more must come.
func nextPiece(text []byte) int {
	if end := bytes.IndexByte(text[:min(len(text), longestPiece)], '\n'); end >= 0 {
		return end + 1
	}
	if len(text) <= longestPiece {
		return 0
	}
	// The end of a sentence is least likely to lie inside a pair of markers.
	const half = longestPiece / 2
	for _, stop := range []string{". ", "。", " "} {
		if at := bytes.LastIndex(text[half:longestPiece], []byte(stop)); at >= 0 {
			return half + at + len(strings.TrimSpace(stop))
		}
	}
	end := longestPiece
	for end > longestPiece-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return end
}

// wholeRunes leaves out a character of which only the first bytes have come.
func wholeRunes(text []byte) []byte {
	for start := len(text) - 1; start >= max(len(text)-utf8.UTFMax, 0); start-- {
		if !utf8.FullRune(text[start:]) && utf8.RuneStart(text[start]) {
			return text[:start]
		}
	}
	return text
}
