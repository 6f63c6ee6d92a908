package review

import (
	"strings"

	"rein/internal/safetext"
	"rein/ui/theme"
)

// lookBack is how many lines above one in view are read to learn whether it lies in a comment or string.
const lookBack = 60

// colours returns the syntax colour of a line.
func (t *text) colours(index int32) []theme.Mark {
	if marks, known := t.syntax[index]; known {
		return marks
	}
	if index < t.lexed || index-t.lexed > lookBack {
		t.lexer.Restart()
		t.lexed = t.topLevel(index)
	}
	for ; t.lexed <= index; t.lexed++ {
		marks := t.lexer.Line(safetext.Visible(t.body(t.lexed)))
		if _, known := t.syntax[t.lexed]; !known {
			t.syntax[t.lexed] = marks
		}
	}
	return t.syntax[index]
}

// topLevel finds a line at or above index that is likely to start outside any comment or string.
func (t *text) topLevel(index int32) int32 {
	if index <= lookBack {
		return 0
	}
	for i := index; i > index-lookBack; i-- {
		if t.lines[i][0] > ' ' && strings.TrimSpace(t.lines[i-1]) == "" {
			return i
		}
	}
	return index
}
