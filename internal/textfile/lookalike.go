package textfile

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	maxDifferences = 5 // that one explanation names
	maxNamedRunes  = 4 // on each side of a difference
)

// lookalikes gives, for an ASCII character, those that pass for it and that Unicode does not decompose to it.
var lookalikes = [...]struct{ plain, others string }{
	{"'", "‘’‚‛′ʼ´"}, {`"`, "“”„‟″«»「」『』"}, {"-", "‐‑‒–—―−"}, {".", "。"}, {",", "、"},
	{"[", "【"}, {"]", "】"}, {"<", "《"}, {">", "》"}, {"~", "〜"}, {"·", "・•"}, {"x", "×х"},
	{"a", "а"}, {"c", "с"}, {"e", "е"}, {"o", "оο"}, {"p", "р"}, // Cyrillic and Greek
}

// skeleton returns text without all that the eye can miss, so that texts that look alike become equal:
// “it’s （1）” and "it's(1)" have one skeleton. Spaces and invisible characters are left out.
func skeleton(text string) string {
	out := make([]byte, 0, len(text))
	for _, r := range text {
		out = appendSkeleton(out, r)
	}
	return string(out)
}

// LooseName is the skeleton of a file's name, in which case does not count either.
func LooseName(name string) string { return skeleton(strings.ToLower(name)) }

func appendSkeleton(out []byte, r rune) []byte {
	switch {
	case r < utf8.RuneSelf && r > ' ':
		return append(out, byte(r))
	case isInvisible(r):
		return out
	case unicode.Is(unicode.Unified_Ideograph, r): // spares most of a Chinese text the look-ups below
		return utf8.AppendRune(out, r)
	}
	for _, group := range lookalikes {
		if strings.ContainsRune(group.others, r) {
			return append(out, group.plain...)
		}
	}
	return append(out, norm.NFKD.String(string(r))...)
}

func isInvisible(r rune) bool {
	return r < ' ' || unicode.In(r, unicode.White_Space, unicode.Cf, unicode.Variation_Selector)
}

// Lookalike explains why wanted is not in text, if text holds something that only looks like it:
// "Line 3 has ’ (U+2019) where your text has ' (U+0027)." Otherwise it returns "". The text starts at firstLine of its file.
func Lookalike(firstLine int, text, wanted string) string {
	haystack, needle := skeleton(text), skeleton(wanted)
	place := glyphs{rest: text, line: firstLine}
	for from, tries := 0, 0; needle != "" && tries < maxListed; tries++ {
		i := strings.Index(haystack[from:], needle)
		if i < 0 {
			break
		}
		for place.passed < from+i {
			place.next()
		}
		if found := differences(place, glyphs{rest: wanted}, len(needle)); len(found) > 0 {
			return strings.Join(found, " ")
		}
		from += i + 1
	}
	return ""
}

// glyphs goes through a text in step with its skeleton.
type glyphs struct {
	rest   string
	line   int
	passed int // bytes of the skeleton
}

// next passes the invisible characters that come next, and then one that is visible.
func (g *glyphs) next() {
	g.gap()
	r, size := utf8.DecodeRuneInString(g.rest)
	var room [utf8.UTFMax]byte
	g.rest, g.passed = g.rest[size:], g.passed+len(appendSkeleton(room[:0], r))
}

// gap passes the invisible characters that come next, and returns them.
func (g *glyphs) gap() string {
	rest := strings.TrimLeftFunc(g.rest, isInvisible)
	gap := g.rest[:len(g.rest)-len(rest)]
	g.rest, g.line = rest, g.line+strings.Count(gap, "\n")
	return gap
}

// differences words where two texts differ whose skeletons agree for the next size bytes.
func differences(file, wanted glyphs, size int) (found []string) {
	var named [][2]string
	compare := func(line int, has, yours string) {
		has, yours, above := withoutCommonEnds(has, yours)
		pair := [2]string{has, yours}
		if strings.Trim(has+yours, " \t\r\n") != "" && len(found) < maxDifferences && !slices.Contains(named, pair) {
			named = append(named, pair)
			line += strings.Count(above, "\n")
			found = append(found, fmt.Sprintf("Line %d has %s where your text has %s.", line, spelledOut(has), spelledOut(yours)))
		}
	}
	for file.passed = 0; ; {
		line, inside := file.line, wanted.passed > 0 && wanted.passed < size
		// What is around the match counts only if wanted reaches into it.
		if has, yours := file.gap(), wanted.gap(); inside || yours != "" {
			compare(line, toLF(has), toLF(yours))
		}
		if wanted.passed >= size {
			return found
		}
		has, yours := file.rest, wanted.rest
		wanted.next()
		for file.passed != wanted.passed && file.passed < size { // one character may stand for several, as … does for ...
			if file.passed < wanted.passed {
				file.next()
			} else {
				wanted.next()
			}
		}
		for wanted.passed < min(file.passed, size) {
			wanted.next()
		}
		compare(file.line, has[:len(has)-len(file.rest)], yours[:len(yours)-len(wanted.rest)])
	}
}

// withoutCommonEnds drops the characters that both texts start and end with, and returns that start too.
func withoutCommonEnds(a, b string) (restA, restB, start string) {
	if a == b {
		return "", "", ""
	}
	x, y, same := []rune(a), []rune(b), 0
	for same < min(len(x), len(y)) && x[same] == y[same] {
		same++
	}
	start, x, y = string(x[:same]), x[same:], y[same:]
	for len(x) > 0 && len(y) > 0 && x[len(x)-1] == y[len(y)-1] {
		x, y = x[:len(x)-1], y[:len(y)-1]
	}
	return string(x), string(y), start
}

// spelledOut names characters so that they can be told from those that look like them.
func spelledOut(text string) string {
	runes := []rune(text)
	if len(runes) == 0 {
		return "nothing"
	}
	runes = slices.Compact(runes)
	var codes []string
	for _, r := range runes[:min(len(runes), maxNamedRunes)] {
		codes = append(codes, fmt.Sprintf("%U", r))
	}
	switch {
	case strings.Trim(text, " ") == "":
		text = "a space"
	case strings.TrimSpace(text) == "":
		text = "a special space"
	case skeleton(text) == "":
		text = "an invisible character"
	}
	return fmt.Sprintf("%.40s (%s)", text, strings.Join(codes, " "))
}
