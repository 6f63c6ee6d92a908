package search

import (
	"bytes"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A needle is plain text that every match must hold, such as Reader( for func \w+Reader\(. Only lines with a needle
// go through the automaton. With more than maxNeedles of them, the automaton alone is faster.
const maxNeedles = 12

// needle is plain text that is looked for by its rarest byte, which the processor does many bytes at a time.
type needle struct {
	text   []byte
	fold   bool // in any case of its ASCII letters
	rare   byte
	offset int // of rare in text
}

// commonBytes lists bytes from the most frequent in source code down.
// The first frequentBytes of them are too frequent to look for alone.
const (
	commonBytes   = " e\tta0risno,cld_/.pxu()fm\"1h=g:2b-y;v*ESTAR{}ICNOLP3w4k'8D6M5F[]79UB<>GHV#&\\+|!z`qWXKYj"
	frequentBytes = 22
)

func rarity(b byte) int {
	if i := strings.IndexByte(commonBytes, b); i >= 0 {
		return i
	}
	if b >= 0xC0 { // the first byte of a character says little
		return 0
	}
	return len(commonBytes)
}

// cost ranks lists of needles by how often the search would stop at one: a common byte or a short text costs more.
func cost(needles []needle) (total int) {
	for _, n := range needles {
		total += 1 + 1000/(1+rarity(n.rare)) + 400/(len(n.text)*len(n.text))
	}
	return total
}

// required returns needles of which every match of tree holds one, or nil.
func required(tree *syntax.Regexp) (needles []needle) {
	switch tree.Op {
	case syntax.OpLiteral:
		return literal(tree.Rune, tree.Flags&syntax.FoldCase != 0)
	case syntax.OpCapture, syntax.OpPlus, syntax.OpConcat:
		for _, part := range tree.Sub {
			if other := required(part); other != nil && (needles == nil || cost(other) < cost(needles)) {
				needles = other
			}
		}
	case syntax.OpAlternate:
		for _, choice := range tree.Sub {
			other := required(choice)
			if needles = append(needles, other...); other == nil || len(needles) > maxNeedles {
				return nil
			}
		}
	}
	return needles
}

// literal returns the needles for plain text, which is matched in any case if fold is set.
func literal(runes []rune, fold bool) (needles []needle) {
	// U+FFFD matches any stray byte, and only ASCII is folded here.
	if end := slices.IndexFunc(runes, func(r rune) bool {
		return r == utf8.RuneError || fold && r >= utf8.RuneSelf && unicode.SimpleFold(r) != r
	}); end >= 0 {
		runes = runes[:end]
	}
	text := []byte(string(runes))
	if fold {
		text = bytes.ToLower(text)
	}
	offset := 0
	for i, b := range text {
		if rarity(b) > rarity(text[offset]) {
			offset = i
		}
	}
	if len(text) == 0 || len(text) == 1 && rarity(text[0]) < frequentBytes {
		return nil
	}
	rare := text[offset]
	needles = []needle{{text, fold, rare, offset}}
	if fold && 'a' <= rare && rare <= 'z' {
		needles = append(needles, needle{text, fold, rare - 'a' + 'A', offset})
	}
	if fold && bytes.ContainsRune(text, 'k') { // the Kelvin sign is a k too, and the long s an s
		needles = append(needles, literal([]rune{'\u212A'}, false)...)
	}
	if fold && bytes.ContainsRune(text, 's') {
		needles = append(needles, literal([]rune{'\u017F'}, false)...)
	}
	return needles
}

// index returns where the needle next starts in block, or len(block).
func (n *needle) index(block []byte, from int) int {
	const caseBit = 'a' - 'A'
	for last := len(block) - len(n.text); from <= last; from++ {
		i := bytes.IndexByte(block[from+n.offset:last+n.offset+1], n.rare)
		if i < 0 {
			break
		}
		from += i
		found := block[from : from+len(n.text)]
		if found[0]|caseBit != n.text[0]|caseBit { // rules out most places without a call
			continue
		}
		if bytes.Equal(found, n.text) || n.fold && bytes.EqualFold(found, n.text) {
			return from
		}
	}
	return len(block)
}
