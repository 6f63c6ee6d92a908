package textfile

import (
	"slices"
	"strings"
)

// looseMatches finds the lines of old in text, whatever spaces surround each and whatever blank lines surround them all.
// With misindented, it found them but cannot tell how to indent the replacement.
func looseMatches(text, old, replacement string, all bool) (matches []match, misindented bool) {
	oldLines, newLines := trimBlankLines(strings.Split(old, "\n"), strings.Split(replacement, "\n"))
	if len(oldLines) == 0 {
		return nil, false
	}
	lines := strings.Split(text, "\n")
	nextStart := 0
	for i := 0; i+len(oldLines) <= len(lines) && (all || len(matches) <= maxListed); i++ {
		start, found := nextStart, lines[i:i+len(oldLines)]
		nextStart += len(lines[i]) + 1
		overlaps := all && len(matches) > 0 && start < matches[len(matches)-1].end
		if overlaps || !slices.EqualFunc(found, oldLines, sameButForSpaces) {
			continue
		}
		adapted, ok := reindent(newLines, oldLines, found)
		if !ok {
			return nil, true
		}
		end := start + len(strings.Join(found, "\n"))
		if len(newLines) == 0 { // deleted lines take their last ending with them
			end = min(end+1, len(text))
		}
		matches = append(matches, match{start: start, end: end, replacement: adapted})
	}
	return matches, false
}

// trimBlankLines drops the blank lines around oldLines, and up to as many around newLines.
func trimBlankLines(oldLines, newLines []string) ([]string, []string) {
	for len(oldLines) > 0 && trimmed(oldLines[0]) == "" {
		oldLines = oldLines[1:]
		if len(newLines) > 0 && trimmed(newLines[0]) == "" {
			newLines = newLines[1:]
		}
	}
	for len(oldLines) > 0 && trimmed(oldLines[len(oldLines)-1]) == "" {
		oldLines = oldLines[:len(oldLines)-1]
		if len(newLines) > 0 && trimmed(newLines[len(newLines)-1]) == "" {
			newLines = newLines[:len(newLines)-1]
		}
	}
	return oldLines, newLines
}

func trimmed(line string) string { return strings.Trim(line, " \t") }

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// reindent spaces the new lines as the file spaces the old ones, which it holds as found. It fails rather than guess.
func reindent(newLines, oldLines, found []string) (text string, ok bool) {
	// Both lead from what the model wrote to what the file has.
	lines, indents := map[string][]string{}, map[string]string{}
	for i, line := range oldLines {
		lines[line] = append(lines[line], found[i])
		if trimmed(line) == "" {
			continue
		}
		if indent, seen := indents[indentOf(line)]; seen && indent != indentOf(found[i]) {
			return "", false
		}
		indents[indentOf(line)] = indentOf(found[i])
	}
	adapted := slices.Clone(newLines)
	for i, line := range newLines {
		if same, unchanged := lines[line]; unchanged {
			adapted[i], lines[line] = same[0], same[min(1, len(same)-1):] // like lines take their own spaces in turn
		} else if trimmed(line) != "" {
			if adapted[i], ok = reindentLine(line, indents); !ok {
				return "", false
			}
		}
	}
	return strings.Join(adapted, "\n"), true
}

// reindentLine swaps the longest known indent that line starts with for the file's.
// It fails if there is none, or if the line's further indent would mix tabs and spaces.
func reindentLine(line string, indents map[string]string) (string, bool) {
	whole := indentOf(line)
	for length := len(whole); length >= 0; length-- {
		if inFile, known := indents[whole[:length]]; known {
			indent := inFile + whole[length:]
			mixes := length < len(whole) && strings.Contains(indent, " ") && strings.Contains(indent, "\t")
			return inFile + line[length:], !mixes
		}
	}
	return "", false
}
