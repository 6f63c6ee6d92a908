package ui

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"rein/ui/theme"
)

// clamp wraps text to at most a number of rows, the last of which says that more follows.
func clamp(text string, width, most int) []string {
	lines := theme.Wrap(text, width)
	if len(lines) > most && most > 0 {
		lines[most-1] = theme.Cut(lines[most-1]+"…", width)
	}
	return lines[:max(min(len(lines), most), 0)]
}

// hang puts a mark before the first line and as many spaces before the rest.
func hang(mark string, lines []string) []string {
	indent := theme.Spaces(theme.Width(mark))
	for i := range lines {
		lines[i], mark = mark+lines[i], indent
	}
	return lines
}

// hangAll puts a mark before every line.
func hangAll(mark string, lines []string) []string {
	for i := range lines {
		lines[i] = mark + lines[i]
	}
	return lines
}

// cutLeft shortens plain text from its start, which suits paths.
func cutLeft(text string, width int) string {
	if over := theme.Width(text) - width; over > 0 {
		return theme.Cut(ansi.TruncateLeft(text, over+2, "…"), width)
	}
	return text
}

// spread puts left and right at the two ends of a row; left gives way.
func spread(left, right string, width int) string {
	right = theme.Cut(right, width)
	return theme.Fit(theme.Cut(left, width-theme.Width(right)-1), width-theme.Width(right)) + right
}

// window returns the range of at most some rows that holds the selected one.
func window(selected, count, most int) (first, end int) {
	most = max(most, 0)
	first = max(min(selected-most/2, count-most), 0)
	return first, min(first+most, count)
}

// option draws a row of a list, marked by more than colour when it is selected.
func (m *model) option(text string, selected bool, width int) string {
	if !selected {
		return "  " + theme.Fit(text, width-2)
	}
	if !m.theme.Tinted { // reverse video would turn each colour into a background
		return m.theme.Selected.Render("▸ " + theme.Fit(ansi.Strip(text), width-2))
	}
	return m.theme.Selected.Render(m.theme.Accent.Render("▸ ") + theme.Fit(text, width-2))
}

// rule draws a horizontal line between two corners, with text set into it at either end.
func rule(style theme.Style, start, left, right, end string, width int) string {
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

// box is a frame with text in its edges. Its rows are boxEdges cells narrower than it.
type box struct {
	style                      theme.Style
	title, aside, hints, below string
}

const boxEdges = 4

func (b box) around(rows []string, width int) []string {
	side := b.style.Render("│")
	lines := []string{rule(b.style, "╭─", b.title, b.aside, "─╮", width)}
	for _, row := range rows {
		lines = append(lines, side+" "+theme.Fit(row, width-boxEdges)+" "+side)
	}
	return append(lines, rule(b.style, "╰─", b.hints, b.below, "─╯", width))
}
