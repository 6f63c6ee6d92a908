package secret

import (
	"bytes"
	"slices"
	"strings"
)

// Margin is how much text on each side of a part tells whether a secret reaches into it.
const Margin = 4 << 10

// Mask hides every secret in text. No mask takes in a line break, so lines keep their numbers.
func (k *Keeper) Mask(text string) string { return masked(text, span{0, len(text)}, k.spans(text)) }

// MaskKnown hides only the values that were learnt. It is for the model's own words, in which
// a string with the shape of a key is an example that it made up.
func (k *Keeper) MaskKnown(text string) string {
	return masked(text, span{0, len(text)}, joined(k.known(text)))
}

// MaskPiece is [Keeper.MaskKnown] for text that comes in pieces. The rest may be the start of a value, and goes before the next piece.
func (k *Keeper) MaskPiece(text string) (ready, rest string) {
	if text = k.MaskKnown(text); k == nil {
		return text, ""
	}
	end := k.learnt().unfinished(text)
	return text[:end], text[end:]
}

// MaskFile is [Keeper.Mask] for any version of a file. If the file is secret, it learns from that version first.
func (k *Keeper) MaskFile(name, text string) string {
	if kind := kindOf(name); k != nil && kind != ordinary {
		k.values.add(valuesIn([]byte(text), kind, k.project()))
	}
	return k.Mask(text)
}

// MaskPart returns text[from:to] masked, with a mask also for a secret of which the part holds only an end.
// Whoever shows less than all of a text cuts it with this. It looks at the part and its margins alone.
func (k *Keeper) MaskPart(text []byte, from, to int) string {
	start, end := max(0, from-Margin), min(len(text), to+Margin)
	if !bytes.Contains(text[start:from], []byte("PRIVATE KEY")) { // all else lies within a line
		start += bytes.LastIndexByte(text[start:from], '\n') + 1
		if rest := bytes.IndexByte(text[to:end], '\n'); rest >= 0 {
			end = to + rest
		}
	}
	around := string(text[start:end])
	return masked(around, span{from - start, to - start}, k.spans(around))
}

// Unfinished returns how many of the last bytes of a stream may be the start of a secret, and so must wait for the rest.
func (k *Keeper) Unfinished(stream []byte) int {
	text := string(stream[max(0, len(stream)-Margin):])
	start := unfinishedShape(text)
	if k != nil {
		start = min(start, k.learnt().unfinished(text))
	}
	return len(text) - start
}

// spans returns the places of the secrets in order.
func (k *Keeper) spans(text string) []span { return joined(append(shapesIn(text), k.known(text)...)) }

func (k *Keeper) known(text string) []span {
	if k == nil {
		return nil
	}
	return k.learnt().find(text)
}

// learnt returns the known values. It waits for the first glance, so that even the keeper's first use masks those.
func (k *Keeper) learnt() *index {
	k.begin.Do(k.firstGlance)
	return &k.values
}

// joined sorts spans, and makes one of those that overlap.
func joined(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	apart := spans[:0]
	for _, s := range spans {
		if last := len(apart) - 1; last >= 0 && s.start < apart[last].end {
			apart[last].end = max(apart[last].end, s.end)
		} else {
			apart = append(apart, s)
		}
	}
	return apart
}

func masked(text string, part span, secrets []span) string {
	var out strings.Builder
	at := part.start
	for _, s := range secrets {
		if s.end > at && max(at, s.start) < part.end {
			out.WriteString(text[at:max(at, s.start)])
			out.WriteString(Masked)
			at = min(s.end, part.end)
		}
	}
	if out.Len() == 0 {
		return text[part.start:part.end]
	}
	out.WriteString(text[at:part.end])
	return out.String()
}
