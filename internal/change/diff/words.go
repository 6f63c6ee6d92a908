package diff

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// wordLimit is the most bytes, from a line's first change to its last, that are compared word by word.
const wordLimit = 64 << 10

// Words returns the bytes that differ between two versions of a line, as edits of whole words.
// In Chinese and Japanese each character is a word.
func Words(before, after string) []Edit {
	head, tail := sameWords(before, after)
	before, after = before[head:len(before)-tail], after[head:len(after)-tail]
	if len(before)+len(after) > wordLimit {
		return []Edit{{Span{head, head + len(before)}, Span{head, head + len(after)}}}
	}
	oldWords, oldAt := words(before)
	newWords, newAt := words(after)
	var found []Edit
	for _, edit := range edits(oldWords, newWords) {
		edit = Edit{Span{oldAt[edit.Old.Start], oldAt[edit.Old.End]}, Span{newAt[edit.New.Start], newAt[edit.New.End]}}
		// Changed words with one space between them read better as one phrase.
		if last := len(found) - 1; last >= 0 && before[found[last].Old.End-head:edit.Old.Start] == " " &&
			strings.TrimSpace(before[edit.Old.Start:edit.Old.End]+after[edit.New.Start:edit.New.End]) != "" {
			found[last].Old.End, found[last].New.End = head+edit.Old.End, head+edit.New.End
			continue
		}
		found = append(found, Edit{edit.Old.shift(head), edit.New.shift(head)})
	}
	return found
}

// sameWords measures the common start and end of two lines, each up to an ASCII character between words.
func sameWords(a, b string) (head, tail int) {
	between := func(c byte) bool { return c < utf8.RuneSelf && !inWord(rune(c)) }
	most := min(len(a), len(b))
	for i := 0; i < most && a[i] == b[i]; i++ {
		if between(a[i]) {
			head = i + 1
		}
	}
	for n := 1; head+n <= most && a[len(a)-n] == b[len(b)-n]; n++ {
		if between(a[len(a)-n]) {
			tail = n
		}
	}
	return head, tail
}

// words splits a line, and gives the offset of each word and of the line's end.
func words(line string) (list []string, at []int) {
	open := false // the last word may go on
	for i, r := range line {
		if i == 0 || !unicode.IsMark(r) && (!open || !inWord(r)) {
			at, open = append(at, i), inWord(r)
		}
	}
	at = append(at, len(line))
	for i := range len(at) - 1 {
		list = append(list, line[at[i]:at[i+1]])
	}
	return list, at
}

func inWord(r rune) bool {
	const firstIdeographic = '\u2e80'
	return r == '_' || r < firstIdeographic && (unicode.IsLetter(r) || unicode.IsDigit(r))
}
