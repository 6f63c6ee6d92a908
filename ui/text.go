package ui

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"rein/internal/safetext"
	"rein/ui/keys"
	"rein/ui/markdown"
	"rein/ui/theme"
)

// glance is more bytes than a few rows of the widest screen can show.
const glance = 2000

// head returns the start of a text and tail its end, so that drawing a part costs nothing for the rest.
func head(text string) string {
	end := min(len(text), glance)
	for end < len(text) && end > glance-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}

func tail(text string) string {
	start := max(len(text)-glance, 0)
	for i := 0; start > 0 && i < utf8.UTFMax && !utf8.RuneStart(text[start]); i++ {
		start++
	}
	return text[start:]
}

// oneLine makes the start of outside text safe to draw on one row.
func oneLine(text string) string {
	return strings.Join(strings.Fields(safetext.Clean(head(text))), " ")
}

// phrase is oneLine for the model's Markdown. It remembers its results, since a frame asks for the last one's again.
func (m *model) phrase(text string, style theme.Style) string {
	const remembered = 256
	key := styled{head(text), style}
	line, ok := m.phrases[key]
	if !ok {
		if m.phrases == nil || len(m.phrases) == remembered {
			m.phrases = map[styled]string{}
		}
		line = markdown.Line(m.theme, oneLine(text), style)
		m.phrases[key] = line
	}
	return line
}

type styled struct {
	text  string
	style theme.Style
}

// printed returns a command's output as a terminal would leave it: a progress bar shows its last state.
func printed(output string) []string {
	lines := strings.Split(strings.TrimRight(output, "\r\n"), "\n")
	for i, line := range lines {
		line = strings.TrimRight(line, "\r")
		lines[i] = safetext.Clean(line[strings.LastIndexByte(line, '\r')+1:])
	}
	return lines
}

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

const dot = " · "

// dotted joins the parts that are not empty.
func (m *model) dotted(parts ...string) (text string) {
	for _, part := range parts {
		if text != "" && part != "" {
			text += m.theme.Muted.Render(dot)
		}
		text += part
	}
	return text
}

// fitting is dotted for as many of the parts as fit.
func (m *model) fitting(width int, parts ...string) string {
	return m.dotted(parts[:fit(width, parts)]...)
}

// fit counts the parts that have room when dotted; the first always has.
func fit(width int, parts []string) (count int) {
	for _, part := range parts {
		if width -= theme.Width(part); width < 0 && count > 0 {
			break
		}
		width -= theme.Width(dot)
		count++
	}
	return count
}

func (m *model) hint(key, does string) string {
	return m.theme.Accent.Render(key) + " " + m.theme.Muted.Render(does)
}

func (m *model) hints(scope keys.Scope, without ...keys.Action) (parts []string) {
	for _, binding := range keys.Hints(scope, without...) {
		parts = append(parts, m.hint(binding.Keys[0], binding.Hint))
	}
	return parts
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

// marked highlights where a styled line holds the query, which is in lower case.
func marked(line, query string, style theme.Style) string {
	if query == "" {
		return line
	}
	plain := ansi.Strip(line)
	lower := strings.ToLower(plain)
	if len(lower) != len(plain) || !strings.Contains(lower, query) {
		return line
	}
	var text strings.Builder
	for at := strings.Index(lower, query); at >= 0; at = strings.Index(lower, query) {
		end := at + len(query)
		text.WriteString(plain[:at] + style.Render(plain[at:end]))
		plain, lower = plain[end:], lower[end:]
	}
	return text.String() + plain
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// short writes a count in at most four digits.
func short(n int) string {
	value, unit := float64(n)/1e3, "k"
	switch {
	case n < 1000:
		return strconv.Itoa(n)
	case n >= 999_500:
		value, unit = value/1e3, "M"
	case n >= 100_000:
		return fmt.Sprintf("%.0fk", value)
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", value), ".0") + unit
}

func took(d time.Duration) string {
	switch {
	case d <= 0:
		return ""
	case d < time.Second:
		return fmt.Sprintf("%d ms", max(d.Milliseconds(), 1))
	case d < time.Minute:
		return fmt.Sprintf("%.1f s", d.Seconds())
	}
	return clock(d)
}

// clock is took for a time that is still running.
func clock(d time.Duration) string {
	seconds := int(max(d, 0).Seconds())
	if seconds < 60 {
		return fmt.Sprintf("%d s", seconds)
	}
	return fmt.Sprintf("%d min %d s", seconds/60, seconds%60)
}

func dollars(cost float64) string {
	switch {
	case cost <= 0:
		return ""
	case cost < 0.001:
		return "<$0.001"
	case cost < 1:
		return fmt.Sprintf("$%.3f", cost)
	}
	return fmt.Sprintf("$%.2f", cost)
}

func spinner() string {
	frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	return string(frames[time.Now().UnixMilli()/spinPace.Milliseconds()%int64(len(frames))])
}

// hangAll puts a mark before every line.
func hangAll(mark string, lines []string) []string {
	for i := range lines {
		lines[i] = mark + lines[i]
	}
	return lines
}
