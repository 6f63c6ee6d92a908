package llm

import (
	"iter"
	"strings"
)

// placesInProse yields each offset of a Markdown text at which a call could start, and whether it starts a line.
// It passes over code blocks, code spans and quotations.
func placesInProse(text string) iter.Seq2[int, bool] {
	return func(yield func(int, bool) bool) {
		var fence string // that opened the code block
		end, afterBlank := 0, false
		for line := range strings.Lines(text) {
			end += len(line)
			content := strings.TrimLeft(line, " \t")
			indented := afterBlank && (strings.HasPrefix(line, "    ") || line[0] == '\t')
			afterBlank = indented || isBlank(line)
			switch marks := fenceOf(content); {
			case fence != "":
				if strings.HasPrefix(marks, fence) && strings.TrimSpace(content) == marks {
					fence = ""
				}
			case marks != "":
				fence = marks
			case afterBlank, content[0] == '>':
			case !placesInLine(content, end-len(content), yield):
				return
			}
		}
	}
}

// fenceOf returns the marks of a code fence that a line holds, as in "```go" or "1. ~~~~", or "".
func fenceOf(line string) string {
	line = strings.TrimLeft(line, "-*+0123456789.) ")
	rest := strings.TrimLeft(line, "`~")
	if len(line)-len(rest) < 3 || strings.Contains(rest, "`") {
		return ""
	}
	return line[:len(line)-len(rest)]
}

func placesInLine(line string, offset int, yield func(int, bool) bool) bool {
	for at := 0; at < len(line); at++ {
		switch c := line[at]; {
		case c == '`':
			rest := strings.TrimLeft(line[at:], "`")
			ticks := line[at : len(line)-len(rest)]
			at += len(ticks) - 1
			if span := strings.Index(rest, ticks); span >= 0 {
				at += span + len(ticks)
			}
		case at == 0 || c == '<' || c == '{' || strings.HasPrefix(line[at:], patchBegin) || strings.HasPrefix(line[at:], "[TOOL_CALLS]"):
			if !yield(offset+at, at == 0) {
				return false
			}
		}
	}
	return true
}
