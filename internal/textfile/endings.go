package textfile

import (
	"cmp"
	"slices"
	"strings"

	"rein/internal/change/diff"
)

// Rewrite returns content as the whole new text of a file that holds before. Line endings
// follow before line by line, and a final newline is left off if before has none.
func Rewrite(before, content string) string {
	if before == "" {
		return content
	}
	if !strings.HasPrefix(before, BOM) {
		content = strings.TrimPrefix(content, BOM)
	}
	if !strings.HasSuffix(before, "\n") {
		content = strings.TrimSuffix(content, finalEnding(content))
	}
	return keepEndings(before, content, "")
}

func toLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// WithoutEnding returns a line without its LF or CRLF, or the CR that is left of that.
func WithoutEnding[T string | []byte](line T) T {
	for _, last := range []byte{'\n', '\r'} {
		if len(line) > 0 && line[len(line)-1] == last {
			line = line[:len(line)-1]
		}
	}
	return line
}

// lastEnding returns the ending of the last line that has one.
func lastEnding(text string) string { return finalEnding(text[:1+strings.LastIndexByte(text, '\n')]) }

// finalEnding returns the line ending that text ends with, if any.
func finalEnding(text string) string {
	for _, ending := range []string{"\r\n", "\n"} {
		if strings.HasSuffix(text, ending) {
			return ending
		}
	}
	return ""
}

// keepEndings gives each line of after the ending of the line of before that it keeps or replaces, or
// else of the line above. If before has no endings, usual is used; if that is empty too, after keeps its own.
func keepEndings(before, after, usual string) string {
	switch crlf, all := strings.Count(before, "\r\n"), strings.Count(before, "\n"); {
	case all == 0 && usual == "":
		return after
	case all == 0:
		return strings.ReplaceAll(toLF(after), "\n", usual)
	case crlf == 0:
		return toLF(after)
	case crlf == all:
		return strings.ReplaceAll(toLF(after), "\n", "\r\n")
	}
	return keepMixedEndings(before, after)
}

func keepMixedEndings(before, after string) string {
	var endings []string // of each old line; a last line without one counts as ending like the line above
	var usual string
	for line := range strings.Lines(before) {
		usual = cmp.Or(finalEnding(line), usual)
		endings = append(endings, usual)
	}
	var out strings.Builder
	changes := diff.Compare(toLF(before), toLF(after))
	oldLine, newLine := 0, 0
	// copyLines writes the new lines up to end, in step with the old lines up to oldEnd.
	copyLines := func(end, oldEnd int) {
		for ; newLine < end; newLine, oldLine = newLine+1, oldLine+1 {
			line, ended := strings.CutSuffix(changes.New[newLine], "\n")
			out.WriteString(line)
			if ended {
				out.WriteString(endings[max(0, min(oldLine, oldEnd-1))])
			}
		}
		oldLine = oldEnd
	}
	for _, edit := range slices.Concat(changes.Hunks...) {
		copyLines(edit.New.Start, edit.Old.Start)
		copyLines(edit.New.End, edit.Old.End)
	}
	copyLines(len(changes.New), len(changes.Old))
	return out.String()
}
