package safetext

import "strings"

// This file holds what a carriage return means in text that is read. Files keep theirs: see textfile.

// Newlines ends every line in \n, whether it ended in CRLF or in CR alone. Clean would join the lines of the second kind.
func Newlines(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// LastState returns what a terminal would leave of a line that a progress bar redraws: "10%\r20%\r\n" gives "20%".
func LastState(line string) string {
	line = strings.TrimRight(line, "\r\n")
	return line[strings.LastIndexByte(line, '\r')+1:]
}

// ReturnsAsNewlines gives a command's output plain line endings. A carriage return with text on both sides ends a line.
func ReturnsAsNewlines(text string) string {
	lines := strings.Split(strings.ReplaceAll(text, "\x00", ""), "\n") // UTF-16 has a NUL within its CRLF
	for i, line := range lines {
		lines[i] = strings.ReplaceAll(strings.Trim(line, "\r"), "\r", "\n")
	}
	return strings.Join(lines, "\n")
}

// LastStates returns the lines of live output, put together from its pieces, as a terminal would leave them.
func LastStates(output string) []string {
	lines := strings.Split(strings.TrimRight(output, "\r\n"), "\n")
	for i, line := range lines {
		lines[i] = LastState(line)
	}
	return lines
}
