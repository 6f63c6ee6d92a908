package theme

import (
	"sort"
	"strings"
)

// Mark gives a style to the bytes of a text from Start up to End.
type Mark struct {
	Start, End int
	Style      Style
}

// Paint draws text[from:to] with layers of marks, later layers on top. A layer's marks are in order and do
// not overlap. The cost follows the part drawn, not the text.
func Paint(text string, from, to int, layers ...[]Mark) string {
	var painted strings.Builder
	for from < to {
		end, style := to, Style("")
		for _, marks := range layers {
			switch i := sort.Search(len(marks), func(i int) bool { return marks[i].End > from }); {
			case i == len(marks):
			case marks[i].Start > from:
				end = min(end, marks[i].Start)
			default:
				end, style = min(end, marks[i].End), style+marks[i].Style
			}
		}
		painted.WriteString(style.Render(text[from:end]))
		from = end
	}
	return painted.String()
}
