package theme

import (
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// TabWidth is the distance between tab stops.
const TabWidth = 4

// longestCluster is more bytes than any real character has. An endless chain of marks is measured in parts.
const longestCluster = 48

var graphemes atomic.Bool

// UseGraphemes says how the terminal measures emoji sequences. Bubble Tea adds up the widths of code points
// until the terminal reports Unicode core mode (2027), and from then on measures whole clusters.
func UseGraphemes(on bool) { graphemes.Store(on) }

// Width returns the cells that one line of styled text takes.
func Width(text string) (width int) {
	for text != "" {
		size, cells := measureFirst(text, width)
		text, width = text[size:], width+cells
	}
	return width
}

// Fit pads styled text with spaces, or cuts it with an ellipsis, to one line of exactly width cells.
// Unlike ansi.Truncate, it counts tabs, closes open styles, and does not read what it cuts off (70 ms of a 5 MB line).
func Fit(text string, width int) string {
	text, used := clip(text, width)
	return text + Spaces(width-used)
}

// Cut is Fit without the padding.
func Cut(text string, width int) string {
	text, _ = clip(text, width)
	return text
}

// Spaces returns n spaces, and none for a negative n.
func Spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

func clip(text string, width int) (line string, used int) {
	if width <= 0 {
		return "", 0
	}
	end, endUsed := 0, 0 // the longest start that leaves a cell for the ellipsis
	for i := 0; i < len(text); {
		size, cells := measureFirst(text[i:], used)
		if used+cells > width {
			line, style := standalone("", text[:end])
			return line + style.Render("…"), endUsed + 1
		}
		if i, used = i+size, used+cells; used < width {
			end, endUsed = i, used
		}
	}
	line, _ = standalone("", text)
	return line, used
}

// measureFirst measures what text starts with, at a column: a style's escape sequence, a tab or a grapheme cluster.
func measureFirst(text string, column int) (size, cells int) {
	switch b := text[0]; {
	case b == '\x1b':
		return escapeLength(text), 0
	case b == '\t':
		return 1, TabWidth - column%TabWidth
	case b < ' ', b < utf8.RuneSelf && (len(text) == 1 || text[1] < utf8.RuneSelf): // ASCII that no mark follows
		return 1, 1
	}
	if r, size := utf8.DecodeRuneInString(text); isHan(r) { // Chinese seldom needs the slow search for a cluster's end
		if after, _ := utf8.DecodeRuneInString(text[size:]); isHan(after) || after < utf8.RuneSelf {
			return size, 2
		}
	}
	method := ansi.WcWidth
	if graphemes.Load() {
		method = ansi.GraphemeWidth
	}
	end := min(len(text), longestCluster)
	for end < len(text) && end < longestCluster+utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end++
	}
	cluster, cells := ansi.FirstGraphemeCluster(text[:end], method)
	return len(cluster), cells
}

func isHan(r rune) bool { return '\u4e00' <= r && r <= '\u9fff' }

// escapeLength measures the style that opens text. Cleaned text has no other escape sequence.
func escapeLength(text string) int { return max(strings.IndexByte(text, 'm')+1, 1) }

// standalone makes a line that can be drawn alone out of text that starts in a style: it opens and closes its
// styles and has spaces for tabs and line breaks. It also returns the style in force at its end.
func standalone(style Style, text string) (string, Style) {
	if strings.ContainsAny(text, "\t\n") {
		text = flatten(text)
	}
	line := string(style) + text
	if style = styleAfter(style, text); style != "" {
		line += reset
	}
	return line, style
}

// styleAfter returns the style in force after text, given the one before it.
func styleAfter(style Style, text string) Style {
	if last := strings.LastIndex(text, reset); last >= 0 {
		style, text = "", text[last+len(reset):]
	}
	for {
		start := strings.IndexByte(text, '\x1b')
		if start < 0 {
			return style
		}
		end := start + escapeLength(text[start:])
		style, text = style+Style(text[start:end]), text[end:]
	}
}

// flatten puts spaces for tabs and line breaks.
func flatten(text string) string {
	var flat strings.Builder
	for column := 0; text != ""; {
		size, cells := measureFirst(text, column)
		if text[0] == '\t' || text[0] == '\n' {
			flat.WriteString(Spaces(cells))
		} else {
			flat.WriteString(text[:size])
		}
		text, column = text[size:], column+cells
	}
	return flat.String()
}
