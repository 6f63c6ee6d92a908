package tools

import (
	"fmt"
	"strings"

	"rein/internal/textfile"
	"rein/internal/words"
	"rein/tools/search"
)

// listingRoom is what a result's lines may fill; the rest is for the notes after them.
const listingRoom = MaxResult - 1000

// listing collects the lines of a result while they fit.
type listing struct {
	text  strings.Builder
	lines int
	full  bool
}

// add appends a line, and reports whether there was room.
func (l *listing) add(line string) bool {
	line = strings.ToValidUTF8(line, "\uFFFD")
	if l.full = l.full || l.text.Len()+len(line) >= listingRoom; !l.full {
		l.text.WriteString(line)
		l.text.WriteByte('\n')
		l.lines++
	}
	return !l.full
}

func (l *listing) note(format string, values ...any) {
	fmt.Fprintf(&l.text, "["+format+"]\n", values...)
}

func (l *listing) noteSkipped(skipped search.Skipped) {
	if skipped.Hidden > 0 {
		l.note("%s withheld: secret, or closed by a rule.", words.Count(skipped.Hidden, "path"))
	}
	if skipped.Unreadable > 0 {
		l.note("%s could not be read.", words.Count(skipped.Unreadable, "path"))
	}
}

func (l *listing) noteForeign(doc textfile.Document) {
	if doc.Foreign {
		l.note("The file is not UTF-8, so only its ASCII text can be read and edited. The user can set legacy_encoding for the rest.")
	}
}

func (l *listing) result(summary string) Result {
	return Result{Text: strings.TrimSuffix(l.text.String(), "\n"), Summary: summary}
}

// quotedIfBroken keeps a file's name from passing for several entries.
func quotedIfBroken(name string) string {
	if strings.ContainsAny(name, "\r\n") {
		return fmt.Sprintf("%q", name)
	}
	return name
}
