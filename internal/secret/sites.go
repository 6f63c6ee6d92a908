package secret

import (
	"fmt"
	"slices"
	"strings"
)

// site describes where one mask stands in a text. Lines are named by number, the same number for the same text.
type site struct {
	number     int    // of its line, from 1
	line       string // its line, and which of the line's masks it is
	label      string // the text on its line since the mask before: "API_KEY="
	headings   string // the [section] and the less indented lines that it stands under
	neighbours string // the two lines above and the one below
	between    string // the nearest landmarks above and below: lines that both texts have exactly once

	value string // empty until it is known
	taken bool   // a mask of the edited text stands for it
}

// labelled returns the label after a prefix, or nothing if the label has no name in it.
func (s *site) labelled(prefix string) string {
	if len(letterRuns(s.label)) == 0 {
		return ""
	}
	return prefix + s.label
}

// likeness counts the words that two labels share.
func (s *site) likeness(other *site) (shared int) {
	words := letterRuns(strings.ToLower(other.label))
	for _, word := range letterRuns(strings.ToLower(s.label)) {
		if slices.Contains(words, word) {
			shared++
		}
	}
	return shared
}

// textLine is a line that is not blank.
type textLine struct {
	number, indent int
	text           string // without the spaces around it, or a comma at its end
	id             int    // from 1
}

// sitesOf describes the masks of a text before and after an edit.
func sitesOf(original, edited string) (before, after []*site) {
	ids := map[string]int{}
	var lines [2][]textLine
	counts := map[int][2]int{}
	for side, text := range []string{original, edited} {
		for i, line := range strings.Split(text, "\n") {
			trimmed := strings.TrimRight(strings.TrimSpace(line), ",")
			if trimmed == "" {
				continue
			}
			if ids[trimmed] == 0 {
				ids[trimmed] = len(ids) + 1
			}
			count := counts[ids[trimmed]]
			count[side]++
			counts[ids[trimmed]] = count
			lines[side] = append(lines[side], textLine{i + 1, len(line) - len(strings.TrimLeft(line, " \t")), trimmed, ids[trimmed]})
		}
	}
	isLandmark := func(l textLine) bool { return counts[l.id] == [2]int{1, 1} }
	return sitesIn(lines[0], isLandmark), sitesIn(lines[1], isLandmark)
}

// sitesIn describes the masks on the lines of one text.
func sitesIn(lines []textLine, isLandmark func(textLine) bool) (sites []*site) {
	idAt := func(i int) int {
		if i < 0 || i >= len(lines) {
			return 0
		}
		return lines[i].id
	}
	var outer []textLine
	section, above, below := 0, -1, 0
	for i, l := range lines {
		for len(outer) > 0 && outer[len(outer)-1].indent >= l.indent {
			outer = outer[:len(outer)-1]
		}
		for below <= i || below < len(lines) && !isLandmark(lines[below]) {
			below++
		}
		if labels := strings.Split(l.text, Masked); len(labels) > 1 {
			ids := []int{section}
			for _, heading := range outer {
				ids = append(ids, heading.id)
			}
			headings := fmt.Sprint(ids)
			for nth, label := range labels[:len(labels)-1] {
				sites = append(sites, &site{
					number: l.number, line: fmt.Sprint(l.id, "#", nth), label: strings.TrimSpace(label), headings: headings,
					neighbours: fmt.Sprint(idAt(i-2), idAt(i-1), idAt(i+1), ":"), between: fmt.Sprint(idAt(above), idAt(below), ":"),
				})
			}
		} else if strings.HasPrefix(l.text, "[") && strings.HasSuffix(l.text, "]") {
			section = l.id
		}
		if outer = append(outer, l); isLandmark(l) {
			above = i
		}
	}
	return sites
}
