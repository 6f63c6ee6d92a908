package theme

import (
	"strings"
	"unicode/utf8"
)

// Wrap breaks styled prose into lines of at most width cells, each of which can be drawn alone.
// Words stay whole if they can; Chinese and Japanese break between characters. Spaces at a break are dropped.
// Text from outside must have gone through safetext.
//
// ansi.Wrap and lipgloss.Wrap take a Chinese sentence for one word: they strand a bullet on its own line, break an
// English word inside the sentence and start a line with a comma. Nor do they count tabs.
func Wrap(text string, width int) []string { return split(text, width, ProseRow) }

// Break is Wrap for code: it fills each line to the edge and drops nothing.
func Break(text string, width int) []string { return split(text, width, CodeRow) }

func split(text string, width int, row func(string, int) (end, rest int)) (lines []string) {
	width = max(width, 1)
	var style Style
	for line := range strings.SplitSeq(text, "\n") {
		for {
			end, rest := row(line, width)
			drawn, _ := standalone(style, line[:end])
			if width < widestCluster {
				drawn = Cut(drawn, width)
			}
			lines = append(lines, drawn)
			style = styleAfter(style, line[:rest])
			if line = line[rest:]; line == "" {
				break
			}
		}
	}
	return lines
}

// widestCluster is more than any real character takes; a family emoji can take eight cells.
const widestCluster = 12

// CodeRow finds the first row that Break makes of a line: it is line[:end], and the next starts at rest.
func CodeRow(line string, width int) (end, rest int) {
	for used := 0; end < len(line); {
		size, cells := measureFirst(line[end:], used)
		if cells > 0 && used+cells > width {
			if used > 0 {
				break
			}
			if cells > widestCluster { // an endless chain of joined characters is taken apart
				_, size = utf8.DecodeRuneInString(line[end:])
				return end + size, end + size
			}
		}
		end, used = end+size, used+cells
	}
	return end, end
}

// ProseRow is CodeRow for Wrap.
func ProseRow(line string, width int) (end, rest int) {
	var before rune // the last character; 0 while in the indent
	beforeWide := false
	visibleEnd := 0 // where the last character that is no space ends
	for i, used := 0, 0; i < len(line); {
		size, cells := measureFirst(line[i:], used)
		r, _ := utf8.DecodeRuneInString(line[i:])
		switch {
		case r == '\x1b':
		case size == 1 && (r == ' ' || r == '\t'): // a space that carries an accent is visible
			if before != 0 {
				before = ' '
			} else if used+cells > width {
				return CodeRow(line, width)
			}
		default:
			wide := cells > 1
			if mayBreak(before, r, beforeWide, wide) {
				end, rest = visibleEnd, i
			}
			if used+cells > width {
				if end == 0 {
					return CodeRow(line, width)
				}
				return end, rest
			}
			before, beforeWide, visibleEnd = r, wide, i+size
		}
		i, used = i+size, used+cells
		if i == len(line) && used > width { // only spaces are left over
			return visibleEnd, i
		}
	}
	return len(line), len(line)
}

// mayBreak reports whether a line may end between two characters: after a space, or beside a wide one.
func mayBreak(before, after rune, beforeWide, afterWide bool) bool {
	switch before {
	case 0:
		return false
	case ' ':
		return !afterWide || !neverStartsLine(after)
	}
	return (beforeWide || afterWide) && !neverStartsLine(after) && !neverEndsLine(before)
}

// neverStartsLine is true of closing punctuation, and neverEndsLine of opening punctuation.
func neverStartsLine(r rune) bool {
	return !isHan(r) && strings.ContainsRune(",.;:!?)]}%，。、；：！？）］｝】》〉」』〕〗”’…～·ー々％", r)
}

func neverEndsLine(r rune) bool {
	return !isHan(r) && strings.ContainsRune("([{（［｛【《〈「『〔〖“‘￥", r)
}
