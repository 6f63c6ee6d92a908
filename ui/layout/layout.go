// Package layout has what the main screen and the set-up share: the terminal's size and theme, key hints, the report
// of a panic, and ways to arrange rows of styled text. It measures with theme.Width, as Bubble Tea's renderer does;
// Lip Gloss's borders and joins measure emoji otherwise, and would misalign an edge.
package layout

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"rein/ui/theme"
)

// Clamp wraps text to at most a number of rows, the last of which says that more follows.
func Clamp(text string, width, most int) []string {
	lines := theme.Wrap(text, width)
	if len(lines) > most && most > 0 {
		lines[most-1] = theme.Cut(lines[most-1]+"…", width)
	}
	return lines[:max(min(len(lines), most), 0)]
}

// Hang puts a mark before the first line and as many spaces before the rest.
func Hang(mark string, lines []string) []string {
	indent := theme.Spaces(theme.Width(mark))
	for i := range lines {
		lines[i], mark = mark+lines[i], indent
	}
	return lines
}

// HangAll puts a mark before every line.
func HangAll(mark string, lines []string) []string {
	for i := range lines {
		lines[i] = mark + lines[i]
	}
	return lines
}

// CutLeft shortens plain text from its start, which suits paths.
func CutLeft(text string, width int) string {
	if over := theme.Width(text) - width; over > 0 {
		return theme.Cut(ansi.TruncateLeft(text, over+2, "…"), width)
	}
	return text
}

// Spread puts left and right at the two ends of a row; left gives way.
func Spread(left, right string, width int) string {
	right = theme.Cut(right, width)
	return theme.Fit(theme.Cut(left, width-theme.Width(right)-1), width-theme.Width(right)) + right
}

// Window returns the range of at most some rows that holds the selected one.
func Window(selected, count, most int) (first, end int) {
	most = max(most, 0)
	first = max(min(selected-most/2, count-most), 0)
	return first, min(first+most, count)
}

// Rule draws a horizontal line, with text set into it at either end.
func Rule(style theme.Style, left, right string, width int) string {
	return edge(style, "─", left, right, "─", width)
}

// edge is Rule between two corners.
func edge(style theme.Style, start, left, right, end string, width int) string {
	room := width - theme.Width(start+end)
	if right != "" {
		right = theme.Cut(" "+right, room-1) + " "
	}
	if room -= theme.Width(right); left != "" && room > 3 {
		left = " " + theme.Cut(left, room-2) + " "
	} else {
		left = ""
	}
	return style.Render(start) + left + style.Render(strings.Repeat("─", max(room-theme.Width(left), 0))) + right + style.Render(end)
}

// Box is a frame with text in the four corners of its edges.
type Box struct {
	Style        theme.Style
	Title, Aside string // in the upper edge
	Hints, Below string // in the lower edge
}

// BoxEdges is how many cells narrower than a box its rows are.
const BoxEdges = 4

// Around draws the box with the rows in it.
func (b Box) Around(rows []string, width int) []string {
	side := b.Style.Render("│")
	lines := []string{edge(b.Style, "╭─", b.Title, b.Aside, "─╮", width)}
	for _, row := range rows {
		lines = append(lines, side+" "+theme.Fit(row, width-BoxEdges)+" "+side)
	}
	return append(lines, edge(b.Style, "╰─", b.Hints, b.Below, "─╯", width))
}
