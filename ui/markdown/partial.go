package markdown

import (
	"bytes"
	"slices"
	"strings"

	"rein/internal/safetext"
)

// This file deals with a line that has only partly arrived.

// longestPiece bounds the text that is read again while it is unfinished. A longer line goes in parts.
const longestPiece = 4096

// nextPiece measures the line that opens text, or the first part of a long one. It is 0 if more must come.
func nextPiece(text []byte) int {
	if end := bytes.IndexByte(text[:min(len(text), longestPiece)], '\n'); end >= 0 {
		return end + 1
	}
	if len(text) <= longestPiece {
		return 0
	}
	// The end of a sentence is least likely to lie inside a pair of markers.
	const half = longestPiece / 2
	for _, stop := range []string{". ", "。", " "} {
		if at := bytes.LastIndex(text[half:longestPiece], []byte(stop)); at >= 0 {
			return half + at + len(strings.TrimSpace(stop))
		}
	}
	return len(safetext.Head(string(text[:longestPiece+1]), longestPiece))
}

// undecided reports whether the start of a line could still become one marker or another, as "--" may a rule or plain text.
func undecided(start string, inFence bool) bool {
	if inFence {
		return strings.Trim(start, " \t\r>`~") == ""
	}
	return strings.Trim(start, " \t\r>#`~-+*_=|:") == ""
}

// closeMarkers closes what is open in a line that is still arriving, so that it is drawn now as it will be later:
// "a **bold wo" becomes "a **bold wo**".
func closeMarkers(line string) string {
	var open []string // the closers that are owed, innermost last
	for i := 0; i < len(line); {
		marker := line[i : i+1]
		repeats := strings.ContainsAny(marker, "*~`")
		if repeats {
			marker = line[i : len(line)-len(strings.TrimLeft(line[i:], marker))]
		}
		innermost, end := "", i+len(marker)
		if len(open) > 0 {
			innermost = open[len(open)-1]
		}
		switch {
		case marker == innermost:
			open = open[:len(open)-1]
		case end == len(line) && repeats: // more of the marker may come
			line = line[:i]
		case strings.HasPrefix(innermost, "`"), innermost == ")": // code and a link's target hold no markers
		case marker == `\`:
			end++
		case marker == "(" && strings.HasSuffix(line[:i], "]"):
			open = append(open, ")")
		case marker[0] == '`', (marker == "**" || marker == "***" || marker == "~~") && line[end] != ' ':
			open = append(open, marker)
		}
		i = end
	}
	for _, closer := range slices.Backward(open) {
		line = strings.TrimRight(line, " ") + closer
	}
	return line
}

// selfContained reports whether text leaves no emphasis, code, link or line break for a later line to finish, as "a **b" does.
func selfContained(text []byte) bool {
	count := func(marker string) int { return bytes.Count(text, []byte(marker)) }
	odd := func(marker string) bool { return count(marker)%2 == 1 }
	return !bytes.HasSuffix(text, []byte("\\\n")) && count("[") == count("]") && !slices.ContainsFunc([]string{"*", "**", "_", "~~", "`"}, odd)
}
