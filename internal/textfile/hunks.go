package textfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Hunk replaces whole lines, which it finds by their text.
type Hunk struct {
	Anchors  []string // the lines that it stands under, outermost first, such as "class A:" and "def run():"
	Line     int      // where a numbered hunk says that Old starts, counted from 1
	Old, New []string // without their endings; both hold the lines of context
	AtEnd    bool     // Old is the end of the file
	// These say that the file ends with the hunk and has no final newline, before the change and after it.
	OldUnended, NewUnended bool
}

// HunkError says why a hunk cannot be placed.
type HunkError struct {
	Number  int    // counted from 1
	Missing string // the text that the file lacks, if that is the cause
	cause   string
}

func (e *HunkError) Error() string { return fmt.Sprintf("hunk %d %s", e.Number, e.cause) }

// Patch applies hunks that are in the order of the file. As in [Replace], line endings and
// indentation need not agree, and a hunk that fits in two places is refused.
func Patch(text string, hunks []Hunk) (string, error) {
	// Every line gets an ending for now, so that the last is like the others.
	unended := text != "" && !strings.HasSuffix(text, "\n")
	if unended {
		text += cmp.Or(lastEnding(text), "\n")
	}
	file := patchedFile(strings.Split(toLF(text), "\n"))
	places, err := file.place(hunks)
	if err != nil || len(places) == 0 {
		return trimFinalEnding(text, unended), err
	}
	if last := hunks[len(hunks)-1]; last.OldUnended || last.NewUnended {
		unended = last.NewUnended
	}
	return trimFinalEnding(splice(text, file.matches(places)), unended), nil
}

func trimFinalEnding(text string, trim bool) string {
	if trim {
		return strings.TrimSuffix(text, finalEnding(text))
	}
	return text
}

// patchedFile is a file's lines, and after them the empty text that follows the last ending.
type patchedFile []string

// place is where a hunk goes.
type place struct {
	at         int // the first line of the hunk's Old
	start, end int // the lines that change, without the context
	lines      []string
	rival      int // the next line at which the hunk fits as well, or 0
}

func (f patchedFile) place(hunks []Hunk) (places []place, err error) {
	from := 0
	for i, hunk := range hunks {
		found, err := f.locate(hunk, from)
		if i > 0 && hunk.saysNoPlace() && slices.Equal(hunks[i-1].Old, hunks[i-1].New) && from+len(hunks[i-1].Old) < len(f)-1 {
			err = &HunkError{cause: "could go below the hunk before it or at the end of the file. Give it lines of context"}
		}
		if err != nil {
			err.Number = i + 1
			return nil, err
		}
		places, from = append(places, found), found.end
	}
	// A second fit counts only before the next hunk's place: two like hunks take two like places in turn.
	for i, p := range places {
		if p.rival > 0 && (i+1 == len(places) || p.rival+max(1, len(hunks[i].Old)) <= places[i+1].at) {
			const text = "fits more than once, at lines %d and %d. Give more lines around it, or name its function after @@"
			return nil, &HunkError{Number: i + 1, cause: fmt.Sprintf(text, p.at+1, p.rival+1)}
		}
	}
	return places, nil
}

// saysNoPlace reports whether a hunk only adds lines, and does not say where.
func (h Hunk) saysNoPlace() bool { return len(h.Old)+len(h.Anchors)+h.Line == 0 && !h.AtEnd }

const outOfOrder = "fits only above its @@ line or the hunk before it. Send hunks in the order of the file"

func (f patchedFile) locate(hunk Hunk, from int) (place, *HunkError) {
	regions, missing := f.regions(hunk)
	if regions == nil {
		return place{}, &HunkError{Missing: missing, cause: "names a line after @@ that was not found"}
	}
	if len(hunk.Old) == 0 {
		return f.insertion(hunk, regions, from)
	}
	at, rival := f.find(hunk, regions, from)
	if at < 0 {
		at = f.unmistakable(hunk)
	}
	if at < from {
		return place{}, f.miss(hunk, regions, from)
	}
	found, lines := f[at:at+len(hunk.Old)], hunk.New
	if !slices.Equal(found, hunk.Old) && len(lines) > 0 {
		adapted, ok := reindent(lines, hunk.Old, found)
		if !ok {
			return place{}, &HunkError{Missing: strings.Join(hunk.Old, "\n"), cause: "is indented otherwise than the file. Indent it as the file does"}
		}
		lines = strings.Split(adapted, "\n")
	}
	return f.withoutContext(place{at: at, start: at, end: at + len(found), lines: lines, rival: rival}), nil
}

// unmistakable returns the one place of a hunk that quotes so many lines that they outweigh a careless anchor, or -1.
func (f patchedFile) unmistakable(hunk Hunk) int {
	const enough = 3
	quoted := slices.DeleteFunc(slices.Clone(hunk.Old), func(line string) bool { return !strings.ContainsFunc(line, inWord) })
	if at, rival := f.find(Hunk{Old: hunk.Old}, f.whole(), 0); len(quoted) >= enough && rival == 0 {
		return at
	}
	return -1
}

// miss says why a hunk fits in none of its regions from a line on.
func (f patchedFile) miss(hunk Hunk, regions []region, from int) *HunkError {
	anywhere, _ := f.find(hunk, f.whole(), 0)
	below, _ := f.find(hunk, f.whole(), max(from, regions[0].first))
	switch above, _ := f.find(hunk, regions, 0); {
	case anywhere < 0:
		return &HunkError{Missing: strings.Join(hunk.Old, "\n"), cause: "was not found"}
	case above >= 0 || below < 0:
		return &HunkError{cause: outOfOrder}
	}
	const text = "fits at line %d, which is past the end of what its @@ line names. Name the function or class that holds it"
	return &HunkError{cause: fmt.Sprintf(text, below+1)}
}

// withoutContext narrows a place to what changes, so that the next hunk may use the same context.
func (f patchedFile) withoutContext(p place) place {
	for p.start < p.end && len(p.lines) > 0 && f[p.end-1] == p.lines[len(p.lines)-1] {
		p.end, p.lines = p.end-1, p.lines[:len(p.lines)-1]
	}
	for p.start < p.end && len(p.lines) > 0 && f[p.start] == p.lines[0] {
		p.start, p.lines = p.start+1, p.lines[1:]
	}
	p.start, p.end = min(p.start, len(f)-1), min(p.end, len(f)-1)
	return p
}

// insertion returns where a hunk of added lines alone goes: at its number, below its anchor, or at the end.
func (f patchedFile) insertion(hunk Hunk, regions []region, from int) (place, *HunkError) {
	at, rival := len(f)-1, 0
	switch {
	case hunk.AtEnd:
	case hunk.Line > 0:
		if at = min(at, hunk.Line-1); at < from {
			return place{}, &HunkError{cause: outOfOrder}
		}
	case len(hunk.Anchors) > 0:
		regions = slices.DeleteFunc(regions, func(r region) bool { return r.anchor < from })
		if len(regions) == 0 {
			return place{}, &HunkError{cause: outOfOrder}
		}
		if at = min(at, regions[0].anchor+1); len(regions) > 1 {
			rival = regions[1].anchor + 1
		}
	}
	return place{at: at, start: at, end: at, lines: hunk.New, rival: rival}, nil
}

func sameButForSpaces(a, b string) bool { return trimmed(a) == trimmed(b) }

func same(a, b string) bool { return a == b }

// find returns where a hunk's old lines are, or -1, and where they are next, or 0. Below one anchor the first fit is meant.
func (f patchedFile) find(hunk Hunk, regions []region, from int) (at, rival int) {
	for _, like := range []func(a, b string) bool{same, sameButForSpaces} {
		if at := f.stated(hunk); at >= from && f.holds(hunk, at, like) {
			return at, 0
		}
		var fits []int
		for _, r := range regions {
			for at := max(from, r.first); at <= r.last && len(fits) < 2; at++ {
				if !f.holds(hunk, at, like) || slices.Contains(fits, at) {
					continue
				}
				if fits = append(fits, at); len(hunk.Anchors) > 0 {
					break
				}
			}
		}
		if fits != nil {
			return fits[0], append(fits, 0)[1]
		}
	}
	return -1, 0
}

// stated returns where a hunk itself says that it goes, or -1.
func (f patchedFile) stated(hunk Hunk) int {
	if hunk.AtEnd {
		return len(f) - 1 - len(hunk.Old)
	}
	return hunk.Line - 1
}

func (f patchedFile) holds(hunk Hunk, at int, like func(a, b string) bool) bool {
	return at+len(hunk.Old) <= len(f) && slices.EqualFunc(f[at:at+len(hunk.Old)], hunk.Old, like)
}

// matches turns places, which count lines, into matches, which count bytes.
func (f patchedFile) matches(places []place) (matches []match) {
	line, offset := 0, 0
	advance := func(to int) int {
		for ; line < to; line++ {
			offset += len(f[line]) + 1
		}
		return offset
	}
	for _, p := range places {
		m := match{start: advance(p.start), end: advance(p.end)}
		if len(p.lines) > 0 {
			m.replacement = strings.Join(p.lines, "\n") + "\n"
		}
		matches = append(matches, m)
	}
	return matches
}
