package textfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const (
	maxListed   = 20 // places of a text that an error names
	maxReplaced = 1_000_000
)

// MatchError says that the text to replace is not in the file exactly once.
type MatchError struct {
	Lines []int // where the first matches start; empty if there is none
}

func (e *MatchError) Error() string {
	if len(e.Lines) == 0 {
		return "old_text was not found"
	}
	lines := strings.ReplaceAll(strings.Trim(fmt.Sprint(e.Lines[:min(len(e.Lines), maxListed)]), "[]"), " ", ", ")
	if len(e.Lines) > maxListed {
		lines += " and more"
	}
	return "old_text matches more than once, at lines " + lines + ". Include more of the lines around it, or set replace_all"
}

// match is a stretch of a text whose lines end in LF, and what is to take its place.
type match struct {
	start, end  int
	replacement string
}

// Replace puts replacement in place of the one occurrence of old in text, or of all.
// Line endings need not agree. If old is not there, whole lines that differ only in the whitespace around them count.
func Replace(text, old, replacement string, all bool) (string, error) {
	plain, old, replacement := toLF(text), toLF(old), toLF(replacement)
	if all {
		if count := strings.Count(plain, old); count > maxReplaced || count*(len(replacement)-len(old)) > MaxSize {
			return "", fmt.Errorf("replacing all %d matches is too large a change; use a command", count)
		}
	}
	matches := exactMatches(plain, old, replacement, all)
	if matches == nil {
		matches = looseMatches(plain, old, replacement, all)
	}
	if matches == nil || len(matches) > 1 && !all {
		failure := &MatchError{}
		for _, m := range matches {
			failure.Lines = append(failure.Lines, 1+strings.Count(plain[:m.start], "\n"))
		}
		return "", failure
	}
	var out strings.Builder
	out.Grow(len(text) + len(replacement))
	at, plainAt := 0, 0 // the same place in text and in plain
	advance := func(to int) string {
		from := at
		for ; plainAt < to; plainAt, at = plainAt+1, at+1 {
			if text[at] == '\r' && strings.HasPrefix(text[at:], "\r\n") {
				at++
			}
		}
		return text[from:at]
	}
	lastEnding := finalEnding(text[:1+strings.LastIndexByte(text, '\n')])
	lineEnd := 0 // just past the line in which the last match started
	for _, m := range matches {
		out.WriteString(advance(m.start))
		if lineEnd <= at {
			line, _, ended := strings.Cut(text[at:], "\n")
			if lineEnd = at + len(line); ended {
				lineEnd++
			}
		}
		usual := cmp.Or(finalEnding(text[:lineEnd]), lastEnding)
		out.WriteString(keepEndings(advance(m.end), m.replacement, usual))
	}
	out.WriteString(text[at:])
	return out.String(), nil
}

// exactMatches finds old in text. When one match is wanted, matches that overlap count as several.
func exactMatches(text, old, replacement string, all bool) (matches []match) {
	for from := 0; all || len(matches) <= maxListed; {
		i := strings.Index(text[from:], old)
		if i < 0 {
			break
		}
		matches = append(matches, match{from + i, from + i + len(old), replacement})
		if from += i + 1; all {
			from += len(old) - 1
		}
	}
	return matches
}

// looseMatches finds the lines of old in text, whatever spaces surround each and whatever blank lines surround them all.
func looseMatches(text, old, replacement string, all bool) (matches []match) {
	oldLines, newLines := strings.Split(old, "\n"), strings.Split(replacement, "\n")
	for range 2 { // at the start, then at the end
		for len(oldLines) > 0 && bare(oldLines[0]) == "" {
			if oldLines = oldLines[1:]; len(newLines) > 0 && bare(newLines[0]) == "" {
				newLines = newLines[1:]
			}
		}
		slices.Reverse(oldLines)
		slices.Reverse(newLines)
	}
	if len(oldLines) == 0 {
		return nil
	}
	lines, next := strings.Split(text, "\n"), 0
	for i, start := 0, 0; i+len(oldLines) <= len(lines) && (all || len(matches) <= maxListed); i, start = i+1, start+len(lines[i])+1 {
		found := lines[i : i+len(oldLines)]
		if start < next || !slices.EqualFunc(found, oldLines, func(a, b string) bool { return bare(a) == bare(b) }) {
			continue
		}
		adapted, ok := reindent(newLines, oldLines, found)
		if !ok {
			return nil
		}
		end := start + len(strings.Join(found, "\n"))
		if len(newLines) == 0 {
			end = min(end+1, len(text))
		}
		if matches = append(matches, match{start, end, adapted}); all {
			next = end
		}
	}
	return matches
}

func bare(line string) string { return strings.Trim(line, " \t") }

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// reindent spaces the new lines as the file spaces the old ones, which it holds as found. It fails rather than guess.
func reindent(newLines, oldLines, found []string) (string, bool) {
	indents, kept := map[string]string{}, map[string]string{}
	for i, line := range oldLines {
		if kept[line] = found[i]; bare(line) == "" {
			continue
		}
		if indent, ok := indents[indentOf(line)]; ok && indent != indentOf(found[i]) {
			return "", false
		}
		indents[indentOf(line)] = indentOf(found[i])
	}
	adapted := slices.Clone(newLines)
	for i, line := range newLines {
		if same, ok := kept[line]; ok {
			adapted[i] = same
		} else if bare(line) != "" {
			known := indentOf(line)
			for _, ok = indents[known]; !ok && known != ""; _, ok = indents[known] {
				known = known[:len(known)-1]
			}
			adapted[i] = indents[known] + line[len(known):]
			if indent := indentOf(adapted[i]); !ok || indent != indents[known] && strings.Contains(indent, " ") && strings.Contains(indent, "\t") {
				return "", false
			}
		}
	}
	return strings.Join(adapted, "\n"), true
}

// Closest returns the first and last of the lines of text that are most like old, counted from 1; or zeros if none is like it.
func Closest(text, old string) (first, last int) {
	var wanted [1 << 16]bool
	trigram := func(s string) uint16 { return uint16(s[0])*1021 + uint16(s[1])*61 + uint16(s[2])*7919 }
	for i := range max(0, len(old)-2) {
		wanted[trigram(old[i:])] = true
	}
	height := 1 + strings.Count(strings.TrimSpace(old), "\n")
	best, sums := 0.0, []float64{0} // the scores of all the lines so far, added up
	for line := range strings.Lines(text) {
		line, shared := strings.TrimSpace(line), 0
		for i := range max(0, len(line)-2) {
			if wanted[trigram(line[i:])] {
				shared++
			}
		}
		number := len(sums)
		sums = append(sums, sums[number-1]+float64(shared*shared)/float64(len(line)+1))
		if above := max(0, number-height); sums[number]-sums[above] > best+1e-6 {
			best, first, last = sums[number]-sums[above], above+1, number
		}
	}
	return first, last
}
