package review

import (
	"strings"

	"rein/internal/change/diff"
	"rein/internal/safetext"
	"rein/ui/highlight"
	"rein/ui/theme"
)

// text is one side of a review. Its lines are prepared when they first come into view.
type text struct {
	lines []string // with their endings
	crlf  bool     // CRLF is the plain line ending, and is not shown
	prose bool     // lines wrap between words

	origins []int32 // in an excerpt, where each line is in its file

	room   int             // cells in a row
	breaks map[int32][]int // where the rows of a wrapped line start

	lexer    highlight.Lexer
	lexed    int32 // the line that lexer reads next
	syntax   map[int32][]theme.Mark
	prepared map[int32]*line
}

// line is a line ready to draw. Marks count the bytes of shown.
type line struct {
	shown         string
	hidden, words []theme.Mark
	compared      bool // words has been worked out
}

// recolour forgets every line that was prepared.
func (t *text) recolour(lexer highlight.Lexer) {
	t.lexer, t.lexed = lexer, 0
	t.syntax, t.prepared = map[int32][]theme.Mark{}, map[int32]*line{}
}

func (t *text) rewrap(room int) {
	t.room, t.breaks = room, map[int32][]int{}
}

// origin returns where a line is in its file.
func (t *text) origin(index int32) int32 {
	if t.origins == nil || index == none {
		return index
	}
	return t.origins[index]
}

// lastNumber returns the number of the last line.
func (t *text) lastNumber() int { return int(t.origin(int32(len(t.lines)-1))) + 1 }

// body returns a line without its plain ending.
func (t *text) body(index int32) string {
	body, ended := strings.CutSuffix(t.lines[index], "\n")
	if t.crlf && ended {
		return strings.TrimSuffix(body, "\r")
	}
	return body
}

// unterminated returns the last of some lines if it has no line break, else none.
func (t *text) unterminated(lines diff.Span) int {
	if lines.Len() == 0 || strings.HasSuffix(t.lines[lines.End-1], "\n") {
		return none
	}
	return lines.End - 1
}

// height counts the rows of a line, and notes where they start.
func (t *text) height(index int32) int {
	if index == none {
		return 0
	}
	shown := safetext.Visible(t.body(index))
	if len(shown)+strings.Count(shown, "\t")*(theme.TabWidth-1) <= t.room { // no character has more cells than bytes
		return 1
	}
	row := theme.CodeRow
	if t.prose {
		row = theme.ProseRow
	}
	var breaks []int
	for at := 0; at < len(shown); {
		_, rest := row(shown[at:], t.room)
		if at += rest; at < len(shown) {
			breaks = append(breaks, at)
		}
	}
	t.breaks[index] = breaks
	return len(breaks) + 1
}

// row returns the bytes of a line that make up one of its rows; ok is false past the last.
func (t *text) row(index int32, n int, l *line) (from, to int, ok bool) {
	breaks := t.breaks[index]
	if n > len(breaks) {
		return 0, 0, false
	}
	to = len(l.shown)
	if n < len(breaks) {
		to = breaks[n]
	}
	if n > 0 {
		from = breaks[n-1]
	}
	if t.prose {
		to = from + len(strings.TrimRight(l.shown[from:to], " "))
	}
	return from, to, true
}

// line returns a line with its hidden characters spelt out.
func (t *text) line(index int32, th *theme.Theme) *line {
	if l := t.prepared[index]; l != nil {
		return l
	}
	l := new(line)
	var shown strings.Builder
	for part, spelt := range safetext.Parts(t.body(index)) {
		end := shown.Len() + len(part)
		if last := len(l.hidden) - 1; spelt && last >= 0 && l.hidden[last].End == shown.Len() {
			l.hidden[last].End = end
		} else if spelt {
			l.hidden = append(l.hidden, theme.Mark{Start: shown.Len(), End: end, Style: th.Hidden})
		}
		shown.WriteString(part)
	}
	l.shown, t.prepared[index] = shown.String(), l
	return l
}
