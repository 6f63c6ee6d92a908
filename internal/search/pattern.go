package search

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxPattern = 16 << 10
	maxNeedles = 12 // with more, looking for each is slower than the automaton
)

// Pattern is a regular expression in Go's syntax that is matched against single lines.
type Pattern struct {
	program *syntax.Prog
	needles []needle // every match holds one of these; nil if no such list is worth having
}

// Compile prepares a pattern.
func Compile(text string) (*Pattern, error) {
	if len(text) > maxPattern {
		return nil, fmt.Errorf("the pattern is longer than %d KB", maxPattern>>10)
	}
	tree, err := syntax.Parse(text, syntax.Perl)
	if err != nil {
		return nil, fmt.Errorf(`%w. The syntax is RE2: put \ before a literal ( [ { + * or ?; there is no lookaround or backreference`, err)
	}
	tree = tree.Simplify()
	program, err := syntax.Compile(tree)
	return &Pattern{program, required(tree)}, err
}

// needle is plain text that is looked for by its rarest byte, which the processor does many bytes at a time.
type needle struct {
	text   []byte
	fold   bool // in any case of its ASCII letters
	rare   byte
	offset int // of rare in text
}

// commonBytes lists bytes from the most frequent in source code down. The first frequentBytes of them are too frequent to look for alone.
const (
	commonBytes   = " e\tta0risno,cld_/.pxu()fm\"1h=g:2b-y;v*ESTAR{}ICNOLP3w4k'8D6M5F[]79UB<>GHV#&\\+|!z`qWXKYj"
	frequentBytes = 22
)

func rarity(b byte) int {
	if i := strings.IndexByte(commonBytes, b); i >= 0 {
		return i
	} else if b >= 0xC0 { // the first byte of a character says little
		return 0
	}
	return len(commonBytes)
}

// cost ranks lists of needles by how often the search would stop at one.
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
	for last := len(block) - len(n.text); from <= last; from++ {
		i := bytes.IndexByte(block[from+n.offset:last+n.offset+1], n.rare)
		if i < 0 {
			break
		}
		from += i
		if found := block[from : from+len(n.text)]; found[0]|0x20 == n.text[0]|0x20 && (bytes.Equal(found, n.text) || n.fold && bytes.EqualFold(found, n.text)) {
			return from
		}
	}
	return len(block)
}

// finder finds a pattern's lines for one goroutine.
type finder struct {
	*automaton
	needles []needle
	next    []int // where each needle comes next
}

func (p *Pattern) finder(ctx context.Context) *finder {
	return &finder{newAutomaton(ctx, p.program), p.needles, make([]int, len(p.needles))}
}

// lines yields, for each matching line of block, where it starts and where its first match ends.
func (f *finder) lines(block []byte) iter.Seq2[int, int] {
	return func(yield func(start, at int) bool) {
		for i := range f.next {
			f.next[i] = -1
		}
		for from := 0; from < len(block); {
			end := len(block) - 1
			if f.needles != nil {
				hit := f.nextNeedle(block, from)
				if hit == len(block) {
					return
				}
				from, end = from+bytes.LastIndexByte(block[from:hit], '\n')+1, min(end, lineEnd(block, hit))
			}
			if at := f.match(block[from : end+1]); at >= 0 {
				if !yield(from+bytes.LastIndexByte(block[from:from+at], '\n')+1, from+at) {
					return
				}
				end = lineEnd(block, from+at)
			}
			from = end + 1
		}
	}
}

func (f *finder) nextNeedle(block []byte, from int) int {
	for i := range f.needles {
		if f.next[i] < from {
			f.next[i] = f.needles[i].index(block, from)
		}
	}
	return slices.Min(f.next)
}
