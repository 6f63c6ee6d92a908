package textfile

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A region is the part of a file that one line after @@ stands for.
type region struct {
	anchor      int // the line that it names
	first, last int // the lines at which a hunk may start
}

func (f patchedFile) whole() []region { return []region{{last: len(f) - 1}} }

// regions returns where a hunk's anchors let it go, in the order of the file, or else the anchor that names no line.
func (f patchedFile) regions(hunk Hunk) (regions []region, missing string) {
	regions = f.whole()
	for _, anchor := range hunk.Anchors {
		if regions = f.named(trimmed(anchor), regions, hunk.Old); regions == nil {
			return nil, anchor
		}
	}
	return regions, ""
}

// named returns the regions of the lines that suit an anchor best: "class User" names "class User:", and not "class UserList:".
func (f patchedFile) named(anchor string, within []region, old []string) (regions []region) {
	for _, names := range []func(line, anchor string) bool{sameButForSpaces, startsWithWords, holdsWords, strings.Contains} {
		isAnchor := func(line string) bool { return names(line, anchor) }
		above := max(0, slices.IndexFunc(old, isAnchor)) // a hunk's context may start above its anchor
		for _, outer := range within {
			for at := outer.anchor; at <= outer.last; at++ {
				if isAnchor(f[at]) {
					regions = append(regions, region{at, max(0, at-above), f[:outer.last+1].blockEnd(at, isAnchor)})
				}
			}
		}
		if regions != nil {
			break
		}
	}
	return regions
}

func startsWithWords(line, words string) bool {
	rest, ok := strings.CutPrefix(trimmed(line), words)
	next, _ := utf8.DecodeRuneInString(rest)
	return ok && !inWord(next)
}

func holdsWords(line, words string) bool {
	before, after, ok := strings.Cut(line, words)
	previous, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	return ok && !inWord(previous) && !inWord(next)
}

func inWord(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// blockEnd returns the last line that an anchor stands for. If it opens a block, that is where the next
// block beside or outside it opens, as "def b():" ends "def a():". Any anchor ends before its next occurrence.
func (f patchedFile) blockEnd(anchor int, isAnchor func(string) bool) int {
	depth, opens := len(indentOf(f[anchor])), f.opensBlock(anchor)
	for at := anchor + 1; at < len(f); at++ {
		if isAnchor(f[at]) {
			return at - 1
		} else if opens && len(indentOf(f[at])) <= depth && startsAnew(f[at]) && f.opensBlock(at) {
			return at
		}
	}
	return len(f) - 1
}

func (f patchedFile) opensBlock(at int) bool {
	body := slices.IndexFunc(f[at+1:], func(line string) bool { return trimmed(line) != "" && trimmed(line) != "{" })
	return body >= 0 && len(indentOf(f[at+1+body])) > len(indentOf(f[at]))
}

// startsAnew is false for a line that carries on a block, such as "):", "} else {" or "except:".
func startsAnew(line string) bool {
	line = trimmed(line)
	word := strings.TrimSuffix(line, strings.TrimLeftFunc(line, inWord))
	return !slices.Contains([]string{"", "else", "elif", "except", "catch", "finally", "case", "default", "where"}, word)
}
