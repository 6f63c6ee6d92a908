package ui

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"rein/internal/safetext"
	"rein/ui/list"
	"rein/ui/theme"
)

// glance is how many bytes of a long text are looked at: more than a few rows of the widest screen can show.
const glance = 2000

// head returns the start of a text and tail its end, so that drawing a part costs nothing for the rest.
func head(text string) string { return safetext.Head(text, glance) }
func tail(text string) string { return safetext.Tail(text, glance) }

// oneLine makes the start of outside text safe to draw on one row.
func oneLine(text string) string { return safetext.OneLine(head(text)) }

// printed returns a command's output as a terminal would leave it: a progress bar shows its last state.
func printed(output string) []string {
	lines := safetext.LastStates(output)
	for i, line := range lines {
		lines[i] = safetext.Clean(line)
	}
	return lines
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

// firstMatch returns the first of the styled lines that holds the query, which is in lower case, or -1.
func firstMatch(lines list.Item, query string) int {
	for n := range lines.Len() {
		if strings.Contains(strings.ToLower(ansi.Strip(lines.Line(n))), query) {
			return n
		}
	}
	return -1
}
