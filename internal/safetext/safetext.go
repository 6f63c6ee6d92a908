// Package safetext keeps text from models, files and commands from acting on the terminal.
package safetext

import (
	"fmt"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Clean prepares text for reading. It drops escape sequences and control and bidirectional characters,
// keeps \n and \t, and puts U+FFFD for each byte that is not UTF-8.
// ansi.Strip is no substitute: it passes control characters, and drops all the text after an unfinished sequence.
func Clean(text string) string {
	var clean strings.Builder
	kept := 0 // text[kept:i] is harmless and not yet copied
	for i := 0; i < len(text); {
		if plainASCII(text[i]) {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		broken := r == utf8.RuneError && size == 1
		if !broken && !acts(r) {
			i += size
			continue
		}
		clean.WriteString(text[kept:i])
		if broken {
			clean.WriteRune(utf8.RuneError)
		} else if r == '\x1b' {
			size = sequenceLength(text[i:])
		}
		i += size
		kept = i
	}
	if kept == 0 {
		return text
	}
	return clean.String() + text[kept:]
}

// OneLine is [Clean] for a single row: each run of white space becomes one space.
func OneLine(text string) string { return strings.Join(strings.Fields(Clean(text)), " ") }

// Visible prepares text for review. Nothing is dropped: whatever would act on the terminal, draw as
// nothing or pass for a space is spelt out, as in ␛, <U+202E> and <FF>. It keeps \n and \t.
func Visible(text string) string {
	var visible strings.Builder
	for part, spelt := range Parts(text) {
		if !spelt && len(part) == len(text) {
			return text
		}
		visible.WriteString(part)
	}
	return visible.String()
}

// Parts yields what Visible returns in pieces, and for each whether it spells out a hidden character.
func Parts(text string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		kept := 0
		for i := 0; i < len(text); {
			if plainASCII(text[i]) {
				i++
				continue
			}
			name, size := spell(text[i:])
			if name != "" {
				if kept < i && !yield(text[kept:i], false) || !yield(name, true) {
					return
				}
				kept = i + size
			}
			i += size
		}
		if kept < len(text) {
			yield(text[kept:], false)
		}
	}
}

// spell names the first character of text, which is not plain ASCII; the name is empty if it shows by itself.
func spell(text string) (name string, size int) {
	r, size := utf8.DecodeRuneInString(text)
	switch {
	case r == utf8.RuneError && size == 1:
		name = fmt.Sprintf("<%02X>", text[0])
	case r < ' ':
		name = string('␀' + r)
	case r == '\x7f':
		name = "␡"
	case acts(r) || hides(r):
		name = fmt.Sprintf("<U+%04X>", r)
	}
	return name, size
}

func plainASCII(b byte) bool { return ' ' <= b && b < '\x7f' || b == '\n' || b == '\t' }

// acts reports whether r moves the cursor, reorders text or is a stray byte order mark.
func acts(r rune) bool {
	if isHan(r) {
		return false
	}
	return unicode.IsControl(r) || r == '\u2028' || r == '\u2029' || r == '\ufeff' || unicode.Is(unicode.Bidi_Control, r)
}

// hides reports whether r draws as nothing or as a space. U+2800 is the empty Braille cell.
func hides(r rune) bool {
	return !isHan(r) && (r == '\u2800' ||
		unicode.In(r, unicode.Cf, unicode.Zs, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point))
}

// isHan spares Chinese text the table look-ups.
func isHan(r rune) bool { return '\u4e00' <= r && r <= '\u9fff' }

// sequenceLength measures the escape sequence that opens text. One left unfinished ends with its line,
// so it cannot swallow what follows.
func sequenceLength(text string) int {
	if len(text) == 1 {
		return 1
	}
	i, lastParameter := 1, byte('/')
	switch text[1] {
	case ']', 'P', 'X', '^', '_': // a string; its terminator ESC \ is a sequence of its own
		end := strings.IndexAny(text[2:], "\a\x1b\n")
		if end < 0 {
			return len(text)
		}
		return 2 + end
	case '[':
		i, lastParameter = 2, '?'
	}
	for i < len(text) && ' ' <= text[i] && text[i] <= lastParameter {
		i++
	}
	if i < len(text) && '0' <= text[i] && text[i] <= '~' {
		i++
	}
	return i
}
