package diff

import (
	"fmt"
	"slices"
	"strings"
)

// Unified writes the difference in the format of diff -u, without the two lines that name the files.
func Unified(before, after string) string {
	d := Compare(before, after)
	var patch strings.Builder
	write := func(sign string, lines []string) {
		for _, line := range lines {
			patch.WriteString(sign)
			patch.WriteString(line)
			if !strings.HasSuffix(line, "\n") {
				patch.WriteString("\n\\ No newline at end of file\n")
			}
		}
	}
	for rest := slices.Concat(d.Hunks...); len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].Old.Start-rest[n-1].Old.End <= 2*Context {
			n++
		}
		first, last := rest[0], rest[n-1]
		above, below := min(Context, first.Old.Start), min(Context, len(d.Old)-last.Old.End)
		fmt.Fprintf(&patch, "@@ -%s +%s @@\n",
			position(first.Old.Start-above, last.Old.End+below), position(first.New.Start-above, last.New.End+below))
		next := first.Old.Start - above
		for _, edit := range rest[:n] {
			write(" ", d.Old[next:edit.Old.Start])
			write("-", d.Old[edit.Old.Start:edit.Old.End])
			write("+", d.New[edit.New.Start:edit.New.End])
			next = edit.Old.End
		}
		write(" ", d.Old[next:next+below])
		rest = rest[n:]
	}
	return patch.String()
}

func position(start, end int) string {
	if end-start == 1 {
		return fmt.Sprint(end)
	}
	return fmt.Sprintf("%d,%d", min(start+1, end), end-start)
}

// Revised tells a model what was written to a file of which the user kept only some changes.
func Revised(name, before, after string) string {
	const note = "The user dropped or edited part of the changes to %s. Only this was written; do not put the rest back unasked:\n%s"
	return fmt.Sprintf(note, name, Unified(before, after))
}
