package textfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Hunk replaces whole lines, which it finds by their text.
type Hunk struct {
	Anchors  []string // lines to pass first, outermost first, such as "class A:" and "def run():"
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
		text += cmp.Or(finalEnding(text[:1+strings.LastIndexByte(text, '\n')]), "\n")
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
}

func (f patchedFile) place(hunks []Hunk) (places []place, err error) {
	from := 0
	for i, hunk := range hunks {
		found, err := f.locate(hunk, from)
		if err != nil {
			err.Number = i + 1
			return nil, err
		}
		places, from = append(places, found), found.end
	}
	// A second fit counts only before the next hunk's place: two like hunks take two like places in turn.
	for i, hunk := range hunks {
		before := f
		if i+1 < len(places) {
			before = f[:places[i+1].at]
		}
		if other := before.rival(hunk, places[i].at); other >= 0 {
			const text = "fits more than once, at lines %d and %d. Give more lines around it, or name its function after @@"
			return nil, &HunkError{Number: i + 1, cause: fmt.Sprintf(text, places[i].at+1, other+1)}
		}
	}
	return places, nil
}

func (f patchedFile) locate(hunk Hunk, from int) (place, *HunkError) {
	for _, anchor := range hunk.Anchors {
		if at := f.anchor(anchor, from); at >= 0 {
			from = at
		} else if f.anchor(anchor, 0) < 0 { // one further up was passed for an earlier hunk
			return place{}, &HunkError{Missing: anchor, cause: "names a line after @@ that was not found"}
		}
	}
	if len(hunk.Old) == 0 {
		at := f.insertion(hunk, from)
		return place{at: at, start: at, end: at, lines: hunk.New}, nil
	}
	at, old := f.find(hunk, from), strings.Join(hunk.Old, "\n")
	if at < 0 && f.find(hunk, 0) >= 0 {
		return place{}, &HunkError{cause: "fits only above its @@ line or the hunk before it. Send hunks in the order of the file"}
	} else if at < 0 {
		return place{}, &HunkError{Missing: old, cause: "was not found"}
	}
	found, lines := f[at:at+len(hunk.Old)], hunk.New
	if !slices.Equal(found, hunk.Old) && len(lines) > 0 {
		adapted, ok := reindent(lines, hunk.Old, found)
		if !ok {
			return place{}, &HunkError{Missing: old, cause: "is indented otherwise than the file. Indent it as the file does"}
		}
		lines = strings.Split(adapted, "\n")
	}
	return f.withoutContext(place{at: at, start: at, end: at + len(found), lines: lines}), nil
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
func (f patchedFile) insertion(hunk Hunk, from int) int {
	at := len(f) - 1
	switch {
	case hunk.AtEnd:
	case hunk.Line > 0:
		at = min(at, max(from, hunk.Line-1))
	case len(hunk.Anchors) > 0:
		at = min(at, from+1)
	}
	return at
}

// anchor finds a line from an index on: one that is the text, or else one that holds it.
func (f patchedFile) anchor(text string, from int) int {
	for _, like := range []func(line, text string) bool{sameButForSpaces, strings.Contains} {
		if i := slices.IndexFunc(f[from:], func(line string) bool { return like(line, trimmed(text)) }); i >= 0 {
			return from + i
		}
	}
	return -1
}

func sameButForSpaces(a, b string) bool { return trimmed(a) == trimmed(b) }

func same(a, b string) bool { return a == b }

// find returns where a hunk's old lines are, or -1.
func (f patchedFile) find(hunk Hunk, from int) int {
	for _, like := range []func(a, b string) bool{same, sameButForSpaces} {
		if at := f.stated(hunk); at >= from && f.holds(hunk, at, like) {
			return at
		}
		if at := f.search(hunk, from, like); at >= 0 {
			return at
		}
	}
	return -1
}

// stated returns where a hunk itself says that it goes, or -1.
func (f patchedFile) stated(hunk Hunk) int {
	if hunk.AtEnd {
		return len(f) - 1 - len(hunk.Old)
	}
	return hunk.Line - 1
}

func (f patchedFile) search(hunk Hunk, from int, like func(a, b string) bool) int {
	for at := from; at < len(f); at++ {
		if f.holds(hunk, at, like) {
			return at
		}
	}
	return -1
}

func (f patchedFile) holds(hunk Hunk, at int, like func(a, b string) bool) bool {
	return at+len(hunk.Old) <= len(f) && slices.EqualFunc(f[at:at+len(hunk.Old)], hunk.Old, like)
}

// rival returns a later place that suits a hunk as well as the one at, or -1.
func (f patchedFile) rival(hunk Hunk, at int) int {
	if len(hunk.Old) == 0 || at+len(hunk.Old) > len(f) || hunk.Line-1 == at {
		return -1
	}
	from := at + 1
	for _, anchor := range hunk.Anchors {
		i := slices.IndexFunc(f[from:], func(line string) bool { return sameButForSpaces(line, anchor) })
		if i < 0 {
			return -1
		}
		from += i
	}
	if f.holds(hunk, at, same) {
		return f.search(hunk, from, same)
	}
	return f.search(hunk, from, sameButForSpaces)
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
