package markdown

import (
	"strings"

	"rein/ui/theme"
)

// deepest is how far lists and quotes nest; further markers are text.
const deepest = 12

// container is an open quote or list item.
type container struct {
	indent      int    // of an item's content; 0 for a quote
	first, rest string // its part of the margin
}

// enter strips the markers of the open containers that a line continues, and counts them.
func (s *scanner) enter(text string) (rest string, depth int) {
	for _, open := range s.nest {
		if rest, quoted := cutQuote(text); open.indent == 0 && quoted {
			text = rest
		} else if open.indent > 0 && (blank(text) || indent(text) >= open.indent) {
			text = unindent(text, open.indent)
		} else {
			break
		}
		depth++
	}
	return text, depth
}

// container reads the marker of a quote or list item. Within a paragraph only the number 1 starts a list.
func (s *scanner) container(text string, depth int) (opened container, rest string, ok bool) {
	if rest, ok := cutQuote(text); ok {
		bar := s.theme.Muted.Render("┃") + " "
		return container{first: bar, rest: bar}, rest, true
	}
	body := strings.TrimLeft(text, " \t")
	digits := len(body) - len(strings.TrimLeft(body, "0123456789"))
	signs := "-+*"
	if digits > 0 {
		signs = ".)"
	}
	if indent(text) >= 4 || digits > 9 || digits == len(body) || !strings.Contains(signs, body[digits:digits+1]) {
		return opened, "", false
	}
	marker, rest := body[:digits+1], body[digits+1:]
	inParagraph := depth == len(s.nest) && len(s.paragraph) > 0
	if rest != "" && indent(rest) == 0 || inParagraph && (blank(rest) || digits > 0 && marker[:digits] != "1") {
		return opened, "", false
	}
	spaces := indent(rest)
	if blank(rest) || spaces > 4 {
		spaces = 1
	}
	opened.indent, rest = indent(text)+len(marker)+spaces, unindent(rest, spaces)
	if digits == 0 {
		marker = "•"
		if depth > 0 && s.nest[depth-1].indent > 0 {
			marker = "◦"
		}
	}
	marker = s.theme.Accent.Render(marker)
	if box, task, found := strings.Cut(rest, "] "); found && (box == "[ " || box == "[x" || box == "[X") {
		if digits == 0 {
			marker = ""
		} else {
			marker += " "
		}
		if rest = task; box == "[ " {
			marker += s.theme.Muted.Render("[ ]")
		} else {
			marker += s.theme.Good.Render("[✓]")
		}
	}
	opened.first = marker + " "
	opened.rest = theme.Spaces(theme.Width(opened.first))
	return opened, rest, true
}

func (s *scanner) margins() (first, rest string) {
	for _, open := range s.nest {
		first, rest = first+open.first, rest+open.rest
	}
	return first, rest
}

func cutQuote(text string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(strings.TrimLeft(text, " \t"), ">")
	return unindent(rest, 1), ok && indent(text) < 4
}

// fence is what opened a code block. Indented code has no marker.
type fence struct {
	marker string
	indent int
}

func openFence(text string) (opened *fence, language string) {
	body := strings.TrimLeft(text, " \t")
	if indent(text) >= 4 || !strings.HasPrefix(body, "```") && !strings.HasPrefix(body, "~~~") {
		return nil, ""
	}
	info := strings.TrimLeft(body, body[:1])
	if body[0] == '`' && strings.Contains(info, "`") {
		return nil, ""
	}
	language = strings.TrimSpace(info)
	if end := strings.IndexAny(language, " \t:,{"); end >= 0 {
		language = language[:end]
	}
	return &fence{marker: body[:len(body)-len(info)], indent: indent(text)}, language
}

func (f *fence) closedBy(text string) bool {
	body := strings.Trim(text, " \t")
	return f.marker != "" && indent(text) < 4 && strings.HasPrefix(body, f.marker) && strings.Trim(body, f.marker) == ""
}

// heading reads a line such as "## Title"; level is 0 for any other.
func heading(text string) (level int, title string) {
	body := strings.Trim(text, " \t")
	title = strings.TrimLeft(body, "#")
	level = len(body) - len(title)
	if indent(text) >= 4 || level > 6 || title != "" && indent(title) == 0 {
		return 0, ""
	}
	if open := strings.TrimRight(title, "#"); strings.HasSuffix(open, " ") {
		title = open
	}
	return level, strings.TrimSpace(title)
}

func isRule(text string) bool {
	body := strings.TrimLeft(text, " \t")
	return indent(text) < 4 && body != "" && strings.ContainsAny(body[:1], "-*_") &&
		strings.Trim(body, body[:1]+" \t") == "" && strings.Count(body, body[:1]) >= 3
}

func blank(text string) bool { return strings.TrimLeft(text, " \t") == "" }

// indent returns the columns of space that open text.
func indent(text string) int {
	return theme.Width(text[:len(text)-len(strings.TrimLeft(text, " \t"))])
}

// unindent removes up to so many columns of indent.
func unindent(text string, columns int) string {
	column := 0
	for ; column < columns && text != "" && (text[0] == ' ' || text[0] == '\t'); text = text[1:] {
		if column++; text[0] == '\t' {
			column += (theme.TabWidth - column%theme.TabWidth) % theme.TabWidth
		}
	}
	return theme.Spaces(column-columns) + text
}
