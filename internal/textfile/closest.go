package textfile

import "strings"

// Closest returns the first and last of the lines of text that are most like old, counted from 1; or zeros if none is like it.
func Closest(text, old string) (first, last int) {
	const roundingError = 1e-6 // of equal stretches, the first wins
	wanted := trigramsOf(old)
	height := 1 + strings.Count(strings.TrimSpace(old), "\n")
	totals := []float64{0} // totals[n] is the score of the first n lines
	best := 0.0
	for line := range strings.Lines(text) {
		number := len(totals)
		totals = append(totals, totals[number-1]+wanted.score(strings.TrimSpace(line)))
		above := max(0, number-height)
		if score := totals[number] - totals[above]; score > best+roundingError {
			best, first, last = score, above+1, number
		}
	}
	return first, last
}

// trigrams is a set of runs of three bytes, by hash. A collision only blurs a hint.
type trigrams [1 << 16]bool

func trigramHash(s string) uint16 { return uint16(s[0])*1021 + uint16(s[1])*61 + uint16(s[2])*7919 }

func trigramsOf(text string) *trigrams {
	var set trigrams
	for i := range len(text) - 2 {
		set[trigramHash(text[i:])] = true
	}
	return &set
}

// score is the number of a line's trigrams that are in the set, weighted by their share of the line.
func (set *trigrams) score(line string) float64 {
	shared := 0
	for i := range len(line) - 2 {
		if set[trigramHash(line[i:])] {
			shared++
		}
	}
	return float64(shared*shared) / float64(len(line)+1)
}
