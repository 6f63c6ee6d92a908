package ui

import (
	"github.com/charmbracelet/x/ansi"

	"rein/ui/layout"
	"rein/ui/markdown"
	"rein/ui/theme"
	"rein/ui/timeline"
)

const wideFrom = 100 // columns from which the chat and the steps stand side by side

const moreBelow = "↓ more below"

// Nothing can be accepted in a terminal of fewer columns, where too little of a row is left to read.
const leastWidth = 30

// display is what every pane draws from: the terminal and the conversation. The theme is a new value
// whenever the terminal's colours change, so whoever keeps drawn text keeps the theme beside it.
type display struct {
	layout.Screen
	timeline *timeline.Timeline
}

// narrow reports whether there is room for only one pane. Each call then gets a line in the chat.
func (d *display) narrow() bool { return d.Width < wideFrom }

// markdownLine is oneLine for the model's Markdown.
func (d *display) markdownLine(text string, style theme.Style) string {
	return markdown.Line(d.Theme, oneLine(text), style)
}

// fitting joins as many of the parts as fit.
func (d *display) fitting(width int, parts []string) string {
	return d.Dotted(parts[:layout.Fitting(width, parts)]...)
}

// tooSmall stands in for a question that has no room to be shown, in at most some rows.
func (d *display) tooSmall(most int, hint string) []string {
	lines := []string{(d.Theme.Warn + d.Theme.Bold).Render("Window too small"), "Enlarge it to review", hint}
	if most < len(lines) {
		lines = []string{lines[0], hint}
	}
	return lines[:max(min(len(lines), most), 1)]
}

// option draws a row of a list, marked by more than colour when it is selected.
func (d *display) option(text string, selected bool, width int) string {
	if !selected {
		return "  " + theme.Fit(text, width-2)
	}
	if !d.Theme.Tinted { // reverse video would turn each colour into a background
		return d.Theme.Selected.Render("▸ " + theme.Fit(ansi.Strip(text), width-2))
	}
	return d.Theme.Selected.Render(d.Theme.Accent.Render("▸ ") + theme.Fit(text, width-2))
}
