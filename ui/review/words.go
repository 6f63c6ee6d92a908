package review

import (
	"slices"
	"sort"
	"strings"

	"rein/internal/change/diff"
	"rein/ui/theme"
)

const (
	// mostPaired is the most pairs of lines in an edit that are tried for likeness. Past it lines pair by place.
	mostPaired = 1024
	// alike is the share of two lines that must be the same for their changed words to be worth marking.
	alike = 0.45
	// sample is how much of a line is read to find its partner.
	sample = 400
)

// markWords finds the changed words of a removed or added line, and of the line that it pairs with.
func (s *section) markWords(e entry) {
	hunk := s.diff.Hunks[e.part]
	endsAfter := func(i int) bool { return int(e.old) < hunk[i].Old.End && int(e.new) < hunk[i].New.End }
	edit := hunk[sort.Search(len(hunk), endsAfter)]
	partners := s.pair(edit)
	at := int(e.old) - edit.Old.Start
	if e.old == none {
		at = slices.Index(partners, int(e.new))
	}
	if at == none || partners[at] == none {
		return
	}
	before, after := s.old.line(int32(edit.Old.Start+at), s.theme), s.new.line(int32(partners[at]), s.theme)
	before.compared, after.compared = true, true
	words := diff.Words(before.shown, after.shown)
	if likeness(before.shown, after.shown, words) < alike {
		return
	}
	for _, word := range words {
		before.words = append(before.words, theme.Mark{Start: word.Old.Start, End: word.Old.End, Style: s.theme.RemovedWord})
		after.words = append(after.words, theme.Mark{Start: word.New.Start, End: word.New.End, Style: s.theme.AddedWord})
	}
}

// pair gives, for each old line of an edit, the new line that it most likely became, or none.
func (s *section) pair(edit diff.Edit) []int {
	if partners, known := s.partners[edit]; known {
		return partners
	}
	partners, next := make([]int, edit.Old.Len()), edit.New.Start
	for i := range partners {
		if edit.Old.Len()*edit.New.Len() > mostPaired {
			partners[i] = nth(edit.New, i)
			continue
		}
		partners[i] = none
		before, best := head(s.old.lines[edit.Old.Start+i]), 0.0
		for j := next; j < edit.New.End; j++ {
			after := head(s.new.lines[j])
			if score := likeness(before, after, diff.Words(before, after)); score >= alike && score > best {
				partners[i], best = j, score
			}
		}
		next = max(next, partners[i]+1)
	}
	s.partners[edit] = partners
	return partners
}

func head(line string) string { return line[:min(len(line), sample)] }

// likeness is the mean share of each line that the edits leave alone, white space aside.
func likeness(before, after string, words []diff.Edit) float64 {
	oldInk, newInk := ink(before), ink(after)
	if oldInk+newInk == 0 {
		return 1
	}
	same := oldInk
	for _, word := range words {
		same -= ink(before[word.Old.Start:word.Old.End])
	}
	return (float64(same)/float64(max(oldInk, 1)) + float64(same)/float64(max(newInk, 1))) / 2
}

// ink counts the bytes that are not white space.
func ink(text string) int {
	size := len(text)
	for _, space := range []string{" ", "\t", "\r", "\n", "␍"} {
		size -= strings.Count(text, space) * len(space)
	}
	return size
}
