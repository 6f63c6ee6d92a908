// Package mention reads and writes the @ by which a message attaches a file.
package mention

import (
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"rein/internal/lazy"
)

const longestPath = 1024

// mentions yields the word after each @, and whether it ends the text. An @ that follows a letter or
// a digit belongs to an e-mail address; Chinese needs no space before it.
func mentions(text string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		parts := strings.Split(text, "@")
		rest := text
		for _, before := range parts[:len(parts)-1] {
			rest = rest[len(before)+1:]
			last, _ := utf8.DecodeLastRuneInString(before)
			if last < utf8.RuneSelf && (unicode.IsLetter(last) || unicode.IsDigit(last) || strings.ContainsRune("_.+-/", last)) {
				continue
			}
			word := mentioned(rest[:min(len(rest), longestPath)])
			if !yield(word, word == rest) {
				return
			}
		}
	}
}

// mentioned returns the word that text starts with. In "my notes.txt":2 and in my\ notes.txt:2 that is my notes.txt:2.
func mentioned(text string) string {
	endsWord := func(r rune) bool { return r == '"' || unicode.IsSpace(r) }
	var name string
	if inside, quoted := strings.CutPrefix(text, `"`); quoted {
		if name, text, _ = strings.Cut(inside, `"`); strings.IndexAny(text, ":：#") != 0 {
			return name
		}
	}
	text = strings.ReplaceAll(text, `\ `, "\x00")
	return name + strings.ReplaceAll(text[:strings.IndexFunc(text+" ", endsWord)], "\x00", " ")
}

// Open returns what follows the @ of a mention that ends the text.
func Open(text string) (query string, ok bool) {
	for word, last := range mentions(text) {
		query, ok = word, last
	}
	return query, ok
}

// Write writes a path as the user would.
func Write(path string) string {
	if strings.ContainsFunc(path, unicode.IsSpace) {
		return `@"` + path + `"`
	}
	return "@" + path
}

// A Mention is a path that a message names, or Count of its lines from First. Zero sets no bound.
type Mention struct {
	Path         string
	First, Count int
}

// All returns what text names with an @ and exists. Punctuation or Chinese text may follow a path directly.
func All(text string, exists func(path string) bool) (all []Mention) {
	for word := range mentions(text) {
		for name := word; name != ""; name = shorten(name) {
			if name != word && strings.Trim(name, ".") == "" { // "@..." does not name the folder "."
				break
			}
			if found, ok := read(name, exists); ok {
				if !slices.Contains(all, found) {
					all = append(all, found)
				}
				break
			}
		}
	}
	return all
}

// lineRange matches a.py:2, a.py:2-3, a.py:2- and a.py#L2-L3.
var lineRange = lazy.Regexp(`^(.+)[:：#][Ll]?(\d{1,9})(?:([-–~])[Ll]?(\d{0,9}))?$`)

// read takes a name as a path, which may hold a colon itself, and otherwise as a path and its lines.
func read(name string, exists func(path string) bool) (Mention, bool) {
	if exists(name) {
		return Mention{Path: name}, true
	}
	match := lineRange().FindStringSubmatch(name)
	if match == nil {
		return Mention{}, false
	}
	if !exists(match[1]) { // what follows a second colon is a column, as in a.py:2:14
		return read(match[1], exists)
	}
	first, _ := strconv.Atoi(match[2])
	last, err := strconv.Atoi(match[4])
	if first = max(first, 1); match[3] == "" {
		last = first
	} else if err != nil {
		return Mention{Path: match[1], First: first}, true
	}
	first, last = max(min(first, last), 1), max(first, last)
	return Mention{match[1], first, last - first + 1}, true
}

// shorten drops what may be the sentence going on after a path: a punctuation mark, or all from the last
// character that is not ASCII. "a.go," and "a.go里" both give "a.go". A word with neither becomes empty.
func shorten(word string) string {
	if strings.ContainsAny(word[len(word)-1:], `.,;:!?)]}'`) {
		return word[:len(word)-1]
	}
	return word[:max(strings.LastIndexFunc(word, func(r rune) bool { return r >= utf8.RuneSelf }), 0)]
}
