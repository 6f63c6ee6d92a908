package notebook

import (
	"fmt"
	"strings"
	"unicode"

	"rein/internal/safetext"
	"rein/internal/words"
)

// How much is shown of a cell's outputs.
const outputLines, outputWidth = 12, 200

// showOutputs returns the first lines of a cell's outputs. An error comes first, so that it is never among the rest.
func showOutputs(outputs value) string {
	var errs, lines []string
	for _, item := range open(outputs).items {
		output := open(item)
		if name, failed := output.get("ename").joined(); failed {
			message, _ := output.get("evalue").joined()
			errs = append(errs, linesOf(name+": "+message)...)
			continue
		}
		printed, _ := output.get("text").joined()
		lines = append(lines, linesOf(printed)...)
		for _, form := range open(output.get("data")).items {
			if form.key != "text/plain" {
				lines = append(lines, "["+safetext.OneLine(form.key)+"]")
			} else if text, ok := form.joined(); ok {
				lines = append(lines, linesOf(text)...)
			}
		}
	}
	lines = append(errs, lines...)
	var text strings.Builder
	for _, line := range lines[:min(len(lines), outputLines)] {
		text.WriteString(strings.TrimSpace("#> "+shortened(line)) + "\n")
	}
	if rest := len(lines) - outputLines; rest > 0 {
		fmt.Fprintf(&text, "#> [and %s]\n", words.Count(rest, "more line"))
	}
	return text.String()
}

// linesOf leaves out colours, and all but the last state of a progress bar.
func linesOf(output string) (lines []string) {
	for line := range strings.Lines(output) {
		lines = append(lines, safetext.Clean(safetext.LastState(line)))
	}
	return lines
}

// shortened cuts between words, since half of a key would no longer be known for one and masked.
func shortened(line string) string {
	if len(line) <= outputWidth {
		return line
	}
	isBreak := func(r rune) bool { return unicode.IsSpace(r) || r == ',' || unicode.Is(unicode.Han, r) }
	return line[:max(strings.LastIndexFunc(line[:outputWidth], isBreak), 0)] + " [cut]"
}
