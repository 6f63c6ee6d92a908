package diff

import (
	"slices"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

const (
	// exactSize is the most items, both sides together, that go to Myers' algorithm, which is quadratic.
	exactSize = 2000
	// effort bounds the steps of one comparison, to about a tenth of a second. What is left over counts as
	// replaced: a longer diff, but a right one. Steps, unlike a timeout, give the same answer every time.
	effort = 40_000_000
	// mapSteps is the cost of an item's look-ups in a search for anchors.
	mapSteps = 25
)

// item is a line or word: equal ones share an id, and index is its place on its own side.
type item struct{ id, index int32 }

// matcher is told the items that stay, in order, and notes the gaps between them as edits.
type matcher struct {
	edits            []Edit
	nextOld, nextNew int
	spent            int
}

// edits returns the changes that turn one list into the other. go-diff does the matching, but gets only small parts:
// alone it is quadratic (0.3 s to rewrite 10,000 lines), and its one remedy, a timeout, makes the hunks depend on the clock.
func edits(before, after []string) []Edit {
	head, tail := SameEnds(before, after)
	m := matcher{nextOld: head, nextNew: head}
	m.match(shared(before[head:len(before)-tail], after[head:len(after)-tail], head))
	m.stay(len(before)-tail, len(after)-tail)
	return m.edits
}

// SameEnds counts the items that a and b have in common at the start and, after that, at the end.
func SameEnds[T comparable](a, b []T) (head, tail int) {
	most := min(len(a), len(b))
	for head < most && a[head] == b[head] {
		head++
	}
	for head+tail < most && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return head, tail
}

// shared numbers the items that both sides have. No other can match, so a rewrite leaves little to compare.
func shared(before, after []string, offset int) (a, b []item) {
	if len(before) == 0 || len(after) == 0 {
		return nil, nil
	}
	ids := make(map[string]int32, len(before))
	a = make([]item, len(before))
	for i, text := range before {
		id, known := ids[text]
		if !known {
			id = int32(i)
			ids[text] = id
		}
		a[i] = item{id, int32(offset + i)}
	}
	inBoth := make([]bool, len(before))
	for i, text := range after {
		if id, known := ids[text]; known {
			inBoth[id] = true
			b = append(b, item{id, int32(offset + i)})
		}
	}
	return slices.DeleteFunc(a, func(it item) bool { return !inBoth[it.id] }), b
}

// stay notes that an old item is a new one. All since the last such pair is an edit.
func (m *matcher) stay(oldIndex, newIndex int) {
	if oldIndex > m.nextOld || newIndex > m.nextNew {
		m.edits = append(m.edits, Edit{Span{m.nextOld, oldIndex}, Span{m.nextNew, newIndex}})
	}
	m.nextOld, m.nextNew = oldIndex+1, newIndex+1
}

func (m *matcher) match(a, b []item) {
	for len(a) > 0 && len(b) > 0 && a[0].id == b[0].id {
		m.stay(int(a[0].index), int(b[0].index))
		a, b = a[1:], b[1:]
	}
	switch {
	case len(a) == 0 || len(b) == 0 || m.spent > effort: // what is left is one edit
	case len(a)+len(b) <= exactSize:
		m.myers(a, b)
	default:
		m.spent += mapSteps * (len(a) + len(b))
		cuts := anchors(a, b)
		if len(cuts) == 0 {
			cuts = []cut{{len(a) / 2, len(b) / 2}}
		}
		var from cut
		for _, to := range append(cuts, cut{len(a), len(b)}) {
			m.match(a[from.a:to.a], b[from.b:to.b])
			from = to
		}
	}
}

func (m *matcher) myers(a, b []item) {
	// go-diff compares runes. Numbering afresh keeps them small, and so valid.
	alphabet := make(map[int32]rune, len(a))
	spell := func(items []item) []rune {
		runes := make([]rune, len(items))
		for i, it := range items {
			if alphabet[it.id] == 0 {
				alphabet[it.id] = rune(len(alphabet) + 1)
			}
			runes[i] = alphabet[it.id]
		}
		return runes
	}
	distance := 0
	for _, part := range new(diffmatchpatch.DiffMatchPatch).DiffMainRunes(spell(a), spell(b), false) {
		n := utf8.RuneCountInString(part.Text)
		switch part.Type {
		case diffmatchpatch.DiffDelete:
			a, distance = a[n:], distance+n
		case diffmatchpatch.DiffInsert:
			b, distance = b[n:], distance+n
		case diffmatchpatch.DiffEqual:
			for i := range n {
				m.stay(int(a[i].index), int(b[i].index))
			}
			a, b = a[n:], b[n:]
		}
	}
	m.spent += 2 * distance * distance
}
